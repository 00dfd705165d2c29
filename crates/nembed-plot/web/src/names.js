// Writes the regions' names on a map: where their members lie, and without hiding a group.

import { Cover } from "./cover.js";
import { layersAt, regionsOf } from "./layers.js";
import { wrap } from "./pen.js";
import { placesOf } from "./places.js";
import { state } from "./state.js";

/** @typedef {import("./view.js").MapView} View @typedef {import("./cover.js").Box} Box */
/**
 * A name keeps its `offset` from a sample while the map moves. One that stands beside its region has a line to it.
 * @typedef {{ text: string, lines: string[], font: string, color: string, leading: number, sample: number,
 *   offset: Point, box: Box, hasLine: boolean }} Label
 */

/** The room of a name, and the space kept around it, in pixels. */
const LABEL = { width: 150, gap: 5 };
/** How many places on its region a name tries, and the distances at which it then tries each direction beside it. */
const TRIES = { on: 8, distances: [7, 14, 24, 38, 56], directions: 12 };
/** What is as bad as a pixel of distance: the squared share of a hidden group, and a name that lies wholly on samples. */
const COST = { harm: 300, crowding: 40 };
/** About this many samples stand for the map, and this many names are tried on it. */
const MOST_COVERED = 15_000;
const MOST_TRIED = 200;

/** @param {View} view @param {(sample: number) => Point | null} locate */
function coverOf({ data, camera }, locate) {
  const variable = state.variable?.kind === "classes" ? state.variable : state.classes;
  const stride = Math.ceil(data.count / MOST_COVERED);
  const samples = Array.from({ length: Math.ceil(data.count / stride) }, (_, index) => index * stride);
  // A stride would miss the small classes of a large map.
  const members = stride > 1 ? regionsOf(variable).flatMap((region) => region.members.slice(0, 20)) : [];
  /** @type {[...Point, number][]} */
  const located = [];
  for (const sample of samples.concat(members)) {
    const spot = locate(sample);
    if (spot) located.push([spot[0], spot[1], variable?.codes[sample] ?? 0]);
  }
  return new Cover(camera.width, located);
}

/** Offsets from a sample at which a box of this size stands beside it. @param {number} halfWidth @param {number} halfHeight */
function* offsetsBeside(halfWidth, halfHeight) {
  for (const distance of TRIES.distances) {
    for (let step = 0; step < TRIES.directions; step++) {
      const angle = (2 * Math.PI * step) / TRIES.directions;
      yield { distance, x: Math.sin(angle) * (distance + halfWidth), y: -Math.cos(angle) * (distance + halfHeight) };
    }
  }
}

/** @param {Box} a @param {Box} b */
function areApart(a, b) {
  return (
    Math.abs(a.x - b.x) > a.halfWidth + b.halfWidth + 2 * LABEL.gap ||
    Math.abs(a.y - b.y) > a.halfHeight + b.halfHeight + LABEL.gap
  );
}

/**
 * The first of `spots` that has room for a name of this size, or else the best place beside the first.
 * @param {View} view @param {Cover} cover @param {Label[]} written @param {Point[]} spots @param {Point} size Half of it.
 */
function findRoom({ camera }, cover, written, spots, [halfWidth, halfHeight]) {
  /** @param {number} spot @param {{ x: number, y: number, distance: number }} offset */
  const attempt = (spot, { x, y, distance }) => {
    const box = { x: spots[spot][0] + x, y: spots[spot][1] + y, halfWidth, halfHeight };
    const isInside = Math.min(box.x, camera.width - box.x) > halfWidth + 2;
    const isFree = isInside && Math.min(box.y, camera.height - box.y) > halfHeight + 2;
    const under = isFree && written.every((other) => areApart(box, other.box)) && cover.under(box);
    if (!under) return null;
    const cost = distance + COST.harm * under.harm + COST.crowding * under.crowding;
    return { spot, box, cost, hide: under.hide, hasLine: distance > 0 };
  };
  let best = null;
  for (let spot = 0; spot < Math.min(spots.length, TRIES.on); spot++) {
    best = attempt(spot, { x: 0, y: 0, distance: 0 });
    if (best) return best;
  }
  for (const offset of offsetsBeside(halfWidth, halfHeight)) {
    if (best && offset.distance >= best.cost) break;
    const own = attempt(0, offset);
    if (own && own.cost < (best?.cost ?? Infinity)) best = own;
  }
  return best;
}

