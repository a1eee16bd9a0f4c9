// Buttons, and links that look like them.

import { messageOf } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { currentUser } from "../core/session.js";
import { notify } from "./notices.js";

/** @typedef {{class?: string} & import("../core/dom.js").Attributes} ButtonAttributes */

/**
 * Runs an action once at a time. `disabled` would do that too, but throws the focus away.
 * @param {HTMLElement} control
 * @param {() => unknown} action
 */
export async function whileBusy(control, action) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } finally {
    control.ariaDisabled = null;
  }
}

/** @param {unknown} error */
function report(error) {
  // The sign-in form gives its own reason.
  if (currentUser()) notify(messageOf(error), "broken");
}

/**
 * @param {Content} label
 * @param {() => unknown} action What it throws becomes a notice
 * @param {ButtonAttributes} attributes
 */
export function button(label, action, attributes = {}) {
  const element = h(
    "button",
    { type: "button", ...attributes, class: `button ${attributes.class ?? ""}` },
    label,
  );
  element.addEventListener("click", () => whileBusy(element, action).catch(report));
  return element;
}

/**
 * @param {string} label
 * @param {string} href
 */
export function buttonLink(label, href, style = "") {
  return h("a", { href, class: `button ${style}` }, label);
}

/**
 * Waits for a change, then shows the view as it has become and says what was done.
 * @param {Promise<unknown>} change
 * @param {string} news
 */
export async function applied(change, news) {
  await change;
  await refresh();
  notify(news);
}
