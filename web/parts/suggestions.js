// Suggests checks from a container's data, and adds those that are ticked.

import { ApiError, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, number } from "../core/format.js";
import { go } from "../core/router.js";
import { route } from "../core/urls.js";
import { button } from "./buttons.js";
import { RULES } from "./check-words.js";
import { openDialog } from "./dialogs.js";
import { choice, fieldGroup } from "./fields.js";
import { invalid } from "./forms.js";
import { callout } from "./layout.js";
import { notify } from "./notices.js";

const MOST_OTHER_KEYS = 10;
const NEAR_COVERAGE = 0.99;

/** @typedef {{check: Api.SuggestedCheck, remark: string, checked: boolean}} Offer */

/**
 * @param {Api.Suggestions} found
 * @param {Api.SuggestedCheck} check
 */
function remarkOn(found, { rule, fields, properties }) {
  if (properties) return `at most ${counted(properties.value, "value")}`;
  const key = found.keys.find((key) => JSON.stringify(key.fields) === JSON.stringify(fields));
  if (rule !== "unique" || !key) return "";
  const remarks = [
    key.anomalous_records > 0 && `${number(key.anomalous_records)} records break it`,
    key.doubts.length > 0 && `has ${key.doubts.join(", ")}`,
  ];
  return remarks.filter(Boolean).join("; ");
}

/**
 * The suggested checks, ticked, and then the keys that were passed over.
 * @param {Api.Suggestions} found
 * @returns {Offer[]}
 */
function offersOf(found) {
  const taken = found.checks.filter(({ rule }) => rule === "unique").length;
  /** @type {Api.SuggestedCheck[]} */
  const others = found.keys
    .slice(taken, taken + MOST_OTHER_KEYS)
    .map(({ fields }) => ({ rule: "unique", fields }));
  return [...found.checks, ...others].map((check, at) => ({
    // A near-key is offered to show its duplicates, which a lower coverage would hide.
    check: { ...check, coverage: undefined },
    remark: remarkOn(found, check),
    checked: at < found.checks.length,
  }));
}

/**
 * @param {Api.Container} container
 * @param {Offer[]} offers
 */
async function add(container, offers) {
  if (offers.length === 0) throw invalid("checks", "Tick a check, or cancel.");
  let added = 0;
  for (const { check } of offers) {
    try {
      const place = { container_id: container.id, description: "Suggested from the data" };
      await send("POST", "quality-checks", { ...check, ...place });
      added += 1;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
    }
  }
  go(route("checks", { container: container.id }));
  const known = offers.length - added;
  notify(`Added ${counted(added, "check")}${known > 0 ? `; it had ${known} already` : ""}.`);
}

/** @param {Api.Container} container */
async function suggest(container) {
  const path = `containers/${container.id}/suggest-checks`;
  notify(`Looking for the keys of ${container.name}…`);
  /** @type {Api.Suggestions} */
  let found = await send("POST", path, {});
  if (found.complete && found.keys.every(({ doubts }) => doubts.length > 0)) {
    found = await send("POST", path, { coverage: NEAR_COVERAGE });
  }
  const offers = offersOf(found);
  const summary = `${counted(found.keys.length, "key")} of up to ${counted(found.max_fields, "field")} in ${counted(found.records, "record")}.`;
  if (offers.length === 0) {
    return notify([`Nothing to suggest: ${summary}`, ...found.warnings].join(" "), "wary");
  }
  openDialog({
    title: "Suggested checks",
    fields: [
      h("p", {}, summary),
      found.warnings.map((warning) => callout("wary", warning)),
      fieldGroup(
        "Checks to add",
        "checks",
        offers.map(({ check, remark, checked }, at) =>
          choice(
            `${RULES[check.rule]}: ${check.fields.join(", ")}`,
            { name: "checks", value: at, checked },
            remark,
          ),
        ),
      ),
    ],
    verb: "Add checks",
    submit: (entries) =>
      add(
        container,
        offers.filter((_, at) => entries.ticked("checks").includes(String(at))),
      ),
  });
}

/** @param {Api.Container} container */
export function suggestChecksButton(container) {
  return button("Suggest checks", () => suggest(container));
}
