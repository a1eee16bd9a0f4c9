// A container: its fields, and how it is read.

import { read, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { go } from "../core/router.js";
import { hasRole } from "../core/session.js";
import { route, withQuery } from "../core/urls.js";
import { button, buttonLink } from "../parts/buttons.js";
import { confirmDeletion } from "../parts/dialogs.js";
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
import { table } from "../parts/lists.js";
import { CONTAINER_LOOKS, datastoreLink } from "../parts/places.js";
import { openReadOptions } from "../parts/read-options.js";
import { suggestChecksButton } from "../parts/suggestions.js";

/** @param {Api.Container} container */
function readingCard(container) {
  const options = Object.entries(container.read_options)
    .filter(([name]) => name !== "sheet" && name !== "index")
    .map(([name, value]) => [name, code(JSON.stringify(value))]);
  return card(
    "Reading",
    [
      facts({
        Path: container.path && code(container.path),
        Table: container.table && code(container.table),
        Sheet: container.sheet && code(container.sheet),
        Index: container.read_options.index && "Kept, so scans read only new files",
        ...Object.fromEntries(options),
      }),
      options.length === 0 && hint("The format and its details are detected."),
    ],
    hasRole("admin") && button("Read options", () => openReadOptions(container)),
  );
}

/** @param {Api.Container} container */
function confirmContainerDeletion({ id, name, version, datastore }) {
  confirmDeletion(
    `Delete ${name}?`,
    "Its read options, checks and anomalies go with it, for good, and checks that compare with it can no longer run. If it is kept, they apply again once a sync finds it.",
    async () => {
      await send("DELETE", withQuery(`containers/${id}`, { version }));
      go(route(`datastores/${datastore.id}`));
    },
  );
}

/** @param {Api.Container} container */
function containerButtons(container) {
  if (container.status === "Missing") {
    const remove = () => confirmContainerDeletion(container);
    return hasRole("admin") && button("Delete", remove, { class: "danger" });
  }
  return (
    hasRole("author") && [
      suggestChecksButton(container),
      buttonLink("New check", route("checks/new", { container: container.id }), "primary"),
    ]
  );
}

/** @type {View} */
export async function containerView({ id }) {
  const container = await read("containers", id);
  const fields =
    container.fields.length === 0
      ? hint(
          "Its fields will show once it can be read. Mend the file or its read options, then sync the datastore.",
        )
      : table("Fields", container.fields, [
          ["Field", ({ name }) => h("b", {}, name)],
          ["Type", ({ type }) => code(type)],
        ]);
  return [
    pageHeader({
      trail: [link("Datastores", route("datastores")), datastoreLink(container.datastore)],
      title: container.name,
      summary: [
        badge(CONTAINER_LOOKS[container.status]),
        " ",
        link(counted(container.check_count, "check"), route("checks", { container: id })),
      ],
      controls: containerButtons(container),
    }),
    container.error && callout("broken", container.error),
    withSidebar(card("Fields", fields), readingCard(container)),
  ];
}
