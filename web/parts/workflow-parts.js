// What the views of workflows share.

import { send } from "../core/api.js";
import { counted, number } from "../core/format.js";
import { refreshUnlessEditing } from "../core/router.js";
import { route } from "../core/urls.js";
import { button } from "./buttons.js";
import { VERDICTS } from "./check-words.js";
import { badge, link } from "./layout.js";
import { notify } from "./notices.js";

/** @param {Api.Workflow} workflow */
export function outcomeBadge({ last_outcome }) {
  if (!last_outcome) return badge(["wary", "Not run"]);
  return badge(last_outcome === "unfinished" ? ["busy", "Unfinished"] : VERDICTS[last_outcome]);
}

/** @param {Api.Workflow} workflow */
export function workflowLink({ name }) {
  return link(name, route(`workflows/${encodeURIComponent(name)}`));
}

/** @param {Api.Workflow} workflow */
export function runButton({ name }, style = "") {
  async function runNow() {
    notify(`Running ${name}…`, "busy");
    /** @type {Api.WorkflowRun} */
    const run = await send("POST", `workflows/${encodeURIComponent(name)}/run`, {});
    await refreshUnlessEditing();
    if (run.error) throw new Error(run.error.message);
    const suppressed =
      run.recordsSuppressed > 0
        ? `, and left out ${number(run.recordsSuppressed)} reported before`
        : "";
    notify(`${name} wrote ${counted(run.recordsPosted, "record")}${suppressed}.`, "busy");
  }
  return button("Run now", runNow, { class: style, "data-identity": `run ${name}` });
}
