// The controls of the check form, and the request that they make.

import { fill, h } from "../core/dom.js";
import { EXPECTATIONS, RULES, fieldNames } from "./check-words.js";
import { fieldPicker, pickedFields } from "./field-picker.js";
import { carried, choice, field, fieldGroup, fieldRow, input, select, textarea } from "./fields.js";
import { callout, code } from "./layout.js";
import { containerChoices, containerLink } from "./places.js";
import { ruleFields, ruleValues } from "./rule-options.js";

/** @param {Partial<Api.Check>} check */
function generalOptions({ name, tags, severity, fail_on_empty }) {
  return [
    fieldRow(
      field("Name", input("name", name), "By default, the rule and the fields."),
      field("Tags", textarea("tags", tags?.join("\n"), { "data-joins": true }), "One a line."),
    ),
    field("Severity", select("severity", { error: "Error", warning: "Warning" }, severity)),
    choice("Fail when there are no rows, to catch a load that brought nothing", {
      name: "fail_on_empty",
      checked: fail_on_empty,
    }),
  ];
}

/**
 * @param {Api.Container[]} containers
 * @param {string | number | undefined} containerId
 * @param {Api.Check} [saved] The check to edit, whose rule and container are fixed
 */
export function checkFields(containers, containerId, saved) {
  const check = saved ?? /** @type {Partial<Api.Check>} */ ({});
  let rule = check.rule_type ?? "unique";
  const options = ruleFields(containers, check);
  const picker = fieldPicker(saved ? fieldNames(saved) : [], options.showKey);
  const firstReadable = containers.find(({ status }) => status === "Available");
  const containerSelect = select(
    "container_id",
    containerChoices(containers),
    containerId ?? firstReadable?.id,
  );
  const containerTrouble = h("div", { class: "stack" });

  function draw() {
    const container =
      containers.find(({ id }) => id === Number(containerSelect.value)) ?? containers[0];
    options.showFor(rule, container);
    picker.offer(container.fields, rule === "distinctCount");
    fill(
      containerTrouble,
      container.status !== "Available" &&
        callout(
          "wary",
          containerLink(container),
          ` is ${container.status.toLowerCase()}. Open it to see why.`,
        ),
    );
  }

  const rules = /** @type {Api.Rule[]} */ (Object.keys(RULES)).map((value) => {
    const onchange = () => {
      rule = value;
      draw();
    };
    const [checked, disabled] = [value === rule, Boolean(saved)];
    return choice(
      RULES[value],
      { type: "radio", name: "rule", value, checked, disabled, onchange },
      EXPECTATIONS[value],
    );
  });
  containerSelect.disabled = Boolean(saved);
  containerSelect.addEventListener("change", () => {
    picker.clear();
    draw();
  });
  draw();

  return [
    saved && carried("status", "Status", saved.status),
    field("Container", containerSelect),
    containerTrouble,
    fieldGroup(
      "Rule",
      "rule",
      h("div", { class: "options paired" }, rules),
      saved && "A saved check keeps its container and its rule.",
    ),
    picker.element,
    options.usual,
    field(
      "Filter (optional)",
      textarea("filter", check.filter, { class: "mono", spellcheck: "false" }),
      [
        "Only rows for which this Spark SQL is true are checked, such as ",
        code("status <> 'cancelled'"),
        ".",
      ],
    ),
    field(
      "Description (optional)",
      textarea("description", check.description, { "data-joins": true }),
      "Why it matters, for whoever sees it fail.",
    ),
    h(
      "details",
      { open: Boolean(saved) },
      h("summary", {}, "More options"),
      h("div", { class: "stack" }, options.rare, generalOptions(check)),
    ),
  ];
}

/**
 * @param {import("./entries.js").Entries} entries
 * @param {Api.Check} [saved]
 */
export function checkValues(entries, saved) {
  const rule = /** @type {Api.Rule} */ (entries.text("rule"));
  const fields = pickedFields(entries, rule === "distinctCount");
  return {
    rule,
    container_id: entries.number("container_id"),
    fields,
    description: entries.text("description") ?? EXPECTATIONS[rule],
    // As typed, since an error points at a line and a column of it.
    filter: entries.text("filter") && entries.untrimmed("filter"),
    name: entries.text("name"),
    tags: [...new Set(entries.lines("tags", saved?.tags))],
    severity: entries.text("severity"),
    fail_on_empty: entries.flag("fail_on_empty"),
    ...ruleValues(rule, entries, fields, saved),
  };
}
