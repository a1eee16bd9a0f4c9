// A check: its latest result, its history and its definition.

import { list, read, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { fromNow, number, percent } from "../core/format.js";
import { go } from "../core/router.js";
import { hasRole } from "../core/session.js";
import { route, withQuery } from "../core/urls.js";
import { startOperation } from "../parts/activity.js";
import { applied, button, buttonLink } from "../parts/buttons.js";
import {
  COMPARISONS,
  NORMALIZATIONS,
  NULL_HANDLING,
  RULES,
  VERDICTS,
  checkDescription,
  checkLook,
  checkTitle,
  fieldNames,
  tagLink,
} from "../parts/check-words.js";
import { confirmDeletion, openDialog } from "../parts/dialogs.js";
import { outcomeCounts } from "../parts/evidence.js";
import { radioGroup } from "../parts/fields.js";
import { historyChart } from "../parts/history-chart.js";
import {
  badge,
  callout,
  card,
  code,
  facts,
  hint,
  link,
  pageHeader,
  withSidebar,
} from "../parts/layout.js";
import { pager } from "../parts/lists.js";
import { placeLinks, targetLinks } from "../parts/places.js";
import { anomalyDigest, anomalyRoute, isOpen } from "../parts/triage.js";
import { isWholeRow, partName } from "../parts/whole-row.js";

const MOST_ANOMALIES = 5;
const ARCHIVE_REASONS = { Discarded: "It is no longer needed", Invalid: "It was never right" };

/**
 * @param {string} path
 * @param {number} version
 */
function openArchiveDialog(path, version) {
  openDialog({
    title: "Archive this check",
    fields: radioGroup(
      "Reason",
      "status",
      ARCHIVE_REASONS,
      "Scans will skip it, and its open anomalies are archived with it. You can restore it later.",
    ),
    verb: "Archive",
    submit: (entries) =>
      send("DELETE", withQuery(path, { archive: true, status: entries.text("status"), version })),
    news: "Check archived.",
  });
}

/** @param {Api.Check} check */
function checkButtons({ id, version, status, archived_from, datastore, container, last_result }) {
  const path = `quality-checks/${id}`;
  /** @param {string} label @param {string} wanted @param {string} news */
  const statusButton = (label, wanted, news) =>
    button(label, () => applied(send("PUT", path, { status: wanted, version }), news), {
      "data-identity": "status",
    });
  if (status !== "Active" && status !== "Draft") {
    const remove = () =>
      send("DELETE", withQuery(path, { version })).then(() => go(route("checks")));
    return [
      archived_from === "Draft"
        ? statusButton("Restore", "Draft", "Check restored, as a draft.")
        : statusButton("Restore", "Active", "Check restored."),
      button(
        "Delete",
        () =>
          confirmDeletion(
            "Delete this check?",
            "Its history and anomalies go with it, for good.",
            remove,
          ),
        { class: "danger" },
      ),
    ];
  }
  return [
    buttonLink("Edit", route(`checks/${id}/edit`)),
    status === "Draft"
      ? statusButton("Activate", "Active", "Check activated.")
      : statusButton("Make draft", "Draft", "Scans will skip this draft."),
    button("Archive", () => openArchiveDialog(path, version)),
    status === "Active" &&
      button("Scan now", () => startOperation("scan", datastore.id, [container.name]), {
        class: last_result ? "" : "primary",
      }),
  ];
}

/**
 * @param {Api.Check} check
 * @param {Api.Anomaly[]} anomalies
 */
function resultCard({ status, problem, period, last_result: latest }, anomalies) {
  const skipped =
    status !== "Active" &&
    callout(
      "idle",
      `Scans skip this check while it is ${status === "Draft" ? "a draft" : "archived"}.`,
    );
  if (problem) {
    return card("Latest result", [skipped, callout("broken", `This check can't run: ${problem}`)]);
  }
  if (!latest) {
    const nextStep = hasRole("author") ? " Choose Scan now to see whether the data passes." : "";
    return card(
      "Latest result",
      skipped ||
        callout("wary", `This check has not been scanned as it is defined now.${nextStep}`),
    );
  }
  const open = anomalies.find((anomaly) => isOpen(anomaly.status));
  return card(
    "Latest result",
    [
      skipped,
      callout(
        VERDICTS[latest.result][0],
        latest.message ??
          (latest.result === "passed"
            ? "The data passes this check."
            : "There were no rows to check."),
      ),
      (latest.warnings ?? []).map((warning) => callout("wary", warning)),
      outcomeCounts({ ...latest, period }),
    ],
    open && buttonLink("Open the anomaly", anomalyRoute(open), "primary"),
  );
}

/** @param {string[]} parts */
function keyParts(parts) {
  return parts.map((part) => [isWholeRow(part) ? partName(part) : code(part), " "]);
}

/** @param {Api.Check} check */
function definition(check) {
  const { comparison, value, mode, is_element_context } = check.properties;
  const { period, against, references } = check;
  return facts({
    Rule: `${RULES[check.rule_type]}${is_element_context ? ", within each array" : ""}`,
    Container: placeLinks(check),
    Fields: keyParts(fieldNames(check)),
    Period: period && ["From ", code(period[0]), " until ", code(period[1])],
    History: against.length > 0 && against.map((target) => h("div", {}, targetLinks(target))),
    "Must exist in": references && targetLinks(references.container),
    "In its fields": references && keyParts(references.fields ?? fieldNames(check)),
    "Among its rows where": references?.filter && code(references.filter),
    "Distinct values": comparison && value != null && `${COMPARISONS[comparison]} ${number(value)}`,
    Counting: mode !== "auto" && mode,
    Filter: check.filter && code(check.filter),
    Coverage: check.rule_type !== "distinctCount" && percent(check.coverage),
    NULLs: ["unique", "existsIn"].includes(check.rule_type) && NULL_HANDLING[check.nulls],
    "Ignores differences in": check.normalize.map((key) => NORMALIZATIONS[key]).join(", "),
    "Message field": check.anomaly_message_field,
    "With no rows": check.fail_on_empty && "Fails",
    Severity: check.severity === "warning" && "Warning",
    Tags: check.tags.length > 0 && check.tags.map((tag) => [tagLink(tag), " "]),
  });
}

/** @type {View} */
export async function checkView({ id, query }) {
  const [check, history, anomalies] = await Promise.all([
    read("quality-checks", id),
    list(`quality-checks/${Number(id)}/history`, { page: query.page }),
    list("anomalies", {
      quality_check: id,
      anomaly_type: "shape",
      archived: "include",
      size: MOST_ANOMALIES,
    }),
  ]);
  return [
    pageHeader({
      trail: link("Checks", route("checks")),
      title: checkTitle(check),
      summary: [
        badge(checkLook(check)),
        " ",
        h("span", { class: "verbatim" }, checkDescription(check)),
        check.last_result && [" · scanned ", fromNow(check.last_result.time)],
      ],
      controls: hasRole("author") && checkButtons(check),
    }),
    withSidebar(
      [
        resultCard(check, anomalies.items),
        card(
          "History",
          history.total > 0
            ? [historyChart(check, history.items), pager(history)]
            : hint("Each scan adds a result here."),
        ),
        anomalies.total > 0 &&
          card(
            "Anomalies",
            anomalyDigest(anomalies.items),
            link("All of them", route("anomalies", { quality_check: id, status: "all" })),
          ),
      ],
      card("Definition", definition(check)),
    ),
  ];
}
