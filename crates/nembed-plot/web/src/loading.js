// Reads a file of names, as the page or a spreadsheet has saved it.

import { isFormula } from "./tables.js";

/** The rows of a CSV or TSV text, without the apostrophes that guard formulas. @param {string} text */
function parseTable(text) {
  const heading = text.slice(0, text.search(/[\r\n]|$/)).replace(/"[^"]*"/g, "");
  const mark = ["\t", ",", ";"].find((mark) => heading.includes(mark)) ?? ",";
  const cells = new RegExp(`(?:"((?:[^"]|"")*)"|([^${mark}\\r\\n]*))(${mark}|\\r\\n?|\\n|$)`, "gy");
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cells)) {
    const cell = quoted?.replaceAll('""', '"') ?? plain;
    rows[rows.length - 1].push(cell.startsWith("'") && isFormula(cell.slice(1)) ? cell.slice(1) : cell);
    if (end !== mark) rows.push([]);
  }
  return rows.filter((row) => row.length > 1);
}

/**
 * The samples that a table names, by name, and how many of its named rows are on this page and how many are not.
 * @param {Dataset} data @param {string} text
 */
export function readNames({ count, nameOf }, text) {
  const [heading = [], ...rows] = parseTable(text);
  const own = heading.findLastIndex((title) => ["region", "your names"].includes(title));
  const column = own > 0 ? own : heading.length - 1;
  // Samples may share a name. The page's own file is in the page's order, which tells them apart.
  const isInOrder = rows.length === count && rows.every((row, sample) => row[0] === nameOf(sample));
  const places = new Map(Array.from({ length: isInOrder ? 0 : count }, (_, sample) => [nameOf(sample), sample]));
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  let [known, unknown] = [0, 0];
  rows.forEach((row, index) => {
    const [sample, name] = [isInOrder ? index : places.get(row[0]), row[column]?.trim()];
    if (!name) return;
    if (sample === undefined) return unknown++;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(sample);
    known++;
  });
  return { groups, known, unknown };
}
