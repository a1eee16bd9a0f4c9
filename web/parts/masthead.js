// The bar at the top: sections, and who is signed in.

import { fill, h, region } from "../core/dom.js";
import { focusHeading } from "../core/router.js";
import { currentUser, endSession } from "../core/session.js";
import { route } from "../core/urls.js";
import { button } from "./buttons.js";

const SECTIONS = {
  "": "Overview",
  checks: "Checks",
  anomalies: "Anomalies",
  scans: "Scans",
  workflows: "Workflows",
  datastores: "Datastores",
};

/** @type {Api.Token | null | undefined} */
let drawnFor;

/** @param {Api.Token} user */
function signedInParts(user) {
  const links = Object.entries(SECTIONS).map(([path, label]) =>
    h("a", { href: route(path) }, label),
  );
  return [
    h("nav", { "aria-label": "Sections" }, links),
    h(
      "div",
      { class: "account" },
      user.name !== user.role && h("bdi", {}, user.name),
      h("span", { class: "tag" }, user.role),
      button("Sign out", () => endSession(), { class: "quiet" }),
    ),
  ];
}

/** @param {string} path */
export function drawMasthead(path) {
  const masthead = region("masthead");
  const user = currentUser();
  if (user !== drawnFor) {
    drawnFor = user;
    fill(
      masthead,
      user && button("Skip to content", focusHeading, { class: "skip" }),
      h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "keyproof"),
      user && signedInParts(user),
    );
  }
  for (const link of masthead.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === route(path.split("/")[0]) ? "page" : null;
  }
}
