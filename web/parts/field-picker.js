// Chooses a check's key: from the container's fields, all of them, or by a typed path or expression.

import { fill, h } from "../core/dom.js";
import { button } from "./buttons.js";
import { choice, fieldGroup, heldValue, input } from "./fields.js";
import { isWholeRow, keyHas, leftOutBy, partName, wholeRow } from "./whole-row.js";

/** @param {string[]} parts */
function firstSingle(parts) {
  return parts.filter((part) => !isWholeRow(part)).slice(0, 1);
}

/**
 * Counts a part that was typed but not yet added.
 * @param {import("./entries.js").Entries} entries
 * @param {boolean} takesOne
 * @returns {string[]}
 */
export function pickedFields(entries, takesOne) {
  const chosen = JSON.parse(entries.untrimmed("fields"));
  const path = entries.text("path");
  if (takesOne) return path ? [path] : firstSingle(chosen);
  return path && !chosen.includes(path) ? [...chosen, path] : chosen;
}

/**
 * @param {string[]} initial
 * @param {(parts: string[]) => void} onChange
 */
export function fieldPicker(initial, onChange) {
  // In the order chosen, which is the key's. A rule that takes one field uses the first.
  const held = heldValue("fields", "Fields", initial, (all) => all.map(partName).join(", "), draw);
  /** @type {Api.Field[]} */
  let offered = [];
  let isSingle = false;

  const boxes = h("div", { class: "field-picker" });
  const allColumns = choice(
    "All columns",
    { name: "field", "data-derived": true, onchange: (event) => takeAll(event.target.checked) },
    "Those added later too. Untick any to leave it out.",
  );
  const path = input("path", "", {
    "aria-label": "Nested field or expression",
    placeholder: "Or address.city, or lower(email)",
  });

  /** @param {string} name */
  const isOffered = (name) => offered.some((field) => field.name === name);

  /** @param {boolean} isTaken */
  function takeAll(isTaken) {
    const typed = held.get().filter((part) => !isOffered(part) && !isWholeRow(part));
    held.set(isTaken ? ["*", ...typed] : typed);
    draw();
  }

  /** @param {string} name @param {boolean} isChosen */
  function choose(name, isChosen) {
    const others = isSingle ? [] : held.get().filter((other) => other !== name);
    const at = others.findIndex(isWholeRow);
    if (at < 0 || !isOffered(name)) return held.set(isChosen ? [...others, name] : others);
    const leftOut = (leftOutBy(others[at]) ?? []).filter((other) => other !== name);
    held.set(others.with(at, wholeRow(isChosen ? leftOut : [...leftOut, name])));
  }

  function draw() {
    const parts = isSingle ? firstSingle(held.get()) : held.get();
    const typed = parts
      .filter((part) => !isOffered(part) && !isWholeRow(part))
      .map((name) => ({ name, type: /^[\p{L}\p{N}_.]+$/u.test(name) ? "path" : "expression" }));
    allColumns.hidden = isSingle;
    allColumns.querySelectorAll("input")[0].checked = parts.some(isWholeRow);
    fill(
      boxes,
      [...offered, ...typed].map(({ name, type }) =>
        choice(
          name,
          {
            type: isSingle ? "radio" : "checkbox",
            name: "field",
            "data-derived": true,
            checked: keyHas(parts, name),
            onchange: (event) => choose(name, event.target.checked),
          },
          type,
        ),
      ),
    );
  }

  function addPath() {
    const name = path.value.trim();
    if (!name) return;
    path.value = "";
    choose(name, true);
    draw();
  }

  path.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    addPath();
  });
  held.control.addEventListener("change", () => onChange(held.get()));

  return {
    element: fieldGroup("Fields", "fields", [
      held.control,
      boxes,
      h("div", { class: "joined" }, path, button("Add", addPath)),
      allColumns,
    ]),

    /** @param {Api.Field[]} fields @param {boolean} takesOne */
    offer(fields, takesOne) {
      [offered, isSingle] = [fields, takesOne];
      draw();
    },

    clear: () => held.set([]),
  };
}
