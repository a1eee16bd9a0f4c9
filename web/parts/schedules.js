// The scans that run by themselves.

import { send } from "../core/api.js";
import { fromNow } from "../core/format.js";
import { hasRole } from "../core/session.js";
import { applied, button } from "./buttons.js";
import { confirmDeletion, openDialog } from "./dialogs.js";
import { field, input } from "./fields.js";
import { actions, badge, card, code, hint, twoLines } from "./layout.js";
import { table, unseen } from "./lists.js";
import { operationTitle } from "./operation-words.js";
import { scopeFields, scopeValues } from "./scan-scope.js";

/** @param {Api.Container[]} containers */
function openScheduleDialog(containers) {
  openDialog({
    title: "New schedule",
    fields: [
      scopeFields(containers),
      field("Cron", input("crontab", "0 6 * * *", { class: "mono", required: true }), [
        "Minute, hour, day, month and weekday, in UTC. ",
        code("0 6 * * *"),
        " is daily at 06:00, and ",
        code("0 * * * mon-fri"),
        " hourly on weekdays.",
      ]),
      field("Name (optional)", input("name")),
    ],
    verb: "Add schedule",
    submit: (entries) =>
      send("POST", "operations/schedule", {
        type: "scan",
        ...scopeValues(entries),
        crontab: entries.text("crontab"),
        name: entries.text("name"),
      }),
    news: "Schedule added.",
  });
}

/** @param {Api.Schedule} schedule */
function scheduleButtons({ id, deactivated }) {
  const path = `operations/schedule/${id}`;
  const toggle = () =>
    applied(
      send("PUT", path, { deactivated: !deactivated }),
      deactivated ? "Schedule resumed." : "Schedule paused.",
    );
  const remove = () =>
    confirmDeletion("Delete this schedule?", "The scans that it ran are kept.", () =>
      send("DELETE", path),
    );
  return actions(
    button(deactivated ? "Resume" : "Pause", toggle, { "data-identity": `toggle ${id}` }),
    button("Delete", remove, { "data-identity": `delete ${id}`, class: "danger" }),
  );
}

/**
 * @param {Api.Schedule[]} schedules
 * @param {Api.Container[]} containers
 */
export function schedulesCard(schedules, containers) {
  const content =
    schedules.length === 0
      ? hint("Nothing is scheduled. A schedule scans by itself, such as every morning.")
      : table("Schedules", schedules, [
          [
            "Schedule",
            (schedule) =>
              twoLines(
                schedule.name ?? operationTitle(schedule),
                schedule.name && operationTitle(schedule),
              ),
            "main",
          ],
          ["Cron (UTC)", ({ crontab }) => code(crontab)],
          [
            "Next run",
            ({ deactivated, next_trigger }) =>
              deactivated ? badge(["idle", "Paused"]) : next_trigger && fromNow(next_trigger),
          ],
          hasRole("author") && [unseen("Actions"), scheduleButtons],
        ]);
  const canAdd = hasRole("author") && containers.length > 0;
  return card(
    "Schedules",
    content,
    canAdd && button("New schedule", () => openScheduleDialog(containers)),
  );
}
