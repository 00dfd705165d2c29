// The maps as a PNG file, with their legend.

import { currentColoring, grayEntries, legendEntries } from "./coloring.js";
import { byId, download, formatCount } from "./dom.js";
import { wrap } from "./pen.js";
import { descriptionsOf } from "./regions.js";
import { state } from "./state.js";
import { captionOf } from "./view.js";
import { isClassShown } from "./visibility.js";

/** @typedef {import("./view.js").MapView} View */

const PNG = { density: 3, margin: 16, caption: 40, line: 16, gap: 4, widestName: 260, bar: 170, mostClasses: 80 };

/** @param {CanvasRenderingContext2D} context */
function setFont(context, bold = false, color = state.theme.ink) {
  Object.assign(context, { font: `${bold ? "600 " : ""}13px ${state.theme.font}`, fillStyle: color });
}

/** The entries of the legend. @param {Dataset} data @returns {{ name: string, color: string }[]} */
function legendOf(data) {
  const { variable, theme } = state;
  if (variable?.kind !== "classes") return variable ? grayEntries(variable) : [];
  const all = legendEntries(data, variable, Infinity).entries.filter(({ code }) => isClassShown(variable, code));
  const descriptions = descriptionsOf(variable);
  const largest = [...all].sort((a, b) => b.size - a.size).slice(0, PNG.mostClasses);
  const listed = largest
    .sort((a, b) => a.code - b.code)
    .map(({ code, short, color }) => ({ name: [short, descriptions.get(code)].filter(Boolean).join(": "), color }));
  const unlisted = all.length - listed.length;
  return unlisted ? [...listed, { name: `and ${formatCount(unlisted)} smaller`, color: theme.ground }] : listed;
}

/**
 * Draws the legend from `left` within `height`, and returns where it ends.
 * @param {CanvasRenderingContext2D} context @param {Dataset} data @param {number} left @param {number} height
 */
function drawLegend(context, data, left, height) {
  const { variable } = state;
  if (!variable) return left;
  let right = left;
  /** @param {string} text @param {number} x @param {number} y */
  const write = (text, x, y) => {
    context.fillText(text, x, y);
    right = Math.max(right, x + context.measureText(text).width + PNG.margin);
  };
  setFont(context, true);
  const heading = wrap(context, variable.name, PNG.widestName);
  heading.forEach((line, index) => write(line, left, 18 + index * PNG.line));
  setFont(context, false, state.theme.muted);
  const unit = variable.kind !== "classes" && variable.unit ? wrap(context, variable.unit, PNG.widestName) : [];
  unit.forEach((line, index) => write(line, left, 18 + (heading.length + index) * PNG.line));
  const top = 24 + (heading.length + unit.length) * PNG.line;
  let [x, y] = [left, top];
  if (variable.kind !== "classes") {
    const { colors, ticks } = currentColoring(data);
    const ramp = context.createLinearGradient(0, top + PNG.bar, 0, top);
    colors.forEach((color, index) => ramp.addColorStop(index / (colors.length - 1), color));
    Object.assign(context, { fillStyle: ramp }).fillRect(left, top, 10, PNG.bar);
    setFont(context);
    ticks.forEach((tick, index) => write(tick, left + 17, top + PNG.bar * (1 - index / 2)));
    y += PNG.bar + PNG.line + PNG.gap;
  }
  for (const { name, color } of legendOf(data)) {
    setFont(context, false, color);
    const lines = wrap(context, name, PNG.widestName);
    if (y + lines.length * PNG.line > height) [x, y] = [right, top];
    context.beginPath();
    context.arc(x + 5, y, 5, 0, 2 * Math.PI);
    context.fill();
    setFont(context);
    lines.forEach((line, index) => write(line, x + 17, y + index * PNG.line));
    y += lines.length * PNG.line + PNG.gap;
  }
  return right;
}

/** The width of a view without its empty sides. @param {View} view */
function usedWidth({ camera, outline, labels, data }) {
  let reach = 130;
  const include = (/** @type {number} */ left) => (reach = Math.max(reach, Math.abs(left - camera.width / 2)));
  labels.forEach(({ box }) => [box.x - box.halfWidth, box.x + box.halfWidth].forEach(include));
  camera.forEachOnScreen((_, left) => include(left));
  if (outline.selection === state.selection) outline.corners.forEach((corner) => include(camera.fromPlane(corner)[0]));
  // A 3-D view has its axes in a corner, and a reference reaches past the samples.
  return camera.solid || data.reference ? camera.width : Math.min(camera.width, Math.ceil(2 * (reach + PNG.margin)));
}

/** Saves the maps as they are on the screen, with their legend. @param {View[]} views */
export function savePicture(views) {
  const { data } = views[0];
  const perRow = Number(byId("maps").style.getPropertyValue("--per-row"));
  views.forEach((view) => view.placeNames());
  // Panels are parts of one map, whose title and scores stand under them.
  const scores = captionOf({ ...views[0].layout, far: 0 });
  const footer = views[0].part ? [views[0].layout.title, scores].filter(Boolean).join(" · ") : "";
  const cellWidth = Math.max(...views.map(usedWidth));
  const cellHeight = Math.max(...views.map(({ camera }) => camera.height)) + PNG.caption;
  const height = Math.max(300, cellHeight * Math.ceil(views.length / perRow)) + (footer ? PNG.line + PNG.margin : 0);
  const canvas = document.createElement("canvas");
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const left = cellWidth * perRow + PNG.margin;
  // The first drawing only measures: sizing the canvas clears it.
  const width = drawLegend(context, data, left, height);
  // Phones refuse a canvas of more than 16 million pixels.
  const density = Math.min(PNG.density, Math.sqrt(16e6 / (width * height)));
  Object.assign(canvas, { width: width * density, height: height * density });
  context.scale(density, density);
  Object.assign(context, { fillStyle: state.theme.ground, textBaseline: "middle" }).fillRect(0, 0, width, height);

  views.forEach((view, index) => {
    const [x, y] = [(index % perRow) * cellWidth, Math.floor(index / perRow) * cellHeight];
    context.save();
    context.beginPath();
    context.rect(x, y, cellWidth, cellHeight);
    context.clip();
    setFont(context, true);
    context.fillText(view.title.textContent ?? "", x + PNG.margin, y + 18, cellWidth - PNG.margin);
    setFont(context, false, state.theme.muted);
    const caption = view.part ? (view.caption.textContent ?? "") : captionOf({ ...view.layout, far: 0 });
    context.fillText(caption, x + PNG.margin, y + 35, cellWidth - PNG.margin);
    view.paint(context, [x + (cellWidth - view.camera.width) / 2, y + PNG.caption]);
    context.restore();
  });
  setFont(context, false, state.theme.muted);
  if (footer) context.fillText(footer, PNG.margin, height - PNG.margin, left - PNG.margin);
  drawLegend(context, data, left, height);
  canvas.toBlob((picture) => picture && download(picture, "map.png"));
}
