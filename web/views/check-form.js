// Writes a check, and tries it on the data before it is saved.

import { conflictOf, listAll, read, send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { go } from "../core/router.js";
import { hasRole } from "../core/session.js";
import { route, withQuery } from "../core/urls.js";
import { button } from "../parts/buttons.js";
import { checkFields, checkValues } from "../parts/check-fields.js";
import { VERDICTS, checkLink } from "../parts/check-words.js";
import { addDatastoreButton } from "../parts/datastore-dialogs.js";
import { Draft, Edit } from "../parts/drafts.js";
import { evidenceRows, outcomeCounts } from "../parts/evidence.js";
import { form, invalid, submitButton } from "../parts/forms.js";
import {
  actions,
  badge,
  callout,
  card,
  emptyState,
  hint,
  link,
  pageHeader,
} from "../parts/layout.js";
import { notify } from "../parts/notices.js";
import { refusal } from "../parts/refusals.js";
import { needComplete } from "../parts/target-fields.js";
import { anomalyCount } from "../parts/triage.js";

const WORDING = ["description", "name", "tags"];
const CONFIRMED = "confirmed";

/** Shows a trial's verdict and rows, and admits when the form has moved on since. */
function trialPanel() {
  const verdict = h("div", { class: "stack", role: "status" });
  const rows = h("div", { class: "stack" });
  const element = card("Validation", [verdict, rows]);
  let edits = 0;
  let hasResult = false;

  /** @param {string} text */
  function reset(text) {
    hasResult = false;
    fill(verdict, hint(text));
    fill(rows);
  }
  const invite = () =>
    reset("Choose Validate to try the check on the data as it is now. Nothing is saved.");
  const outdate = () => reset("The check has changed. Validate it again to see its result.");
  invite();

  return {
    element,

    noteEdit() {
      edits++;
      if (hasResult) outdate();
    },

    /** @param {object} body */
    async validate(body) {
      const editsBefore = edits;
      reset("Reading the data…");
      /** @type {Api.Evidence} */
      const evidence = await send("POST", "quality-checks/validate", body).finally(invite);
      if (edits !== editsBefore) return outdate();
      const look = VERDICTS[evidence.result];
      hasResult = true;
      fill(
        verdict,
        h("p", {}, badge(look), " Nothing is saved yet."),
        evidence.message && callout(look[0], evidence.message),
        outcomeCounts(evidence),
      );
      fill(rows, evidenceRows(evidence));
      verdict.scrollIntoView({ block: "nearest" });
    },
  };
}

/**
 * @param {import("../parts/entries.js").Entries} entries
 * @param {Api.Check} [saved]
 */
function completeValues(entries, saved) {
  const values = checkValues(entries, saved);
  if (values.fields.length === 0) throw invalid("fields", "Choose at least one field.");
  needComplete(values);
  return values;
}

/**
 * @param {number} id
 * @param {() => void} confirm
 */
async function archiveWarning(id, confirm) {
  const { open_anomaly_count: count } = await read("quality-checks", id);
  return [
    "Not saved yet. This changes what the check means, so saving it archives ",
    link(anomalyCount(count), route("anomalies", { quality_check: id })),
    " as Discarded. What still fails opens anew at the next scan.",
    actions(button(`Save and archive ${anomalyCount(count)}`, confirm, { class: "danger" })),
  ];
}

/**
 * @param {Api.Container[]} containers
 * @param {string | number | undefined} containerId
 * @param {Api.Check} [saved]
 */
function checkEditor(containers, containerId, saved) {
  /** @param {Api.Check} [check] */
  const fieldsOf = (check) => checkFields(containers, containerId, check);
  const edit = saved && new Edit(`quality-checks/${saved.id}`, saved, fieldsOf);
  const draft = edit ?? new Draft(withQuery("quality-checks", { container: containerId }));
  const trial = trialPanel();

  function cancel() {
    draft.end();
    go(route(saved ? `checks/${saved.id}` : "checks"));
  }

  const element = form({
    fields: fieldsOf(saved),
    draft,
    buttons: [
      submitButton("Validate", "", "validate"),
      submitButton("Save", "primary", "Active"),
      !saved && submitButton("Save as draft", "quiet", "Draft"),
      button("Cancel", cancel, { class: "quiet", "data-cancels": true }),
    ],
    trials: { validate: (entries) => trial.validate(completeValues(entries, edit?.item)) },
    submit(entries, pressed) {
      const values = completeValues(entries, edit?.item);
      if (!edit) return send("POST", "quality-checks", { ...values, status: pressed });
      const changes = edit.changes((some) => checkValues(some, edit.item));
      return edit.save(changes, pressed === CONFIRMED ? {} : { archive_anomalies: false });
    },
    done({ id }) {
      if (element.isConnected) go(route(`checks/${id}`));
      notify("Check saved.");
    },
    explain: (error, press) =>
      saved && conflictOf(error)?.code === "would_archive"
        ? archiveWarning(saved.id, () => press(CONFIRMED))
        : refusal(error),
  });
  element.addEventListener("input", ({ target }) => {
    if (!WORDING.includes(/** @type {HTMLInputElement} */ (target).name)) trial.noteEdit();
  });
  return h("div", { class: "halves editor" }, h("div", { class: "card" }, element), trial.element);
}

/** @type {View} */
export async function newCheckView({ query }) {
  const containers = await listAll("containers");
  return [
    pageHeader({ trail: link("Checks", route("checks")), title: "New check" }),
    containers.length > 0
      ? checkEditor(containers, query.container)
      : emptyState(
          "There is no data to check yet. An admin must first add a datastore with some files in it.",
          hasRole("admin") && addDatastoreButton(),
        ),
  ];
}

/** @type {View} */
export async function editCheckView({ id }) {
  const [check, containers] = await Promise.all([
    read("quality-checks", id),
    listAll("containers"),
  ]);
  return [
    pageHeader({
      trail: [link("Checks", route("checks")), checkLink(check)],
      title: "Edit the check",
    }),
    checkEditor(containers, check.container.id, check),
  ];
}
