// How checks and their results are named.

import { h } from "../core/dom.js";
import { route } from "../core/urls.js";
import { link } from "./layout.js";
import { partName } from "./whole-row.js";

export const RULES = {
  unique: "Unique",
  notNull: "Not Null",
  distinctCount: "Distinct Count",
  existsIn: "Exists In",
};

/**
 * The default descriptions. They stand beside a verdict, so they ask and don't assert.
 * @type {Record<Api.Rule, string>}
 */
export const EXPECTATIONS = {
  unique: "No two rows may share a key",
  notNull: "No value may be missing",
  distinctCount: "The number of different values must be as expected",
  existsIn: "Each key must be in another container",
};

/**
 * Defaults that stored checks may hold, which would read as findings.
 * @type {Partial<Record<Api.Rule, string>>}
 */
const ASSERTIONS = {
  unique: "No two rows share a key",
  notNull: "No value is missing",
  distinctCount: "The number of different values is as expected",
};

export const COMPARISONS = {
  eq: "exactly",
  lte: "at most",
  lt: "fewer than",
  gte: "at least",
  gt: "more than",
};

/** @type {Record<string, string>} */
export const NULL_HANDLING = {
  value: "Count NULL as a value",
  "skip-any": "Skip rows with any NULL in the key",
  "skip-all": "Skip rows whose key is all NULL",
};

/** @type {Record<string, string>} */
export const NORMALIZATIONS = {
  trim: "Outer spaces",
  casefold: "Upper and lower case",
  nfc: "Unicode composition",
};

/** @type {Record<Api.Verdict | "unscanned", Look>} */
export const VERDICTS = {
  failed: ["bad", "Failed"],
  error: ["broken", "Error"],
  unscanned: ["wary", "Not scanned"],
  unasserted: ["idle", "No rows"],
  passed: ["good", "Passed"],
};

/** @param {Api.Check} check */
export function verdictOf(check) {
  return check.problem ? "error" : (check.last_result?.result ?? "unscanned");
}

/**
 * A check that isn't scanned has no verdict to show, whatever it once had.
 * @param {Api.Check} check
 * @returns {Look}
 */
export function checkLook(check) {
  if (check.status !== "Active") return ["idle", check.status];
  if (verdictOf(check) === "failed" && check.severity === "warning") return ["wary", "Warning"];
  return VERDICTS[verdictOf(check)];
}

/** @param {Pick<Api.Check, "fields">} check */
export function fieldNames(check) {
  return check.fields.map(({ name }) => name);
}

/** @param {Api.Target} target */
export function targetName({ name }) {
  return name ?? "a deleted container";
}

/**
 * The server's search words titles likewise.
 * @param {Api.Check} check
 */
export function checkTitle(check) {
  const { name, rule_type, period, against, references } = check;
  const rule = [
    RULES[rule_type],
    references && targetName(references.container),
    period && "over time",
    against.length > 0 && `against ${against.map(targetName).join(", ")}`,
  ];
  return name || `${rule.filter(Boolean).join(" ")}: ${fieldNames(check).map(partName).join(", ")}`;
}

/** @param {Api.Check} check */
export function checkDescription({ description, rule_type, period, against, references }) {
  if (![EXPECTATIONS[rule_type], ASSERTIONS[rule_type]].includes(description)) return description;
  if (references) return `Each key must be in ${targetName(references.container)}`;
  const when = period ? " while their periods overlap" : "";
  return `${EXPECTATIONS[rule_type]}${when}${against.length > 0 ? ", or have one that is in history" : ""}`;
}

/**
 * Why it can't run; null if it can.
 * @param {Api.Check} check
 */
export function errorOf({ problem, last_result }) {
  return problem ?? (last_result?.result === "error" ? last_result.message : null);
}

/** @param {Api.Check} check */
export function checkLink(check) {
  return link(checkTitle(check), route(`checks/${check.id}`));
}

/** @param {string} tag */
export function tagLink(tag) {
  return h("a", { class: "tag", href: route("checks", { tag }) }, tag);
}
