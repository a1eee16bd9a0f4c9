// Writes a check, and tries it on the data before it is saved.

import { ApiError, listAll, messageOf, read, send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { go } from "../core/router.js";
import { hasRole } from "../core/session.js";
import { route } from "../core/urls.js";
import { buttonLink } from "../parts/buttons.js";
import { RULES, VERDICTS, checkLink, fieldNames } from "../parts/check-words.js";
import { addDatastoreButton } from "../parts/datastore-dialogs.js";
import { evidenceRows, outcomeCounts } from "../parts/evidence.js";
import { fieldPicker } from "../parts/field-picker.js";
import { choice, field, fieldGroup, fieldRow, input, select, textarea } from "../parts/fields.js";
import { form, invalid, submitButton } from "../parts/forms.js";
import { badge, callout, card, code, emptyState, hint, link, pageHeader } from "../parts/layout.js";
import { notify } from "../parts/notices.js";
import { containerChoices, containerLink } from "../parts/places.js";
import { ruleFields, ruleValues } from "../parts/rule-options.js";

/** @type {Record<Api.Rule, string>} */
const RULE_MEANINGS = {
  unique: "No two rows share a key",
  notNull: "No value is missing",
  distinctCount: "The number of different values is as expected",
};

/** Shows a trial's verdict and rows, and admits when the form has moved on since. */
function trialPanel() {
  const verdict = h("div", { class: "stack", role: "status" });
  const rows = h("div", { class: "stack" });
  const element = card("Validation", [verdict, rows]);
  let edits = 0;
  let hasResult = false;

  /** @param {string} text */
  function reset(text) {
    hasResult = false;
    fill(verdict, hint(text));
    fill(rows);
  }
  const invite = () =>
    reset("Choose Validate to try the check on the data as it is now. Nothing is saved.");
  const outdate = () => reset("The check has changed. Validate it again to see its result.");
  invite();

  return {
    element,

    noteEdit() {
      edits++;
      if (hasResult) outdate();
    },

    /** @param {object} body */
    async validate(body) {
      const editsBefore = edits;
      reset("Reading the data…");
      /** @type {Api.Evidence} */
      const evidence = await send("POST", "quality-checks/validate", body).finally(invite);
      if (edits !== editsBefore) return outdate();
      const look = VERDICTS[evidence.result];
      hasResult = true;
      fill(
        verdict,
        h("p", {}, badge(look), " Nothing is saved yet."),
        evidence.message && callout(look[0], evidence.message),
        outcomeCounts(evidence),
      );
      fill(rows, evidenceRows(evidence));
      verdict.scrollIntoView({ block: "nearest" });
    },
  };
}

/** @param {unknown} error */
function explain(error) {
  const twin =
    error instanceof ApiError && error.status === 409 && /\bid: (\d+)/.exec(error.message);
  return twin
    ? ["The same check exists already. ", link("Open it", route(`checks/${twin[1]}`))]
    : messageOf(error);
}

/** @param {Partial<Api.Check>} check */
function generalOptions({ name, tags, severity, fail_on_empty }) {
  return [
    fieldRow(
      field("Name", input("name", name), "By default, the rule and the fields."),
      field("Tags", input("tags", tags?.join(", ")), "Separated by commas."),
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
function checkEditor(containers, containerId, saved) {
  const check = saved ?? /** @type {Partial<Api.Check>} */ ({});
  let rule = check.rule_type ?? "unique";
  const picker = fieldPicker(saved ? fieldNames(saved) : []);
  const trial = trialPanel();
  const firstReadable = containers.find(({ status }) => status === "Available");
  const containerSelect = select(
    "container_id",
    containerChoices(containers),
    containerId ?? firstReadable?.id,
  );
  const containerTrouble = h("div", { class: "stack" });
  const usual = h("div", { class: "stack" });
  const rare = h("div", { class: "stack" });
  const container = () =>
    containers.find(({ id }) => id === Number(containerSelect.value)) ?? containers[0];

  function drawFields() {
    const { fields, status } = container();
    picker.offer(fields, rule === "distinctCount");
    fill(
      containerTrouble,
      status !== "Available" &&
        callout(
          "wary",
          containerLink(container()),
          ` is ${status.toLowerCase()}. Open it to see why.`,
        ),
    );
  }

  function drawRule() {
    const fields = ruleFields(rule, check);
    fill(usual, fields.usual);
    fill(rare, fields.rare);
    drawFields();
  }

  /** @param {import("../parts/forms.js").Entries} entries @param {string} pressed */
  async function submit(entries, pressed) {
    const fields = picker.read();
    if (fields.length === 0) throw invalid("fields", "Choose at least one field.");
    const fixed = { rule, container_id: container().id };
    const body = {
      fields,
      description: entries.text("description") ?? RULE_MEANINGS[rule],
      // As typed, since an error points at a line and a column of it.
      filter: entries.text("filter") && entries.untrimmed("filter"),
      name: entries.text("name"),
      tags: entries.split("tags", ","),
      severity: entries.text("severity"),
      fail_on_empty: entries.flag("fail_on_empty"),
      ...ruleValues(rule, entries),
    };
    if (pressed === "validate") return trial.validate({ ...fixed, ...body });
    const { id } = saved
      ? await send("PUT", `quality-checks/${saved.id}`, body)
      : await send("POST", "quality-checks", { ...fixed, ...body, status: pressed });
    go(route(`checks/${id}`));
    notify("Check saved.");
  }

  const rules = /** @type {Api.Rule[]} */ (Object.keys(RULES)).map((value) => {
    const onchange = () => {
      rule = value;
      drawRule();
    };
    return choice(
      RULES[value],
      { type: "radio", name: "rule", checked: value === rule, disabled: Boolean(saved), onchange },
      RULE_MEANINGS[value],
    );
  });
  containerSelect.disabled = Boolean(saved);
  containerSelect.addEventListener("change", () => {
    picker.clear();
    drawFields();
  });
  drawRule();

  const element = form({
    fields: [
      field("Container", containerSelect),
      containerTrouble,
      fieldGroup(
        "Rule",
        "rule",
        h("div", { class: "options" }, rules),
        saved && "A saved check keeps its container and its rule.",
      ),
      picker.element,
      usual,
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
        input("description", check.description, { spellcheck: "true" }),
        "Why it matters, for whoever sees it fail.",
      ),
      h(
        "details",
        { open: Boolean(saved) },
        h("summary", {}, "More options"),
        h("div", { class: "stack" }, rare, generalOptions(check)),
      ),
    ],
    buttons: [
      submitButton("Validate", "", "validate"),
      submitButton("Save", "primary", "Active"),
      !saved && submitButton("Save as draft", "quiet", "Draft"),
      buttonLink("Cancel", route(saved ? `checks/${saved.id}` : "checks"), "quiet"),
    ],
    submit,
    explain,
  });
  element.addEventListener("input", ({ target }) => {
    const isWording =
      target instanceof HTMLInputElement && ["description", "name", "tags"].includes(target.name);
    if (!isWording) trial.noteEdit();
  });
  return h(
    "div",
    { class: "halves editor", "data-unsaved": true },
    h("div", { class: "card" }, element),
    trial.element,
  );
}

/** @type {View} */
export async function newCheckView({ query }) {
  const containers = await listAll("containers");
  return [
    pageHeader({ trail: link("Checks", route("checks")), title: "New check" }),
    containers.length > 0
      ? checkEditor(containers, query.container)
      : emptyState(
          "There is no data to check yet. An admin must first add a datastore with some files in it.",
          hasRole("admin") && addDatastoreButton(),
        ),
  ];
}

/** @type {View} */
export async function editCheckView({ id }) {
  const check = await read("quality-checks", id);
  const container = await read("containers", check.container.id);
  return [
    pageHeader({
      trail: [link("Checks", route("checks")), checkLink(check)],
      title: "Edit the check",
    }),
    checkEditor([container], container.id, check),
  ];
}
