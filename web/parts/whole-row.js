// The part of a key that stands for every column: `*`, or `* except (a, b)`.

/**
 * The columns that it leaves out; null for any other part.
 * @param {string} part
 */
export function leftOutBy(part) {
  const match = /^\s*\*\s*(?:except\s*\((.*)\)\s*)?$/is.exec(part);
  if (!match) return null;
  const names = (match[1] ?? "").matchAll(/`((?:[^`]|``)*)`|[^,\s][^,]*/g);
  return [...names].map(([plain, quoted]) => quoted?.replaceAll("``", "`") ?? plain.trim());
}

/** @param {string} part */
export function isWholeRow(part) {
  return leftOutBy(part) !== null;
}

/** @param {string[]} leftOut */
export function wholeRow(leftOut) {
  const names = leftOut.map((name) =>
    /^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``,
  );
  return names.length > 0 ? `* except (${names.join(", ")})` : "*";
}

/**
 * Whether a column is one of a key's parts, or is taken in by one.
 * @param {string[]} parts
 * @param {string} column
 */
export function keyHas(parts, column) {
  return parts.some((part) => part === column || leftOutBy(part)?.includes(column) === false);
}

/** @param {string} part */
export function partName(part) {
  return isWholeRow(part) ? part.replace("*", "all columns") : part;
}
