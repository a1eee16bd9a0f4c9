// An anomaly: the rows at fault, and what the team makes of them.

import { download, read, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, fromNow } from "../core/format.js";
import { hasRole } from "../core/session.js";
import { route, withQuery } from "../core/urls.js";
import { applied, button } from "../parts/buttons.js";
import { checkLink } from "../parts/check-words.js";
import { allRows, evidenceRows, outcomeCounts } from "../parts/evidence.js";
import { field, textarea } from "../parts/fields.js";
import { form, submitButton } from "../parts/forms.js";
import {
  actions,
  callout,
  card,
  facts,
  hint,
  link,
  pageHeader,
  withSidebar,
} from "../parts/layout.js";
import { placeLinks } from "../parts/places.js";
import { anomalyCount, anomalyTitle, isOpen, statusBadge, triageButtons } from "../parts/triage.js";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

/** @type {Partial<Record<Api.AnomalyStatus, string>>} */
const OUTLOOKS = {
  Active: "Acknowledge it while you look into it, and resolve it once the data is fixed.",
  Acknowledged: "Resolve it once the data is fixed. A scan that passes does so too.",
  Resolved: "The next scan reopens it if the data still fails.",
};
const ARCHIVED_OUTLOOK = "It stays archived for as long as scans find the same thing.";

/** @param {Api.Anomaly} anomaly */
function downloadsCard({ id }) {
  /** @param {string} format */
  const downloadAll = (format) =>
    download(
      withQuery(`anomalies/${id}/failed-rows`, { format }),
      `anomaly-${id}-failed-rows.${format}`,
    );
  return card("Download", [
    hint("The rows that the scan kept:"),
    actions(
      button("Kept rows as CSV", () =>
        download(`anomalies/${id}/rows.csv`, `anomaly-${id}-rows.csv`),
      ),
    ),
    hint("Every row that fails now, read again from the data:"),
    actions(
      Object.entries(FORMATS).map(([format, label]) =>
        button(label, () => downloadAll(format), { "aria-label": `Every failing row as ${label}` }),
      ),
    ),
  ]);
}

/** @param {Api.Anomaly} anomaly */
function details(anomaly) {
  const check = anomaly.failed_checks[0].quality_check;
  const others = check.open_anomaly_count - Number(isOpen(anomaly.status));
  return facts({
    Check: [checkLink(check), hint(check.description)],
    "Also open for this check":
      others > 0 && link(anomalyCount(others), route("anomalies", { quality_check: check.id })),
    Container: placeLinks(anomaly),
    "First seen": fromNow(anomaly.created),
    "Last seen": [fromNow(anomaly.last_seen), ` · ${counted(anomaly.times_seen, "scan")} in all`],
    [anomaly.status]: anomaly.status !== "Active" && [
      fromNow(anomaly.status_changed),
      ` by ${anomaly.status_changed_by ?? "a scan"}`,
    ],
    Note: !hasRole("author") && anomaly.description,
  });
}

/** @type {View} */
export async function anomalyView({ id }) {
  const path = `anomalies/${id}`;
  /** @type {[Api.Anomaly, Api.Evidence]} */
  const [anomaly, evidence] = await Promise.all([
    read("anomalies", id),
    send("GET", `${path}/rows`),
  ]);

  const note = textarea("description", anomaly.description, { rows: 3 });
  note.addEventListener("input", () => note.toggleAttribute("data-unsaved", true));
  // A note that is typed but not saved goes along with a change of status, rather than being lost.
  const typedNote = () =>
    note.hasAttribute("data-unsaved") ? { description: note.value.trim() || null } : {};
  const noteForm = form({
    fields: field("Note", note),
    buttons: submitButton("Save note", ""),
    submit: () => applied(send("PUT", path, typedNote()), "Note saved."),
  });

  return [
    pageHeader({
      trail: [link("Anomalies", route("anomalies")), h("span", {}, `Anomaly ${anomaly.id}`)],
      title: anomalyTitle(anomaly),
      summary: [
        statusBadge(anomaly),
        " ",
        hasRole("author") && (OUTLOOKS[anomaly.status] ?? ARCHIVED_OUTLOOK),
      ],
      controls:
        hasRole("author") &&
        triageButtons([anomaly], `anomaly ${anomaly.id}`, (status) =>
          send("PUT", path, { status, ...typedNote() }),
        ),
    }),
    withSidebar(
      card("What the scan found", [
        callout(isOpen(anomaly.status) ? "bad" : "idle", anomaly.failed_checks[0].message),
        anomaly.type === "shape" && outcomeCounts(evidence),
        evidenceRows(evidence),
      ]),
      [
        card("Details", [details(anomaly), hasRole("author") && noteForm]),
        allRows(evidence).length > 0 && downloadsCard(anomaly),
      ],
    ),
  ];
}
