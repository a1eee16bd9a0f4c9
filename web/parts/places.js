// Links to datastores and containers, and lists to choose them from.

import { route } from "../core/urls.js";
import { targetName } from "./check-words.js";
import { link } from "./layout.js";
import { filter } from "./lists.js";

/** @param {Api.Named} datastore */
export function datastoreLink({ id, name }) {
  return link(name, route(`datastores/${id}`));
}

/** @param {Api.Named} container */
export function containerLink({ id, name }) {
  return link(name, route(`datastores/containers/${id}`));
}

/** @param {{datastore: Api.Named, container: Api.Named}} item */
export function placeLinks({ datastore, container }) {
  return [datastoreLink(datastore), " / ", containerLink(container)];
}

/** @param {Api.Target} target */
export function targetLinks(target) {
  const { id, name, datastore } = target;
  return name !== null && datastore
    ? placeLinks({ datastore, container: { id, name } })
    : targetName(target);
}

/**
 * @param {Api.Container[]} containers
 * @returns {[number, string][]} Names that carry their datastore's, once there are several
 */
export function containerChoices(containers) {
  const isOneDatastore = new Set(containers.map(({ datastore }) => datastore.id)).size === 1;
  /** @type {[number, string][]} */
  const choices = containers.map(({ id, name, datastore }) => [
    id,
    isOneDatastore ? name : `${datastore.name} / ${name}`,
  ]);
  return choices.sort(([, first], [, second]) => first.localeCompare(second));
}

/** @param {Api.Container[]} containers */
export function containerFilter(containers) {
  return filter("container", "Container", [["", "All"], ...containerChoices(containers)]);
}

/** @param {Api.Container[]} containers */
export function datastoreFilter(containers) {
  const names = new Map(containers.map(({ datastore }) => [datastore.id, datastore.name]));
  const choices = [...names].sort(([, first], [, second]) => first.localeCompare(second));
  return filter("datastore", "Datastore", [["", "All"], ...choices]);
}

/** @type {Record<Api.Container["status"], Look>} */
export const CONTAINER_LOOKS = {
  Available: ["good", "Available"],
  Unreadable: ["broken", "Unreadable"],
  Missing: ["wary", "Missing"],
};
