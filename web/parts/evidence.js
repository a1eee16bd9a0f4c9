// What a check found: its counts, its duplicates side by side, and its failing rows.

import { h } from "../core/dom.js";
import { counted, number } from "../core/format.js";
import { callout, facts, hint } from "./layout.js";
import { cellValue, comparedValues, listedValues } from "./values.js";
import { isWholeRow, keyHas, partName } from "./whole-row.js";

const MOST_SHARED_FIELDS_UNFOLDED = 12;
const MOST_ROWS_ABREAST = 4;

/** @param {Api.Outcome} outcome */
export function outcomeCounts({
  records,
  anomalous_records,
  duplicate_groups,
  distinct_count,
  missing_keys,
  exact,
  period,
  against,
  clashing_records = against?.clashing_records,
}) {
  const isCount = distinct_count != null;
  return facts(
    {
      "Rows checked": records != null && number(records),
      "Failing rows": !isCount && anomalous_records != null && number(anomalous_records),
      "Already in history": clashing_records != null && number(clashing_records),
      [period ? "Keys with overlaps" : "Duplicate groups"]:
        duplicate_groups != null && number(duplicate_groups),
      "Missing keys": missing_keys != null && number(missing_keys),
      "Distinct values": isCount && `${exact === false ? "≈ " : ""}${number(distinct_count)}`,
    },
    "counts",
  );
}

/**
 * @param {string} label
 * @param {Content} headings
 * @param {Content} rows
 */
function scrollingTable(label, headings, rows, style = "") {
  return h(
    "div",
    { class: `scroll ${style}`, tabindex: 0, role: "group", "aria-label": label },
    h("table", { class: "rows" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)),
  );
}

/**
 * Names the file only where it tells rows apart, since the name takes room from the cells.
 * @param {Api.Row} row
 * @param {Api.Evidence} evidence
 * @returns {[name: string, detail?: string]}
 */
function placeOf({ file, row, line, locator }, evidence) {
  if (row === null) {
    const parts = Object.entries(locator ?? {}).map(
      ([name, value]) => `${name} ${value ?? "NULL"}`,
    );
    return [parts.join(", ") || "A row"];
  }
  const isOneFile = allRows(evidence).every((other) => other.file === file);
  const place = [!isOneFile && file.split("/").at(-1), line && `line ${number(line)}`];
  return [`Row ${number(row)}`, place.filter(Boolean).join(", ")];
}

/**
 * @param {Api.Row} row
 * @param {Api.Evidence} evidence
 */
function rowPlace(row, evidence) {
  const [name, detail] = placeOf(row, evidence);
  return h(
    "span",
    { title: row.file },
    name,
    row.against && [" ", h("span", { class: "tag" }, "History")],
    detail && [" ", h("small", {}, detail)],
  );
}

/**
 * The value that most rows agree on; undefined when there is none.
 * @param {Api.Cell[]} values
 */
function majority(values) {
  return values.find(
    (value) => values.filter((other) => other === value).length * 2 > values.length,
  );
}

/**
 * @param {string} name
 * @param {Api.Cell[]} values
 * @param {string[]} places Of their rows, for when the cells stand one below another
 */
function comparedField(name, values, places) {
  const usual = majority(values);
  const cells = comparedValues(values, usual).map((shown, at) =>
    h("td", { class: values[at] !== usual && "differs", "data-place": places[at] }, shown),
  );
  return h("tr", {}, h("th", { scope: "row" }, h("bdi", {}, name)), cells);
}

/**
 * @param {Api.Group} group
 * @param {Content[]} key
 * @param {Api.Evidence} evidence
 * @param {string | false} verdict
 */
function groupHeader({ count, against_count: inHistory, rows }, key, { fields }, verdict) {
  // The values of all columns are those of the rows below.
  const parts = fields.map((part, at) =>
    h(
      "span",
      {},
      h("bdi", {}, partName(part)),
      " ",
      !isWholeRow(part) && [h("b", {}, key[at]), " "],
    ),
  );
  return h(
    "header",
    {},
    h("h3", {}, parts),
    hint(
      counted(count, "row"),
      Boolean(inHistory) && `, ${number(inHistory ?? 0)} in history`,
      rows.length < count && `, ${rows.length} shown`,
      verdict && ` · ${verdict}`,
    ),
  );
}

/**
 * @param {Api.Group} group
 * @param {Content[]} key
 * @param {Api.Evidence} evidence
 */
