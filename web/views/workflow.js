// A workflow, and the records of its runs by type.

import { ApiError, list, listAll } from "../core/api.js";
import { h } from "../core/dom.js";
import { fromNow } from "../core/format.js";
import { hasRole } from "../core/session.js";
import { amendedRoute, route } from "../core/urls.js";
import {
  badge,
  callout,
  code,
  emptyState,
  labelsOf,
  link,
  pageHeader,
  tile,
  twoLines,
} from "../parts/layout.js";
import { filter, filterBar, isFiltered, noMatches, pager, table } from "../parts/lists.js";
import { outcomeBadge, runButton } from "../parts/workflow-parts.js";

/** @type {Record<string, Look>} */
const TYPES = {
  single_violation: ["bad", "Violation"],
  value_overflow: ["wary", "Value overflow"],
  global_overflow: ["wary", "Global overflow"],
  pass: ["good", "Pass"],
};

/** @param {string | undefined} type */
function typeFilter(type) {
  return type === "single_violation" ? { validation_type: type } : { group_violation_type: type };
}

/** @param {Query} scope */
async function typeTiles(scope) {
  const tiles = Object.entries(TYPES).map(async ([type, look]) => {
    const { total } = await list("records", { ...scope, ...typeFilter(type), size: 1 });
    return tile(look, total, amendedRoute({ type, page: null }));
  });
  return h("ul", { class: "tiles", "aria-label": "Records by type" }, await Promise.all(tiles));
}

/** @param {Api.Workflow} workflow */
async function overflowCallout({ name, last_job_run_id }) {
  if (!last_job_run_id) return null;
  const summaries = await listAll("records", {
    workflow: name,
    job_run_id: last_job_run_id,
    validation_type: "group_violation",
  });
  const overflows = summaries.filter(({ groupViolationType }) => groupViolationType !== "pass");
  if (overflows.length === 0) return null;
  return callout(
    "wary",
    h("b", {}, "The latest run overflowed: there are more duplicates than its records list."),
    overflows.map(({ resultMessage }) => `\n• ${resultMessage}`),
    "\nTo list them all, run ",
    code(`keyproof duplicates --workflow ${name}`),
  );
}

/** @param {Api.ValidationRecord} record */
function instanceName({ focusNode, focusNodeInstance: instance }) {
  return instance ? `${instance.space}/${instance.externalId}` : focusNode;
}

/** @param {Api.ValidationRecord[]} records */
function recordsTable(records) {
  return table("Records", records, [
    ["Type", ({ groupViolationType }) => badge(TYPES[groupViolationType ?? "single_violation"])],
    [
      "Record",
      (record) => twoLines(instanceName(record) ?? "Summary", record.resultMessage),
      "main",
    ],
    ["Rule", ({ ruleId }) => ruleId],
    ["Written", ({ createdTime }) => fromNow(createdTime)],
  ]);
}

/** @param {Api.Workflow} workflow */
function whyNoRecords({ last_outcome }) {
  if (!last_outcome) return "This workflow has not run yet. Its records will show here.";
  return last_outcome === "failed"
    ? "The latest run found only duplicates that were reported before and have not changed."
    : "The latest run did not finish, so it wrote no records.";
}

/** @type {View} */
export async function workflowView({ id, query }) {
  const workflow = (await listAll("workflows")).find(({ name }) => name === id);
  if (!workflow) throw new ApiError(404, `No workflow named ${id} is deployed.`);
  const scope = {
    workflow: id,
    rule_id: query.rule_id,
    job_run_id: query.runs === "all" ? null : workflow.last_job_run_id,
  };
  // A run writes its largest duplicates first.
  const order = scope.job_run_id ? "asc" : "desc";
  const [found, tiles, overflow] = await Promise.all([
    list("records", {
      ...scope,
      ...typeFilter(query.type),
      sort_created: order,
      page: query.page,
    }),
    typeTiles(scope),
    overflowCallout(workflow),
  ]);
  const { view, last_run, next_run } = workflow;
  const nothing = emptyState([
    whyNoRecords(workflow),
    last_run && [" ", link("Show all runs", amendedRoute({ runs: "all" }))],
  ]);
  return [
    pageHeader({
      trail: link("Workflows", route("workflows")),
      title: id,
      summary: [
        outcomeBadge(workflow),
        ` View ${view}`,
        last_run && [" · ran ", fromNow(last_run)],
        next_run && [" · next run ", fromNow(next_run)],
      ],
      controls: hasRole("author") && runButton(workflow, "primary"),
    }),
    overflow,
    tiles,
    filterBar(
      filter("runs", "Runs", { "": "The latest", all: "All" }),
      filter("type", "Type", { "": "All", ...labelsOf(TYPES) }),
      filter("rule_id", "Rule id"),
    ),
    found.total > 0 ? recordsTable(found.items) : isFiltered() ? noMatches() : nothing,
    pager(found),
  ];
}
