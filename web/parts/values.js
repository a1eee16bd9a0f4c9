// Shows a cell so that nothing in it can hide: NULL, emptiness, outer spaces, invisible characters.

import { h } from "../core/dom.js";

// In characters.
const LONGEST_SHOWN = 240;
const CONTEXT = 40;
// Short cells share digits and letters by chance.
const LEAST_ALIKE = 12;

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Z}]/u;
/** @type {Record<string, string>} */
const SIGNS = { " ": "·", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** @param {string} character */
function revealed(character) {
  const codePoint = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  return h(
    "kbd",
    { title: character === " " ? "A space" : codePoint },
    SIGNS[character] ?? codePoint,
  );
}

/**
 * What is left of a value without the start and the end that it shares with another.
 * @param {string[]} characters
 * @param {string[]} others
 */
function difference(characters, others) {
  const shorter = Math.min(characters.length, others.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && characters[head] === others[head]) head++;
  while (head + tail < shorter && characters.at(-tail - 1) === others.at(-tail - 1)) tail++;
  return head + tail < LEAST_ALIKE ? [0, 0] : [head, characters.length - tail];
}

/**
 * @param {Api.Cell} value
 * @param {Api.Cell} [other] Where the value is much like this, the part that differs is stressed
 */
export function cellValue(value, other) {
  if (!value) return h("i", { class: "absent" }, value === null ? "NULL" : "empty");
  if (value === "NULL" || value === "empty") return h("q", {}, value);

  const characters = [...value];
  const firstInner = characters.findIndex((character) => character !== " ");
  const lastInner = characters.findLastIndex((character) => character !== " ");
  const [from, to] = other ? difference(characters, [...other]) : [0, 0];
  const start = from > LONGEST_SHOWN - CONTEXT ? from - CONTEXT : 0;
  const end = start + LONGEST_SHOWN;
  const shown = characters.slice(start, end).map((character, offset) => {
    const isInnerSpace =
      character === " " && start + offset > firstInner && start + offset < lastInner;
    return INVISIBLE.test(character) && !isInnerSpace ? revealed(character) : character;
  });
  const element = h(
    "bdi",
    {},
    start > 0 && "…",
    shown.slice(0, from - start),
    from < to && h("u", {}, shown.slice(from - start, to - start)),
    shown.slice(to - start),
    end < characters.length && "…",
  );
  element.normalize();
  return element;
}