function duplicateGroup(group, key, evidence) {
  const { count, uncompared_fields: uncompared = [], rows } = group;
  const { fields, columns, period } = evidence;
  const compared = columns
    .map((name, at) => ({ name, values: rows.map(({ cells }) => cells[at]) }))
    .filter(({ name }) => !uncompared.includes(name));
  /** @param {{ values: Api.Cell[] }} field */
  const differs = ({ values }) => values.some((value) => value !== values[0]);
  const differing = compared.filter(differs);
  const bounds = (period ?? []).flatMap((bound) => compared.filter(({ name }) => name === bound));
  const abreast = [...new Set([...bounds, ...differing])];
  const shared = compared.filter(
    (field) => !abreast.includes(field) && !fields.includes(field.name),
  );
  const places = rows.map((row) =>
    [row.against && "History", ...placeOf(row, evidence)].filter(Boolean).join(", "),
  );
  const isPartial = rows.length < count;
  // A node may have properties that are no columns.
  const isComparedWhole = uncompared.length === 0 && rows[0]?.focus_node === undefined;
  const verdict =
    differing.length > 0
      ? counted(differing.length, "field differs", "fields differ")
      : isComparedWhole && (isPartial ? "those shown are exact copies" : "exact copies");
  const other = fields.some(isWholeRow) ? "" : "other ";
  const sharedLabel =
    rows.length === 1
      ? counted(shared.length, `${other}field`)
      : counted(shared.length, `${other}field is the same`, `${other}fields are the same`) +
        (isPartial ? " in the rows shown" : "");
  return h(
    "article",
    { class: "group" },
    groupHeader(
      group,
      key,
      evidence,
      period ? "their periods overlap" : rows.length > 1 && verdict,
    ),
    rows.length > 0 &&
      scrollingTable(
        "The group's rows, side by side",
        [
          abreast.length > 0 && h("td"),
          rows.map((row) => h("th", { scope: "col" }, rowPlace(row, evidence))),
        ],
        abreast.map(({ name, values }) => comparedField(name, values, places)),
        abreast.length > 0 ? `compared ${rows.length > MOST_ROWS_ABREAST ? "many" : ""}` : "",
      ),
    uncompared.length > 0 && hint(`Not compared in ${uncompared.join(", ")}`),
    rows.length > 0 &&
      shared.length > 0 &&
      h(
        "details",
        { open: shared.length <= MOST_SHARED_FIELDS_UNFOLDED },
        h("summary", {}, sharedLabel),
        h(
          "dl",
          { class: "shared" },
          shared.map(({ name, values }) =>
            h("div", {}, h("dt", {}, name), h("dd", {}, cellValue(values[0]))),
          ),
        ),
      ),
  );
}

/**
 * @param {Api.Row[]} rows
 * @param {Api.Evidence} evidence
 * @param {Content} [header]
 */
function failingRows(rows, evidence, header) {
  const { rule, fields, columns } = evidence;
  /**
   * @param {Api.Row} row
   * @param {number} at
   */
  const isAtFault = (row, at) =>
    keyHas(fields, columns[at]) && (rule !== "notNull" || row.cells[at] === null);
  // The fields at fault come first, then the other checked ones, so that no scrolling is needed.
  const order = columns
    .map((name, at) => ({
      name,
      at,
      rank: Number(keyHas(fields, name)) + Number(rows.some((row) => isAtFault(row, at))),
    }))
    .sort((first, second) => second.rank - first.rank);
  /** @param {Api.Row} row */
  const cells = (row) =>
    order.map(({ at }) =>
      h("td", { class: isAtFault(row, at) && "at-fault" }, cellValue(row.cells[at])),
    );
  return h(
    "div",
    { class: "group" },
    header,
    rows.length > 0 &&
      scrollingTable(
        "Failing rows",
        [h("td"), order.map(({ name }) => h("th", { scope: "col" }, h("bdi", {}, name)))],
        rows.map((row) =>
          h("tr", {}, h("th", { scope: "row" }, rowPlace(row, evidence)), cells(row)),
        ),
      ),
  );
}

/**
 * Its rows have only the key in common, so they are listed and not compared.
 * @param {Api.Group} group
 * @param {Content[]} key
 * @param {Api.Evidence} evidence
 */
function missingKey(group, key, evidence) {
  const verdict = `no match in ${evidence.references?.container}`;
  return failingRows(group.rows, evidence, groupHeader(group, key, evidence, verdict));
}

/** @param {Api.Evidence} evidence */
function loneRows(evidence) {
  return [...(evidence.failing_rows ?? []), ...(evidence.record_anomalies ?? [])];
}

/** @param {Api.Evidence} evidence */
export function allRows(evidence) {
  return [...(evidence.groups ?? []).flatMap(({ rows }) => rows), ...loneRows(evidence)];
}

/** @param {Api.Evidence} evidence */
export function evidenceRows(evidence) {
  const { groups = [], warnings = [] } = evidence;
  const rows = loneRows(evidence);
  const isLookup = evidence.rule === "existsIn";
  const groupCount = evidence.missing_keys ?? evidence.duplicate_groups ?? 0;
  const rowCount = evidence.anomalous_records ?? 0;
  const keyColumns = evidence.fields.map((_, at) => listedValues(groups.map(({ key }) => key[at])));
  return [
    warnings.map((warning) => callout("wary", warning)),
    groups.length > 0 &&
      groups.length < groupCount &&
      hint(
        isLookup
          ? `The most frequent ${groups.length} of ${number(groupCount)} missing keys:`
          : `The largest ${groups.length} of ${number(groupCount)} groups:`,
      ),
    groups.map((group, at) =>
      (isLookup ? missingKey : duplicateGroup)(
        group,
        keyColumns.map((column) => column[at]),
        evidence,
      ),
    ),
    rows.length > 0 &&
      rows.length < rowCount &&
      hint(`${rows.length} of ${number(rowCount)} failing rows:`),
    rows.length > 0 && failingRows(rows, evidence),
  ];
}
