// Forms in a modal dialog.

import { h } from "../core/dom.js";
import { session } from "../core/session.js";
import { applied, button } from "./buttons.js";
import { form, submitButton } from "./forms.js";

function closeDialog() {
  document.querySelector("dialog")?.close();
}

addEventListener("hashchange", closeDialog);
session.addEventListener("end", closeDialog);

/**
 * @param {object} parts
 * @param {string} parts.title
 * @param {Content} parts.fields
 * @param {string} parts.verb The label of the button that submits
 * @param {(entries: import("./forms.js").Entries) => Promise<unknown>} parts.submit
 * @param {string} [parts.news] Said once it has worked, when the view is loaded again too
 * @param {boolean} [parts.isDestructive]
 */
export function openDialog({ title, fields, verb, submit, news, isDestructive = false }) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", {}, title),
    form({
      fields,
      buttons: [
        submitButton(verb, isDestructive ? "primary danger" : "primary"),
        button("Cancel", closeDialog, { autofocus: isDestructive }),
      ],
      submit(entries) {
        const change = submit(entries).then(() => dialog.close());
        return news ? applied(change, news) : change;
      },
    }),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} title
 * @param {string} consequence
 * @param {() => Promise<unknown>} remove
 */
export function confirmDeletion(title, consequence, remove) {
  openDialog({
    title,
    fields: h("p", {}, consequence),
    verb: "Delete",
    submit: remove,
    news: "Deleted.",
    isDestructive: true,
  });
}
