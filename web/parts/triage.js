// Anomalies' statuses, and the buttons that change them.

import { h } from "../core/dom.js";
import { counted, fromNow } from "../core/format.js";
import { route } from "../core/urls.js";
import { applied, button } from "./buttons.js";
import { checkTitle } from "./check-words.js";
import { openDialog } from "./dialogs.js";
import { radioGroup } from "./fields.js";
import { badge, link, twoLines } from "./layout.js";

/** @type {Record<Api.AnomalyStatus, Tone>} */
export const STATUS_TONES = {
  Active: "bad",
  Acknowledged: "wary",
  Resolved: "good",
  Duplicate: "idle",
  Invalid: "idle",
  Discarded: "idle",
};

const ARCHIVE_REASONS = {
  Duplicate: "Another anomaly covers it",
  Invalid: "The data is right as it is",
  Discarded: "It is real, but won't be fixed",
};

/** @param {number} count */
export function anomalyCount(count) {
  return counted(count, "anomaly", "anomalies");
}

/** @param {Api.AnomalyStatus} status */
export function isOpen(status) {
  return status === "Active" || status === "Acknowledged";
}

/** @param {Api.Anomaly} anomaly */
export function statusBadge({ status }) {
  return badge([STATUS_TONES[status], status]);
}

/** @param {Api.Anomaly} anomaly */
export function anomalyTitle({ failed_checks, container, type }) {
  return `${checkTitle(failed_checks[0].quality_check)} in ${container.name}${type === "record" ? " (one row)" : ""}`;
}

/** @param {Api.Anomaly} anomaly */
export function anomalyRoute({ id }) {
  return route(`anomalies/${id}`);
}

/** @param {Api.Anomaly} anomaly */
export function anomalyLines(anomaly) {
  return twoLines(
    link(anomalyTitle(anomaly), anomalyRoute(anomaly)),
    anomaly.failed_checks[0].message,
  );
}

/** @param {Api.Anomaly[]} anomalies */
export function anomalyDigest(anomalies) {
  return h(
    "ul",
    { class: "digest" },
    anomalies.map((anomaly) =>
      h(
        "li",
        {},
        statusBadge(anomaly),
        h("div", {}, anomalyLines(anomaly)),
        h("span", { class: "hint" }, fromNow(anomaly.created)),
      ),
    ),
  );
}

/**
 * @param {string} subject
 * @param {(status: string | null) => Promise<unknown>} setStatus
 */
function openArchiveDialog(subject, setStatus) {
  openDialog({
    title: `Archive ${subject}`,
    fields: radioGroup(
      "Reason",
      "status",
      ARCHIVE_REASONS,
      "Later scans leave it archived for as long as they find the same thing.",
    ),
    verb: "Archive",
    submit: (entries) => setStatus(entries.text("status")),
    news: `Archived ${subject}.`,
  });
}

/**
 * The buttons that would change at least one of some anomalies.
 * @param {Api.Anomaly[]} anomalies
 * @param {string} subject What notices call them
 * @param {(status: string | null) => Promise<unknown>} setStatus
 */
export function triageButtons(anomalies, subject, setStatus) {
  const statuses = anomalies.map(({ status }) => status);
  /** @param {string} label @param {Api.AnomalyStatus} status @param {string} done */
  const change = (label, status, done, style = "") =>
    button(label, () => applied(setStatus(status), `${done} ${subject}.`), { class: style });
  return [
    statuses.includes("Active") && change("Acknowledge", "Acknowledged", "Acknowledged"),
    statuses.some(isOpen) && [
      change("Resolve", "Resolved", "Resolved", "primary"),
      button("Archive as…", () => openArchiveDialog(subject, setStatus)),
    ],
    !statuses.every(isOpen) && change("Reopen", "Active", "Reopened"),
  ];
}
