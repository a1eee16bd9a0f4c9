// A container: its fields, and how it is read.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { hasRole } from "../core/session.js";
import { route } from "../core/urls.js";
import { button, buttonLink } from "../parts/buttons.js";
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
  const options = Object.entries(container.read_options).map(([name, value]) => [
    name,
    code(JSON.stringify(value)),
  ]);
  return card(
    "Reading",
    [
      facts({
        Path: container.path && code(container.path),
        Table: container.table && code(container.table),
        ...Object.fromEntries(options),
      }),
      options.length === 0 && hint("The format and its details are detected."),
    ],
    hasRole("admin") && button("Read options", () => openReadOptions(container)),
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
      controls: hasRole("author") && [
        suggestChecksButton(container),
        buttonLink("New check", route("checks/new", { container: id }), "primary"),
      ],
    }),
    container.error && callout("broken", container.error),
    withSidebar(card("Fields", fields), readingCard(container)),
  ];
}
