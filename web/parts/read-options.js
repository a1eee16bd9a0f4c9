// Edits how a container's files are read.

import { openDialog } from "./dialogs.js";
import { Edit } from "./drafts.js";
import { choice, field, fieldRow, input, select, textarea } from "./fields.js";
import { invalid } from "./forms.js";
import { hint } from "./layout.js";

const FORMATS = {
  "": "By the file's name",
  csv: "CSV",
  jsonl: "JSON Lines",
  json: "JSON",
  parquet: "Parquet",
  avro: "Avro",
  turtle: "Turtle",
  xlsx: "Workbook",
  delta: "Delta table",
  iceberg: "Iceberg table",
};

// The API's "no quoting" is an empty text, which a blank control can't tell from "detect it".
const NO_QUOTE = "none";

// Likewise for the empty text among `null_values`.
const MARKS_ARE_VALUES = "marks_are_values";

/** @param {string} option */
const key = (option) => `read_options.${option}`;

/** @param {Api.ReadOptions} options */
function typeLines({ types = {} }) {
  return new Map(Object.entries(types).map((pair) => [pair.join(" = "), pair]));
}

/** @param {Api.Container} container */
function optionFields({ read_options: options }) {
  const types = [...typeLines(options).keys()];
  return [
    hint("Leave an option blank to have it detected."),
    fieldRow(
      field("Format", select(key("format"), FORMATS, options.format)),
      field("Encoding", input(key("encoding"), options.encoding), "Such as latin1 or utf-16"),
    ),
    fieldRow(
      field("Delimiter", input(key("delimiter"), options.delimiter), "Such as ;, || or tab"),
      field("Lines above the header", input(key("skip"), options.skip, { type: "number", min: 0 })),
    ),
    fieldRow(
      field(
        "Quote",
        input(key("quote"), options.quote === "" ? NO_QUOTE : options.quote),
        `One character, or ${NO_QUOTE}`,
      ),
      field("Escape", input(key("escape"), options.escape), "What escapes a quote"),
    ),
    fieldRow(
      field("Comment lines start with", input(key("comment"), options.comment), "Such as #"),
      field(
        "Lines of the footer",
        input(key("skip_footer"), options.skip_footer, { type: "number", min: 0 }),
      ),
    ),
    fieldRow(
      field("JSON records are in", input(key("records"), options.records), "Such as data.items"),
      field(
        "Files to leave out",
        textarea(key("exclude"), options.exclude?.join("\n")),
        "One pattern a line, such as *.bak",
      ),
    ),
    fieldRow(
      field(
        "Texts that mean NULL",
        textarea(key("null_values"), options.null_values?.filter(Boolean).join("\n")),
        "One a line, such as NA",
      ),
      field("Types", textarea(key("types"), types.join("\n")), "One a line, such as id = bigint"),
    ),
    field(
      "Sheet",
      input(key("sheet"), options.sheet),
      "Of a folder's workbooks, if they have several",
    ),
    field(
      "Snapshot",
      input(key("snapshot"), options.snapshot),
      "Of a Delta or Iceberg table, if not the current one",
    ),
    choice("The first line is data, not a header", {
      name: key("no_header"),
      checked: options.no_header,
    }),
    choice("Skip rows whose cells are all empty", {
      name: key("skip_empty_rows"),
      checked: options.skip_empty_rows,
    }),
    choice("The cells that a short row lacks are NULL", {
      name: key("pad_short_rows"),
      checked: options.pad_short_rows,
    }),
    choice("A column that a file lacks is NULL there", {
      name: key("allow_missing_columns"),
      checked: options.allow_missing_columns,
    }),
    choice("\\N and NULL are values, unless listed above", {
      name: MARKS_ARE_VALUES,
      checked: options.null_values?.includes(""),
    }),
    choice(
      "Keep an index of its keys",
      { name: key("index"), checked: options.index },
      "Scans then read only new files. It changes no result.",
    ),
  ];
}

/** @param {string} line */
function parseType(line) {
  const match = /^(.+?)\s*=\s*([^=]+)$/.exec(line);
  if (!match) throw invalid(key("types"), `Write "${line}" as field = type.`);
  return match.slice(1);
}

/**
 * @param {import("./entries.js").Entries} entries
 * @param {Api.ReadOptions} stored
 */
function optionValues(entries, stored) {
  const quote = entries.text(key("quote"));
  const nullValues = entries.lines(key("null_values"), stored.null_values);
  if (entries.flag(MARKS_ARE_VALUES)) nullValues.push("");
  const exclude = entries.lines(key("exclude"), stored.exclude);
  const storedTypes = typeLines(stored);
  const types = entries
    .lines(key("types"), [...storedTypes.keys()])
    .map((line) => storedTypes.get(line) ?? parseType(line));
  return {
    format: entries.text(key("format")),
    encoding: entries.text(key("encoding")),
    delimiter: entries.untrimmed(key("delimiter")) || null,
    quote: quote === NO_QUOTE ? "" : quote,
    escape: entries.text(key("escape")),
    skip: entries.number(key("skip")),
    no_header: entries.flag(key("no_header")) || null,
    skip_empty_rows: entries.flag(key("skip_empty_rows")) || null,
    skip_footer: entries.number(key("skip_footer")),
    comment: entries.untrimmed(key("comment")) || null,
    pad_short_rows: entries.flag(key("pad_short_rows")) || null,
    records: entries.text(key("records")),
    sheet: entries.untrimmed(key("sheet")) || null,
    snapshot: entries.text(key("snapshot")),
    exclude: exclude.length > 0 ? exclude : null,
    allow_missing_columns: entries.flag(key("allow_missing_columns")) || null,
    null_values: nullValues.length > 0 ? nullValues : null,
    types: types.length > 0 ? Object.fromEntries(types) : null,
    index: entries.flag(key("index")) || null,
  };
}

/** @param {Api.Container} container */
export function openReadOptions(container) {
  const edit = new Edit(`containers/${container.id}`, container, optionFields);
  openDialog({
    title: "Read options",
    fields: optionFields(container),
    draft: edit,
    verb: "Save",
    submit() {
      const stored = edit.item.read_options;
      const options = { ...stored, ...edit.changes((entries) => optionValues(entries, stored)) };
      const given = Object.entries(options).filter(([, value]) => value !== null);
      return edit.save({ read_options: Object.fromEntries(given) });
    },
    news: "Read options saved.",
  });
}
