// The part of the check form that depends on the rule.

import { COMPARISONS, NORMALIZATIONS, NULL_HANDLING } from "./check-words.js";
import { choice, field, fieldGroup, fieldRow, input, optionalFields, select } from "./fields.js";
import { historyFields, historyValues, referenceFields, referenceValues } from "./target-fields.js";

// An Exists In has another default for `nulls`, and so a control of its own.
const SOUGHT_NULLS = "sought_nulls";

const COUNT_MODES = {
  auto: "Estimate, but count exactly near the limit",
  exact: "Always count exactly",
  approximate: "Only estimate",
};

/**
 * Drops the noise of binary arithmetic, which would move a boundary such as 99.9%.
 * @param {number} value
 */
function decimal(value) {
  return Number(value.toPrecision(15));
}

/** @param {Partial<Api.Check>} check */
function coverageField({ coverage = 1 }) {
  const control = input("coverage", decimal(coverage * 100), {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
  });
  return field(
    "Coverage (%)",
    control,
    "The share of rows that must pass. Below 100, a few may fail.",
  );
}

/** @param {Partial<Api.Check>} check */
function normalizeField({ normalize = [] }) {
  const choices = Object.entries(NORMALIZATIONS).map(([value, label]) =>
    choice(label, { name: "normalize", value, checked: normalize.includes(value) }),
  );
  return fieldGroup("Ignore differences in", "normalize", choices);
}

/**
 * The options of every rule. They are only hidden, so switching the rule resets none.
 * @param {Api.Container[]} containers
 * @param {Partial<Api.Check>} check
 */
export function ruleFields(containers, check) {
  const { is_element_context, comparison = "lte", value, mode } = check.properties ?? {};
  /** @type {((rule: Api.Rule) => void)[]} */
  const toggles = [];
  /** @param {Api.Rule[]} rules @param {Content[]} fields */
  function onlyFor(rules, ...fields) {
    const { element, toggle } = optionalFields(fields);
    toggles.push((rule) => toggle(rules.includes(rule)));
    return element;
  }
  const limit = input("properties.value", value, {
    type: "number",
    min: 0,
    step: "any",
    required: true,
  });
  const history = historyFields(containers, check);
  const reference = referenceFields(containers, check);
  return {
    usual: [
      onlyFor(["existsIn"], reference.element),
      onlyFor(
        ["distinctCount"],
        fieldRow(
          field("The count must be", select("properties.comparison", COMPARISONS, comparison)),
          field("Number of values", limit),
        ),
      ),
      onlyFor(["unique", "distinctCount", "existsIn"], normalizeField(check)),
      onlyFor(["unique"], history.element),
    ],
    rare: [
      fieldRow(
        onlyFor(["unique", "notNull", "existsIn"], coverageField(check)),
        onlyFor(["unique"], field("NULLs", select("nulls", NULL_HANDLING, check.nulls))),
        onlyFor(
          ["existsIn"],
          field("Keys with NULLs", select(SOUGHT_NULLS, NULL_HANDLING, check.nulls ?? "skip-any")),
        ),
        onlyFor(
          ["notNull"],
          field(
            "Message field",
            input("anomaly_message_field", check.anomaly_message_field),
            "Its value describes each failing row's anomaly.",
          ),
        ),
        onlyFor(["distinctCount"], field("Counting", select("properties.mode", COUNT_MODES, mode))),
      ),
      onlyFor(
        ["unique"],
        fieldGroup(
          "Arrays",
          "properties.is_element_context",
          choice("Look for repeats within each row's array, not between rows", {
            name: "properties.is_element_context",
            checked: is_element_context,
          }),
        ),
      ),
    ],
    /** @param {Api.Rule} rule @param {Api.Container} container */
    showFor(rule, container) {
      toggles.forEach((toggle) => toggle(rule));
      history.showFor(container);
    },
    showKey: reference.showFor,
  };
}

/**
 * The keys of a request that `ruleFields` holds.
 * @param {Api.Rule} rule
 * @param {import("./entries.js").Entries} entries
 * @param {string[]} fields
 * @param {Api.Check} [saved]
 */
export function ruleValues(rule, entries, fields, saved) {
  const mode = entries.text("properties.mode");
  const coverage = decimal((entries.number("coverage") ?? 100) / 100);
  switch (rule) {
    case "unique":
      return {
        coverage,
        nulls: entries.text("nulls"),
        normalize: entries.ticked("normalize"),
        properties: entries.flag("properties.is_element_context")
          ? { is_element_context: true }
          : {},
        ...historyValues(entries),
      };
    case "existsIn":
      return {
        coverage,
        nulls: entries.text(SOUGHT_NULLS),
        normalize: entries.ticked("normalize"),
        references: referenceValues(entries, fields),
      };
    case "notNull":
      return { coverage, anomaly_message_field: entries.text("anomaly_message_field") };
    case "distinctCount":
      return {
        normalize: entries.ticked("normalize"),
        properties: {
          ...saved?.properties,
          comparison: entries.text("properties.comparison"),
          value: entries.number("properties.value"),
          ...(mode === (saved?.properties.mode ?? "auto") ? {} : { mode }),
        },
      };
  }
}
