// The selection as CSV, and the maps as PNG.

import { currentColoring, legendEntries } from "./coloring.js";
import { valueOf } from "./data.js";
import { download, formatNumber } from "./dom.js";
import { state } from "./state.js";
import { captionOf } from "./view.js";

/** A CSV field. Text that a spreadsheet would run as a formula gets an apostrophe. @param {string | number} value */
function csvField(value) {
  if (typeof value === "number") return String(value);
  const text =
    /^\s*[=+\-@].|^[\t\r]/s.test(value) && !/^[+-]?\d*\.?\d+(e[+-]?\d+)?$/i.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The shortest decimal that reads back as the same single-precision number. @param {number} value */
function shortestSingle(value) {
  for (let digits = 6; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
}

/** @param {Dataset} data */
export function saveSelection({ layouts, labels, nameOf }) {
  const axisNames = layouts.flatMap(({ title, axes }) =>
    axes.map((_, axis) => (layouts.length > 1 ? `${title} ` : "") + "xyz"[axis]),
  );
  const axes = layouts.flatMap((layout) => layout.axes);
  /** @param {(string | number)[]} fields */
  const line = (fields) => `${fields.map(csvField).join()}\n`;
  const rows = state.selection.map((sample) =>
    line([
      nameOf(sample),
      ...axes.map((axis) => shortestSingle(axis[sample])),
      ...labels.map((label) => valueOf(label, sample) ?? ""),
    ]),
  );
  const text = line(["sample", ...axisNames, ...labels.map(({ name }) => name)]) + rows.join("");
  // Without a byte order mark, Excel reads UTF-8 as a local code page.
  download(new Blob([/\P{ASCII}/u.test(text) ? "\ufeff" : "", text], { type: "text/csv" }), "selection.csv");
}

const PNG = { density: 3, margin: 16, caption: 40, line: 20, widestColumn: 280 };

/** @param {CanvasRenderingContext2D} context @param {string} text @param {Point} at @param {number} room */
function writeText(context, text, at, room, { bold = false, color = state.theme.ink } = {}) {
  Object.assign(context, { font: `${bold ? "600 " : ""}13px ${state.theme.font}`, fillStyle: color });
  const letters = [...text].slice(0, 200);
  while (letters.length > 1 && context.measureText(letters.join("")).width > room) letters.splice(-2, 2, "…");
  context.fillText(letters.join(""), ...at);
}

/** The lines of the legend. @param {Dataset} data @param {number} most */
function legendLines(data, most) {
  const { variable, isolated, theme } = state;
  if (variable?.kind !== "classes") return variable?.counts ? [{ name: "0", color: theme.faint }] : [];
  const { entries, unlisted } = legendEntries(data, variable, isolated.size ? Infinity : most - 1);
  if (isolated.size) return entries.filter(({ code }) => isolated.has(code)).slice(0, most);
  return [...entries, ...(unlisted ? [{ name: `and ${formatNumber(unlisted)} smaller`, color: theme.ground }] : [])];
}

/** The width of a view without its empty sides. @param {import("./view.js").MapView} view */
function usedWidth({ camera }) {
  let reach = 130;
  camera.forEachOnScreen((_, left) => (reach = Math.max(reach, Math.abs(left - camera.width / 2))));
  // A 3-D view has its axes in a corner.
  return camera.solid ? camera.width : Math.min(camera.width, Math.ceil(2 * (reach + 2 * PNG.margin)));
}

/** Saves the maps as they are on the screen, with their legend. @param {import("./view.js").MapView[]} views */
export function savePicture(views) {
  const [{ data }, { variable, theme }] = [views[0], state];
  const { perRow } = data.manifest;
  const cellWidth = Math.max(...views.map(usedWidth));
  const cellHeight = Math.max(...views.map(({ camera }) => camera.height)) + PNG.caption;
  const height = Math.max(260, cellHeight * Math.ceil(views.length / perRow));
  const perColumn = Math.floor((height - PNG.caption - PNG.margin) / PNG.line);
  const lines = legendLines(data, 3 * perColumn);
  const left = cellWidth * perRow + PNG.margin;
  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  ruler.font = `600 13px ${theme.font}`;
  const texts = [variable?.name ?? "", ...currentColoring(data).ticks, ...lines.map(({ name }) => name)];
  const column = Math.min(PNG.widestColumn, 32 + Math.max(...texts.map((text) => ruler.measureText(text).width)));
  const width = left + (variable ? column * Math.max(1, Math.ceil(lines.length / perColumn)) : 0);
  // Phones refuse a canvas of more than 16 million pixels.
  const density = Math.min(PNG.density, Math.sqrt(16e6 / (width * height)));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * density, height: height * density });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(density, density);
  Object.assign(context, { fillStyle: theme.ground, textBaseline: "middle" }).fillRect(0, 0, width, height);

  views.forEach((view, index) => {
    const [x, y, room] = [
      (index % perRow) * cellWidth,
      Math.floor(index / perRow) * cellHeight,
      cellWidth - PNG.margin,
    ];
    writeText(context, view.layout.title, [x + PNG.margin, y + 18], room, { bold: true });
    writeText(context, captionOf(view.layout), [x + PNG.margin, y + 35], room, { color: theme.muted });
    view.paint(context, [x + (cellWidth - view.camera.width) / 2, y + PNG.caption]);
  });
  writeText(context, variable?.name ?? "", [left, 18], column - PNG.margin, { bold: true });
  let top = PNG.caption;
  if (variable && variable.kind !== "classes") {
    const [{ colors, ticks }, length] = [currentColoring(data), 170];
    const ramp = context.createLinearGradient(0, top + length, 0, top);
    colors.forEach((color, index) => ramp.addColorStop(index / (colors.length - 1), color));
    Object.assign(context, { fillStyle: ramp }).fillRect(left, top, 10, length);
    ticks.forEach((tick, index) => writeText(context, tick, [left + 17, top + length * (1 - index / 2)], column));
    top += length + PNG.line;
  }
  lines.forEach(({ name, color }, index) => {
    const [x, y] = [left + Math.floor(index / perColumn) * column, top + (index % perColumn) * PNG.line];
    context.beginPath();
    context.arc(x + 5, y, 5, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: color }).fill();
    writeText(context, name, [x + 17, y], column - 24);
  });
  canvas.toBlob((picture) => picture && download(picture, "map.png"));
}
