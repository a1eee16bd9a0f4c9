// Chooses what a scan or a schedule covers.

import { fill, h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { choice, field, fieldGroup, select } from "./fields.js";

/** @param {Api.Container[]} containers */
export function scopeFields(containers) {
  const names = new Map(containers.map(({ datastore }) => [datastore.id, datastore.name]));
  const datastore = select("datastore_id", [...names]);
  const boxes = h("div", { class: "field-picker" });
  function draw() {
    const inside = containers.filter(
      (container) => container.datastore.id === Number(datastore.value),
    );
    fill(
      boxes,
      inside.map(({ name, check_count }) =>
        choice(name, { name: "container_names", value: name }, counted(check_count, "check")),
      ),
    );
  }
  datastore.addEventListener("change", draw);
  draw();
  return [
    field("Datastore", datastore),
    fieldGroup("Containers", "container_names", boxes, "Tick none to scan them all."),
  ];
}

/** @param {import("./forms.js").Entries} entries */
export function scopeValues(entries) {
  const names = entries.ticked("container_names");
  return {
    datastore_id: Number(entries.text("datastore_id")),
    container_names: names.length > 0 ? names : undefined,
  };
}
