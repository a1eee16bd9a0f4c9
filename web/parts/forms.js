// Reads forms, submits them, and shows the server's complaints beside the controls at fault.

import { ApiError, messageOf } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { whileBusy } from "./buttons.js";

/** A form's values, with null for those left blank. */
export class Entries {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.data = new FormData(form);
  }

  /** @param {string} name */
  untrimmed(name) {
    return String(this.data.get(name) ?? "");
  }

  /** @param {string} name */
  text(name) {
    return this.untrimmed(name).trim() || null;
  }

  /** @param {string} name */
  number(name) {
    const text = this.text(name);
    return text === null ? null : Number(text);
  }

  /** @param {string} name */
  flag(name) {
    return this.data.has(name);
  }

  /** @param {string} name */
  ticked(name) {
    return this.data.getAll(name).map(String);
  }

  /**
   * @param {string} name
   * @param {string} separator
   */
  split(name, separator) {
    return (this.text(name) ?? "")
      .split(separator)
      .map((part) => part.trim())
      .filter(Boolean);
  }
}

/**
 * A complaint of the page's own, shown as the server's are.
 * @param {string} name
 * @param {string} msg
 */
export function invalid(name, msg) {
  return new ApiError(422, [{ loc: ["body", name], msg }]);
}

/**
 * The place for a complaint: that of the control it names, else of the nearest one around it.
 * @param {HTMLFormElement} form
 * @param {Api.Problem["loc"]} loc
 * @returns {Element | null}
 */
function placeFor(form, loc) {
  if (loc.length <= 1) return null;
  const name = CSS.escape(loc.slice(1).join("."));
  return form.querySelector(`[data-problem-of="${name}"]`) ?? placeFor(form, loc.slice(0, -1));
}

/**
 * @param {HTMLFormElement} form
 * @param {Api.Problem[]} problems
 * @returns {string[]} Those that have no control
 */
function placeProblems(form, problems) {
  const homeless = [];
  for (const { loc, msg } of problems) {
    const place = placeFor(form, loc);
    if (!place) {
      homeless.push(msg);
      continue;
    }
    place.append(h("span", { class: msg.includes("\n") && "columns" }, msg));
    place.closest("details")?.setAttribute("open", "");
    place.parentElement
      ?.querySelector("input, select, textarea")
      ?.setAttribute("aria-invalid", "true");
  }
  /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"))?.focus();
  return homeless;
}

/**
 * @param {object} parts
 * @param {Content} parts.fields
 * @param {Content} parts.buttons
 * @param {(entries: Entries, pressed: string) => unknown} parts.submit Gets the button's value too
 * @param {(error: unknown) => Content} [parts.explain] Words an error that is no control's fault
 */
export function form({ fields, buttons, submit, explain = messageOf }) {
  const general = h("p", { class: "problem", role: "alert" });
  const element = h(
    "form",
    { class: "stack" },
    fields,
    general,
    h("div", { class: "actions" }, buttons),
  );
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    element.querySelectorAll(".problem").forEach((place) => fill(place));
    element.querySelectorAll("[aria-invalid]").forEach((control) => (control.ariaInvalid = null));
    const pressed = /** @type {HTMLButtonElement} */ (event.submitter);
    try {
      await whileBusy(element, () => submit(new Entries(element), pressed.value));
    } catch (error) {
      const problems = error instanceof ApiError ? error.problems : [];
      fill(
        general,
        problems.length > 0 ? placeProblems(element, problems).join("\n") : explain(error),
      );
    }
  });
  return element;
}

/** @param {string} label */
export function submitButton(label, style = "primary", value = "") {
  return h("button", { class: `button ${style}`, value }, label);
}
