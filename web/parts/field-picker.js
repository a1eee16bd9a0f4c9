// Chooses a check's fields: from the container's own, or by a typed path into a struct.

import { fill, h } from "../core/dom.js";
import { button } from "./buttons.js";
import { choice, fieldGroup, input } from "./fields.js";

/** @param {string[]} initial */
export function fieldPicker(initial) {
  // In the order chosen, which is the key's.
  let chosen = initial;
  /** @type {Api.Field[]} */
  let offered = [];
  let isSingle = false;

  const boxes = h("div", { class: "field-picker" });
  const path = input("path", "", {
    "aria-label": "Path of a nested field",
    placeholder: "Or a path, as in address.city",
  });

  /** @param {string} name @param {boolean} isChosen */
  function choose(name, isChosen) {
    const others = isSingle ? [] : chosen.filter((other) => other !== name);
    chosen = isChosen ? [...others, name] : others;
  }

  function draw() {
    const paths = chosen.filter((name) => !offered.some((field) => field.name === name));
    const fields = [...offered, ...paths.map((name) => ({ name, type: "path" }))];
    fill(
      boxes,
      fields.map(({ name, type }) =>
        choice(
          name,
          {
            type: isSingle ? "radio" : "checkbox",
            name: "fields",
            checked: chosen.includes(name),
            onchange: (event) => choose(name, event.target.checked),
          },
          type,
        ),
      ),
    );
  }

  function addPath() {
    if (!path.value.trim()) return;
    choose(path.value.trim(), true);
    path.value = "";
    draw();
  }

  path.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    addPath();
  });

  return {
    element: fieldGroup("Fields", "fields", [
      boxes,
      h("div", { class: "joined" }, path, button("Add", addPath)),
    ]),

    /** Counts a path that was typed but not yet added. */
    read() {
      addPath();
      return chosen;
    },

    /** @param {Api.Field[]} fields @param {boolean} takesOne */
    offer(fields, takesOne) {
      [offered, isSingle] = [fields, takesOne];
      if (isSingle) chosen = chosen.slice(0, 1);
      draw();
    },

    clear() {
      chosen = [];
    },
  };
}
