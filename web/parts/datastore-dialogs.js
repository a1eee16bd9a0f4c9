// Adds, changes and deletes datastores.

import { send } from "../core/api.js";
import { counted } from "../core/format.js";
import { go } from "../core/router.js";
import { currentUser } from "../core/session.js";
import { route } from "../core/urls.js";
import { button } from "./buttons.js";
import { confirmDeletion, openDialog } from "./dialogs.js";
import { choice, field, input } from "./fields.js";
import { code } from "./layout.js";
import { notify } from "./notices.js";

/** @param {Partial<Api.Datastore>} datastore */
function datastoreFields({ name, path, url, webhook }) {
  const roots = currentUser()?.data_roots ?? [];
  return [
    field("Name", input("name", name, { required: true })),
    field(
      "Folder or database",
      input("place", url ?? path ?? roots[0], { required: true, class: "mono" }),
      [
        "A folder of CSV, Parquet or JSON files on the server",
        roots.map((root, at) => [at === 0 ? ", within " : " or ", code(root)]),
        ". Or a database: ",
        code("postgresql://user:password@host/name"),
        " or ",
        code("sqlite:///file.db"),
        ".",
      ],
    ),
    field(
      "Webhook URL (optional)",
      input("webhook_url", "", { type: "url" }),
      webhook
        ? `Leave it blank to keep the one at ${webhook.host}.`
        : "It is told of each new anomaly.",
    ),
    webhook && choice("Remove the webhook", { name: "remove_webhook" }),
  ];
}

/**
 * A database is shown without its password, so an address that is left as it was is not sent back.
 * @param {string} place
 * @param {Partial<Api.Datastore>} old
 */
function placeValues(place, old) {
  if (place === old.url) return {};
  return place.includes("://") ? { url: place } : { path: place };
}

/**
 * @param {import("./forms.js").Entries} entries
 * @param {Partial<Api.Datastore>} old
 */
function datastoreValues(entries, old) {
  // The server never returns the URL, so a blank must mean "keep", which leaves the key out.
  const webhook = entries.flag("remove_webhook")
    ? null
    : (entries.text("webhook_url") ?? undefined);
  return {
    name: entries.text("name") ?? "",
    ...placeValues(entries.text("place") ?? "", old),
    webhook_url: webhook,
  };
}

export function addDatastoreButton() {
  const open = () =>
    openDialog({
      title: "Add a datastore",
      fields: datastoreFields({}),
      verb: "Add",
      async submit(entries) {
        /** @type {Api.Datastore} */
        const added = await send("POST", "datastores", datastoreValues(entries, {}));
        go(route(`datastores/${added.id}`));
        notify(`Added ${added.name}, with ${counted(added.container_count, "container")}.`);
      },
    });
  return button("Add datastore", open, { class: "primary" });
}

/** @param {Api.Datastore} datastore */
export function openDatastoreEditor(datastore) {
  openDialog({
    title: "Edit the datastore",
    fields: datastoreFields(datastore),
    verb: "Save",
    submit: (entries) =>
      send("PUT", `datastores/${datastore.id}`, datastoreValues(entries, datastore)),
    news: "Datastore saved.",
  });
}

/** @param {Api.Datastore} datastore */
export function confirmDatastoreDeletion({ id, name }) {
  confirmDeletion(
    `Delete ${name}?`,
    "Its checks, scans and anomalies go with it, for good. The data itself is not touched.",
    async () => {
      await send("DELETE", `datastores/${id}`);
      go(route("datastores"));
    },
  );
}
