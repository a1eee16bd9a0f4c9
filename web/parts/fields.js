// Labelled form controls. A control's name is the place of its value in the request's body, which
// is how the server's complaints find their way back to it.

import { fill, h, uniqueId } from "../core/dom.js";
import { announceEdit } from "./entries.js";

/** @typedef {Record<string, string> | [value: string | number, label: string][]} Choices */
/** @typedef {import("../core/dom.js").Attributes} Attributes */

/**
 * @param {string} name
 * @param {string | number | null} [value]
 * @param {Attributes} [attributes]
 */
export function input(name, value, attributes) {
  return h("input", { name, value, autocomplete: "off", spellcheck: "false", ...attributes });
}

/**
 * @param {string} name
 * @param {string | null} [value]
 * @param {Attributes} [attributes]
 */
export function textarea(name, value, attributes) {
  return h("textarea", { name, rows: 2, ...attributes }, value);
}

/**
 * A value that has no control of its own, but counts in drafts and conflicts.
 * @param {string} name
 * @param {string} label
 * @param {string} value
 */
export function carried(name, label, value) {
  return input(name, value, { type: "hidden", "data-label": label });
}

/**
 * A value that is carried as JSON, while controls marked `data-derived` show and change it.
 * @template Value
 * @param {string} name
 * @param {string} label
 * @param {Value} initial
 * @param {(value: Value) => string} describe
 * @param {() => void} redraw Called when a draft has set it
 */
export function heldValue(name, label, initial, describe, redraw) {
  const control = carried(name, label, JSON.stringify(initial));
  let value = initial;
  control.dataset.text = describe(value);
  control.addEventListener("change", () => {
    const isFromDraft = control.value !== JSON.stringify(value);
    value = JSON.parse(control.value);
    control.dataset.text = describe(value);
    if (isFromDraft) redraw();
  });
  return {
    control,
    get: () => value,
    /** @param {Value} next */
    set(next) {
      value = next;
      control.value = JSON.stringify(next);
      announceEdit(control);
    },
  };
}

/** Texts to offer in the inputs whose `list` is its element's id. */
export function suggestions() {
  const element = h("datalist", { id: uniqueId() });
  /** @param {string[]} texts */
  const offer = (texts) =>
    fill(
      element,
      texts.map((value) => h("option", { value })),
    );
  return { element, offer };
}

/**
 * @param {Choices} choices
 * @param {string | number | null} [chosen]
 */
export function options(choices, chosen) {
  return (Array.isArray(choices) ? choices : Object.entries(choices)).map(([value, label]) =>
    h("option", { value, selected: String(value) === String(chosen) }, label),
  );
}

/**
 * @param {string} name
 * @param {Choices} choices
 * @param {string | number | null} [chosen]
 */
export function select(name, choices, chosen) {
  return h("select", { name }, options(choices, chosen));
}

/**
 * Gives a control its hint and the place for its errors.
 * @param {HTMLElement} control
 * @param {string} name
 * @param {Content} help
 */
function descriptions(control, name, help) {
  const [helpId, errorId] = [uniqueId(), uniqueId()];
  control.setAttribute("aria-describedby", `${errorId} ${helpId}`);
  return [
    h("p", { id: errorId, class: "problem", "data-problem-of": name }),
    h("p", { id: helpId, class: "hint" }, help),
  ];
}

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @param {Content} [help]
 */
export function field(label, control, help) {
  control.id = uniqueId();
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    descriptions(control, control.name, help),
  );
}

/**
 * @param {string} legend
 * @param {string} name
 * @param {Content} content
 * @param {Content} [help]
 */
export function fieldGroup(legend, name, content, help) {
  const group = h("fieldset", { class: "field" }, h("legend", {}, legend));
  group.append(h("div", { class: "choices" }, content), ...descriptions(group, name, help));
  return group;
}

/**
 * A checkbox, unless the attributes make it a radio button.
 * @param {Content} label
 * @param {Attributes} attributes
 * @param {Content} [remark]
 */
export function choice(label, attributes, remark) {
  return h(
    "label",
    { class: "choice" },
    h("input", { type: "checkbox", ...attributes }),
    h("span", {}, h("bdi", {}, label), remark && [" ", h("small", {}, remark)]),
  );
}

/**
 * Fields that apply only at times. While they don't, they keep their values and aren't validated.
 * @param {Content[]} fields
 */
export function optionalFields(...fields) {
  const element = h("fieldset", { class: "stack optional" }, fields);
  /** @param {boolean} applies */
  const toggle = (applies) => (element.hidden = element.disabled = !applies);
  return { element, toggle };
}

/** @param {Content[]} fields */
export function fieldRow(...fields) {
  return h("div", { class: "field-row" }, fields);
}

/**
 * Radio buttons, each with what it means. The first is chosen.
 * @param {string} legend
 * @param {string} name
 * @param {Record<string, string>} meanings By value
 * @param {string} help
 */
export function radioGroup(legend, name, meanings, help) {
  const choices = Object.entries(meanings).map(([value, meaning], at) =>
    choice(value, { type: "radio", name, value, checked: at === 0 }, meaning),
  );
  return fieldGroup(legend, name, h("div", { class: "options" }, choices), help);
}
