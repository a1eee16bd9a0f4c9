// The controls for what a check compares its key with: a period, history, or where it must exist.

import { fill, h } from "../core/dom.js";
import { fieldNames, targetName } from "./check-words.js";
import {
  choice,
  field,
  fieldGroup,
  fieldRow,
  heldValue,
  input,
  options,
  select,
  suggestions,
  textarea,
} from "./fields.js";
import { invalid } from "./forms.js";
import { code } from "./layout.js";
import { containerChoices } from "./places.js";
import { isWholeRow } from "./whole-row.js";

/**
 * The containers to choose from. Those that are chosen already stay, even if they are gone.
 * @param {Api.Container[]} containers
 * @param {Api.Target[]} saved
 */
function targetChoices(containers, saved) {
  const known = new Map(containerChoices(containers));
  /** @param {number} id */
  function nameOf(id) {
    const target = saved.find((one) => one.id === id);
    return known.get(id) ?? (target ? targetName(target) : `Container ${id}`);
  }
  /** @param {number[]} chosen */
  const idsWith = (chosen) => [...new Set([...known.keys(), ...chosen])];
  return { nameOf, idsWith };
}

/** @param {Api.Container | undefined} container */
function namesIn(container) {
  return container?.fields.map(({ name }) => name) ?? [];
}

/**
 * @param {Api.Container[]} containers
 * @param {Partial<Api.Check>} check
 */
export function historyFields(containers, { period, against = [] }) {
  const { nameOf, idsWith } = targetChoices(containers, against);
  const initial = against.map(({ id }) => id);
  const held = heldValue("against", "History", initial, (ids) => ids.map(nameOf).join(", "), draw);
  const boxes = h("div", { class: "field-picker" });
  const bounds = suggestions();
  let ownId = 0;

  /** @param {number} id @param {boolean} isChosen */
  function choose(id, isChosen) {
    const others = held.get().filter((other) => other !== id);
    held.set(isChosen ? [...others, id] : others);
  }

  function draw() {
    const ids = idsWith(held.get()).filter((id) => id !== ownId);
    fill(
      boxes,
      ids.length === 0 && "There is no other container.",
      ids.map((id) =>
        choice(nameOf(id), {
          name: "against",
          "data-derived": true,
          checked: held.get().includes(id),
          onchange: (event) => choose(id, event.target.checked),
        }),
      ),
    );
  }

  const element = h(
    "details",
    { open: Boolean(period) || against.length > 0 },
    h("summary", {}, "Period and history"),
    h(
      "div",
      { class: "stack" },
      fieldGroup(
        "Period (optional)",
        "period",
        fieldRow(
          field("Starts at", input("period.0", period?.[0], { list: bounds.element.id })),
          field("Ends at", input("period.1", period?.[1], { list: bounds.element.id })),
        ),
        "Two fields. Rows may then share a key, unless their periods overlap. The end is not in the period, and NULL is no bound.",
      ),
      bounds.element,
      fieldGroup(
        "History (optional)",
        "against",
        [held.control, boxes],
        "A row also fails if its key is in one of these. Their own duplicates don't matter.",
      ),
    ),
  );
  return {
    element,

    /** @param {Api.Container} container The one that is checked */
    showFor(container) {
      ownId = container.id;
      if (held.get().includes(ownId)) choose(ownId, false);
      bounds.offer(namesIn(container));
      draw();
    },
  };
}

/** @param {import("./entries.js").Entries} entries */
export function historyValues(entries) {
  const period = [entries.text("period.0"), entries.text("period.1")];
  return {
    period: period.some(Boolean) ? period : null,
    against: JSON.parse(entries.text("against") ?? "[]"),
  };
}

/**
 * By each of the check's fields, the one that it is sought in.
 * @param {Partial<Api.Check>} check
 * @returns {Record<string, string>}
 */
function savedMatches({ fields = [], references }) {
  const pairs = fieldNames({ fields }).map((name, at) => [name, references?.fields?.[at]]);
  return Object.fromEntries(pairs.filter(([, other]) => other));
}

/**
 * @param {Api.Container[]} containers
 * @param {Partial<Api.Check>} check
 */
export function referenceFields(containers, check) {
  const saved = check.references?.container;
  const { nameOf, idsWith } = targetChoices(containers, saved ? [saved] : []);
  const target = heldValue(
    "references.container",
    "Must exist in",
    saved?.id ?? 0,
    (id) => (id ? nameOf(id) : ""),
    drawTarget,
  );
  const matches = heldValue(
    "references.fields",
    "Fields to look in",
    savedMatches(check),
    (all) =>
      Object.entries(all)
        .map((pair) => pair.join(" in "))
        .join(", "),
    drawMatches,
  );
  const targetSelect = select("references.container", []);
  const offered = suggestions();
  const rows = h("div", { class: "stack" });
  let parts = fieldNames({ fields: check.fields ?? [] });

  function offerFields() {
    offered.offer(namesIn(containers.find(({ id }) => id === target.get())));
  }

  function drawTarget() {
    const ids = idsWith([target.get()]).filter(Boolean);
    /** @type {[number, string][]} */
    const choices = ids.map((id) => [id, nameOf(id)]);
    fill(targetSelect, options([[0, "Choose a container"], ...choices], target.get()));
    offerFields();
  }

  /** @param {string} part @param {string} other */
  function match(part, other) {
    const pairs = Object.entries({ ...matches.get(), [part]: other });
    matches.set(Object.fromEntries(pairs.filter(([, name]) => name)));
  }

  function drawMatches() {
    const known = new Map(Object.entries(matches.get()));
    fill(
      rows,
      parts
        .filter((part) => !isWholeRow(part))
        .map((part) =>
          field(
            `Look for ${part} in the field`,
            input("match", known.get(part), {
              list: offered.element.id,
              placeholder: part,
              "data-derived": true,
              oninput: (event) => match(part, event.target.value.trim()),
            }),
          ),
        ),
    );
  }

  targetSelect.dataset.derived = "";
  targetSelect.addEventListener("change", () => {
    target.set(Number(targetSelect.value));
    offerFields();
  });
  drawTarget();
  drawMatches();

  return {
    element: fieldGroup(
      "Target",
      "references",
      h(
        "div",
        { class: "stack" },
        field("Must exist in", targetSelect),
        [target.control, matches.control, offered.element, rows],
        field(
          "Filter on that container (optional)",
          textarea("references.filter", check.references?.filter, {
            class: "mono",
            spellcheck: "false",
          }),
          ["Only its rows for which this is true count, such as ", code("is_active"), "."],
        ),
      ),
    ),

    /** @param {string[]} key */
    showFor(key) {
      parts = key;
      drawMatches();
    },
  };
}

/**
 * @param {import("./entries.js").Entries} entries
 * @param {string[]} parts The check's fields
 */
export function referenceValues(entries, parts) {
  /** @type {Map<string, string>} */
  const matches = new Map(Object.entries(JSON.parse(entries.untrimmed("references.fields"))));
  return {
    container: entries.number("references.container"),
    fields: parts.some((part) => matches.has(part))
      ? parts.map((part) => matches.get(part) ?? part)
      : null,
    filter: entries.text("references.filter") && entries.untrimmed("references.filter"),
  };
}

/**
 * Refuses what is half filled in, in words that suit the form.
 * @param {{period?: (string | null)[] | null, references?: {container: number | null}}} values
 */
export function needComplete({ period, references }) {
  if (period?.includes(null)) {
    throw invalid(`period.${period.indexOf(null)}`, "A period needs both a start and an end.");
  }
  if (references && !references.container) {
    throw invalid("references.container", "Choose the container to look in.");
  }
}