/** As many names as there is room for. @param {CanvasRenderingContext2D} context @param {View} view */
export function layOutNames(context, view) {
  const { camera, data } = view;
  const size = Math.min(camera.width, camera.height) < 320 ? 10 : 12;
  const layers = layersAt(data, camera.zoom, size).filter(({ regions }) => regions.length > 0);
  /** @type {Label[]} */
  const written = [];
  if (layers.length === 0) return written;
  const matrix = camera.matrix();
  const locate = (/** @type {number} */ sample) => {
    const spot = sample >= data.count || view.has(sample) ? camera.project(sample, matrix) : null;
    return spot && spot[0] > 0 && spot[0] < camera.width && spot[1] > 0 && spot[1] < camera.height ? spot : null;
  };
  const cover = coverOf(view, locate);
  // Names may cover a fifth of the view, so that the map stays readable under them.
  let [room, tried] = [(camera.width * camera.height) / 5, 0];
  for (const { regions, font, color } of layers) {
    context.font = font;
    for (const region of regions) {
      const text = [region.name, region.description].filter(Boolean).join(": ");
      // A part that is named like its whole says nothing new.
      const isNew = written.every((other) => other.text !== text && !other.text.endsWith(`: ${text}`));
      if (!text || !isNew || tried > MOST_TRIED || !region.members.some(locate)) continue;
      const samples = placesOf(camera, region).filter(locate);
      if (samples.length === 0) continue;
      tried++;
      const [lines, leading] = [wrap(context, text, LABEL.width), size + 2];
      const [width, height] = [
        Math.max(...lines.map((line) => context.measureText(line).width)),
        lines.length * leading,
      ];
      const area = (width + 2 * LABEL.gap) * (height + LABEL.gap);
      const spots = samples.map((sample) => camera.project(sample, matrix));
      const found = area <= room / 2 && findRoom(view, cover, written, spots, [width / 2, height / 2]);
      if (!found) continue;
      const { spot, box, hasLine } = found;
      /** @type {Point} */
      const offset = [box.x - spots[spot][0], box.y - spots[spot][1]];
      written.push({ text, lines, font, color, leading, sample: samples[spot], offset, box, hasLine });
      found.hide();
      room -= area;
    }
  }
  return written;
}

/** @param {import("./pen.js").Pen} pen @param {View} view */
export function drawNames({ context }, { camera, labels }) {
  const matrix = camera.matrix();
  Object.assign(context, { textAlign: "center", textBaseline: "middle" }).setLineDash([]);
  for (const { lines, font, color, leading, sample, offset, box, hasLine } of labels) {
    const [x, y] = camera.project(sample, matrix);
    if (hasLine) {
      const toEdge = (/** @type {number} */ along, /** @type {number} */ half) =>
        Math.sign(along) * Math.max(0, Math.abs(along) - half - 1);
      context.moveTo(x, y);
      context.lineTo(x + toEdge(offset[0], box.halfWidth), y + toEdge(offset[1], box.halfHeight));
      Object.assign(context, { strokeStyle: state.theme.muted, lineWidth: 0.75 }).stroke();
      context.beginPath();
    }
    Object.assign(context, { font, fillStyle: color, strokeStyle: `${state.theme.ground}ee`, lineWidth: 4.5 });
    lines.forEach((line, index) => {
      const top = y + offset[1] + (index - (lines.length - 1) / 2) * leading;
      context.strokeText(line, x + offset[0], top);
      context.fillText(line, x + offset[0], top);
    });
  }
}
