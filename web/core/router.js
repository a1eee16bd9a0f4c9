// Shows the view that the address names, and keeps the keyboard's place while doing so.

import { fill, region } from "./dom.js";
import { currentRoute } from "./urls.js";

const CONTROLS = "a, button, input, select, textarea, summary";

/** @type {(path: string, query: Place["query"]) => Promise<Content>} */
let load;
/** @type {string | null} */
let shownPath = null;
let latestRequest = 0;

/** @param {typeof load} loader */
export function setLoader(loader) {
  load = loader;
}

/**
 * What tells a control from the others, across two drawings of a view.
 * @param {Element} control
 */
function identity(control) {
  const name = ["data-identity", "name", "aria-label"]
    .map((key) => control.getAttribute(key))
    .find(Boolean);
  return name ?? `${control.getAttribute("href")} ${control.textContent}`;
}

export function focusHeading() {
  region("view").querySelector("h1")?.focus({ preventScroll: true });
}

/** @param {Content} content */
function enter(content) {
  fill(region("view"), content);
  scrollTo(0, 0);
  focusHeading();
}

/** @param {Content} content */
function redraw(content) {
  const view = region("view");
  const focused = view.contains(document.activeElement) ? document.activeElement : null;
  fill(view, content);
  if (!focused) return;
  const twin = [...view.querySelectorAll(CONTROLS)].find(
    (control) => identity(control) === identity(focused),
  );
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
  if (document.activeElement !== twin) focusHeading();
}

/** Loads the current route's view, again if it is the one shown. */
export async function refresh({ asNewPage = false } = {}) {
  const request = ++latestRequest;
  const view = region("view");
  const { path, query } = currentRoute();
  if (asNewPage) shownPath = null;
  view.ariaBusy = "true";
  const content = await load(path, query);
  if (request !== latestRequest) return;
  (path === shownPath ? redraw : enter)(content);
  shownPath = path;
  view.ariaBusy = null;
  document.title = `${view.querySelector("h1")?.textContent} · keyproof`;
}

/** For news from the background, which must not wipe what a person has typed or ticked. */
export async function refreshUnlessEditing() {
  const isEditing =
    shownPath === currentRoute().path && region("view").querySelector("[data-unsaved]");
  if (!isEditing) await refresh();
}

/** @param {string} address */
export function go(address) {
  location.hash = address;
}
