// Adds, changes and deletes datastores.

import { send } from "../core/api.js";
import { counted } from "../core/format.js";
import { go } from "../core/router.js";
import { currentUser } from "../core/session.js";
import { route, withQuery } from "../core/urls.js";
import { button } from "./buttons.js";
import { confirmDeletion, openDialog } from "./dialogs.js";
import { Draft, Edit } from "./drafts.js";
import { carried, choice, field, input } from "./fields.js";
import { code } from "./layout.js";
import { notify } from "./notices.js";

// Anything that may be a database's address may hold a password.
const SECRETS = { place: /[:=@]/, webhook_url: /./ };
// On the web, a name with no ending is a catalog's.
const FILES_AT_URL = /^s3a?:|^https?:\/\/[^/?]+\/[^?]*\.[a-z]\w*(\?|$)/i;

/** @param {Partial<Api.Datastore>} datastore */
function datastoreFields({ name, path, url, webhook }) {
  const roots = currentUser()?.data_roots ?? [];
  return [
    field("Name", input("name", name, { required: true })),
    field(
      "Folder or database",
      input("place", url ?? path ?? roots[0], { required: true, class: "mono" }),
      [
        "A folder of data files",
        roots.map((root, at) => [at === 0 ? ", within " : " or ", code(root)]),
        ". Or a database: ",
        code("postgresql://user:password@host/name"),
        " or ",
        code("sqlite:///file.db"),
        ". Or the URL of an Iceberg REST catalog.",
        url?.startsWith("http") &&
          " Its stored query is not shown, and is kept unless you change the URL.",
        url?.startsWith("postgres") &&
          " The stored password and parameters are not shown. They are kept while the user, host and port stay the same; otherwise type them again.",
      ],
    ),
    field(
      "Webhook URL (optional)",
      input("webhook_url", "", { type: "url" }),
      webhook
        ? `Leave it blank to keep the one at ${webhook.host}.`
        : "It is told of each new anomaly.",
    ),
    carried("webhook_host", "Webhook", webhook?.host ?? ""),
    webhook && choice("Remove the webhook", { name: "remove_webhook" }),
  ];
}

/** @param {import("./entries.js").Entries} entries */
function datastoreValues(entries) {
  const place = entries.text("place") ?? "";
  const isDatabase = place.includes("://") && !FILES_AT_URL.test(place);
  return {
    name: entries.text("name") ?? "",
    path: isDatabase ? undefined : place,
    url: isDatabase ? place : undefined,
    // The server never returns the URL, so a blank must mean "keep", which leaves the key out.
    webhook_url: entries.flag("remove_webhook") ? null : (entries.text("webhook_url") ?? undefined),
  };
}

export function addDatastoreButton() {
  const open = () =>
    openDialog({
      title: "Add a datastore",
      fields: datastoreFields({}),
      draft: new Draft("datastores", SECRETS),
      verb: "Add",
      async submit(entries) {
        /** @type {Api.Datastore} */
        const added = await send("POST", "datastores", datastoreValues(entries));
        go(route(`datastores/${added.id}`));
        notify(`Added ${added.name}, with ${counted(added.container_count, "container")}.`);
      },
    });
  return button("Add datastore", open, { class: "primary" });
}

/** @param {Api.Datastore} datastore */
export function openDatastoreEditor(datastore) {
  const edit = new Edit(`datastores/${datastore.id}`, datastore, datastoreFields, SECRETS);
  openDialog({
    title: "Edit the datastore",
    fields: datastoreFields(datastore),
    draft: edit,
    verb: "Save",
    submit: () => edit.save(edit.changes(datastoreValues)),
    news: "Datastore saved.",
  });
}

/** @param {Api.Datastore} datastore */
export function confirmDatastoreDeletion({ id, name, version }) {
  confirmDeletion(
    `Delete ${name}?`,
    "Its checks, scans and anomalies go with it, for good, and checks that compare with its containers can no longer run. The data itself is not touched.",
    async () => {
      await send("DELETE", withQuery(`datastores/${id}`, { version }));
      go(route("datastores"));
    },
  );
}
