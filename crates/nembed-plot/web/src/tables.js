// The selection, its markers and the reader's names as CSV.

import { valueOf } from "./data.js";
import { download } from "./dom.js";
import { allLabels, state } from "./state.js";

/** Whether a spreadsheet would run `text`. Such text is written after an apostrophe, as nembed does. @param {string} text */
export function isFormula(text) {
  return /^\s*[=+\-@].|^[\t\r]/s.test(text) && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
}

/** @param {string | number} value */
function csvField(value) {
  if (typeof value === "number") return String(value);
  const text = isFormula(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The shortest decimal that reads back as the same single-precision number. @param {number} value */
function shortestSingle(value) {
  for (let digits = 6; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
}

/** @param {string} name @param {(string | number)[][]} rows */
function saveTable(name, rows) {
  const text = rows.map((fields) => `${fields.map(csvField).join()}\n`).join("");
  // Without a byte order mark, Excel reads UTF-8 as a local code page.
  download(new Blob([/\P{ASCII}/u.test(text) ? "\ufeff" : "", text], { type: "text/csv" }), name);
}

/** @param {Dataset} data */
export function saveSelection(data) {
  const [{ layouts, texts, nameOf }, labels] = [data, allLabels(data)];
  const axisNames = layouts.flatMap(({ title, axes }) =>
    axes.map((_, axis) => (layouts.length > 1 ? `${title} ` : "") + "xyz"[axis]),
  );
  const axes = layouts.flatMap((layout) => layout.axes);
  const rows = state.selection.map((sample) => [
    nameOf(sample),
    ...axes.map((axis) => shortestSingle(axis[sample])),
    ...labels.map((label) => valueOf(label, sample) ?? ""),
    ...texts.map((column) => column.texts[sample]),
  ]);
  saveTable("selection.csv", [["sample", ...axisNames, ...[...labels, ...texts].map(({ name }) => name)], ...rows]);
}

/** @param {import("./rank.js").Marker[]} markers */
export function saveMarkers(markers) {
  const rows = markers.map(({ feature, score, inside, outside, shareInside, shareOutside, weight }, rank) => [
    ...[rank + 1, feature.name],
    ...[score, inside, outside, shareInside, shareOutside, weight],
  ]);
  const head = ["rank", "feature", "score", "inside", "outside", "share_inside", "share_outside", "weight"];
  saveTable("markers.csv", [head, ...rows]);
}

/** A labels file with a row for every sample. @param {Dataset} data @param {Classes} given */
export function saveNames({ count, nameOf }, given) {
  const rows = Array.from({ length: count }, (_, sample) => [nameOf(sample), valueOf(given, sample) ?? ""]);
  saveTable("names.csv", [["sample", "region"], ...rows]);
}
