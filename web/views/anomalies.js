// The list of anomalies, where several can be triaged at once.

import { list, listAll, read, send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { fromNow, number } from "../core/format.js";
import { hasRole } from "../core/session.js";
import { route } from "../core/urls.js";
import { buttonLink } from "../parts/buttons.js";
import { RULES, checkLink } from "../parts/check-words.js";
import { emptyState, pageHeader } from "../parts/layout.js";
import {
  clearFiltersButton,
  filter,
  filterBar,
  isFiltered,
  noMatches,
  pager,
  table,
} from "../parts/lists.js";
import { containerFilter } from "../parts/places.js";
import {
  STATUS_TONES,
  anomalyCount,
  anomalyLines,
  statusBadge,
  triageButtons,
} from "../parts/triage.js";

const STATUSES = {
  "": "Open",
  archived: "Archived",
  all: "All",
  ...Object.fromEntries(Object.keys(STATUS_TONES).map((status) => [status, status])),
};
const TYPES = { "": "All", shape: "Shape: a whole container", record: "Record: one row" };

/** @param {Place["query"]} query */
function findAnomalies({ status, container, rule_type, anomaly_type, quality_check, page }) {
  const archived = { archived: "only", all: "include" }[status];
  return list("anomalies", {
    container,
    rule_type,
    anomaly_type,
    quality_check,
    page,
    ...(archived ? { archived } : { status }),
  });
}

/**
 * Tick boxes for the anomalies, and a bar that acts on those ticked.
 * @param {Api.Anomaly[]} anomalies
 */
function selection(anomalies) {
  const boxes = new Map(
    anomalies.map((anomaly) => [
      anomaly,
      h("input", {
        type: "checkbox",
        "aria-label": `Select anomaly ${anomaly.id}`,
        onchange: update,
      }),
    ]),
  );
  const all = h("input", { type: "checkbox", "aria-label": "Select all on this page" });
  const bar = h("div", {
    class: "bulk actions",
    role: "group",
    "aria-label": "Selected anomalies",
  });

  function update() {
    const ticked = anomalies.filter((anomaly) => boxes.get(anomaly)?.checked);
    all.checked = ticked.length === anomalies.length;
    all.indeterminate = ticked.length > 0 && !all.checked;
    bar.toggleAttribute("data-unsaved", ticked.length > 0);
    /** @param {string | null} status */
    const setStatus = (status) =>
      send(
        "PATCH",
        "anomalies",
        ticked.map(({ id }) => ({ id, status })),
      );
    fill(
      bar,
      ticked.length > 0 && [
        h("b", {}, `${number(ticked.length)} selected`),
        triageButtons(ticked, anomalyCount(ticked.length), setStatus),
      ],
    );
  }

  all.addEventListener("change", () => {
    boxes.forEach((box) => (box.checked = all.checked));
    update();
  });
  return { boxes, all, bar };
}

/** @param {Api.Anomaly[]} anomalies */
function anomaliesTable(anomalies) {
  const { boxes, all, bar } = selection(anomalies);
  return [
    table("Anomalies", anomalies, [
      hasRole("author") && [all, (anomaly) => boxes.get(anomaly), "tick"],
      ["Status", statusBadge],
      ["Anomaly", anomalyLines, "main"],
      ["Rows", ({ anomalous_records_count: count }) => count > 0 && number(count), "number"],
      ["Last seen", ({ last_seen }) => fromNow(last_seen)],
    ]),
    bar,
  ];
}

/** @type {View} */
export async function anomaliesView({ query }) {
  const [found, containers, check] = await Promise.all([
    findAnomalies(query),
    listAll("containers"),
    query.quality_check ? read("quality-checks", query.quality_check) : null,
  ]);
  const nothingOpen = emptyState(
    "No anomaly is open. A scan opens one when a check fails.",
    buttonLink("Go to the overview", route("")),
    buttonLink("Show archived", route("anomalies", { status: "archived" })),
  );
  return [
    pageHeader({
      title: "Anomalies",
      summary: [anomalyCount(found.total), check && [" of the check ", checkLink(check)]],
      controls: check && clearFiltersButton("Show those of all checks"),
    }),
    filterBar(
      filter("status", "Status", STATUSES),
      containerFilter(containers),
      filter("rule_type", "Rule", { "": "All", ...RULES }),
      filter("anomaly_type", "Type", TYPES),
    ),
    found.total > 0 ? anomaliesTable(found.items) : isFiltered() ? noMatches() : nothingOpen,
    pager(found),
  ];
}
