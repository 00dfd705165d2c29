// What is drawn over a map's points: the lasso, the names, and the samples that the reader points at.

import { colorOf } from "./coloring.js";
import { drawNames } from "./names.js";
import { state } from "./state.js";

/** @typedef {import("./view.js").MapView} View @typedef {import("./pen.js").Pen} Pen */

/** The keyboard's ring, as a share of the view's shorter side. */
export const RING = 0.15;
/** More paths than this get no mark at their ends. */
const MOST_HEADS = 300;

/** @param {Pen} pen @param {View} view */
function drawAxes(pen, { camera }) {
  const [right, up] = camera.basis();
  const [x, y] = [36, camera.height - 34];
  /** @param {number} axis @param {number} length @returns {Point} */
  const along = (axis, length) => [x + length * right[axis], y - length * up[axis]];
  ["x", "y", "z"].forEach((name, axis) => {
    pen.line([along(axis, 0), along(axis, 19)], state.theme.muted);
    pen.text(name, along(axis, 27));
  });
}

/** @param {Pen} pen @param {View} view @param {boolean} live Whether to draw what follows the pointer and the keyboard. */
export function drawMarks(pen, view, live) {
  const { camera, outline, stroke, neighborhood, heads } = view;
  const kept = outline.selection === state.selection ? outline.corners : [];
  const corners = stroke.length > 0 ? stroke : kept.map((corner) => camera.fromPlane(corner));
  if (corners.length > 0) pen.line([...corners, corners[0]], state.theme.ink, [5, 4]);
  // In a small view the axes would cover points.
  if (camera.solid && camera.width > 300) drawAxes(pen, view);
  drawNames(pen, view);
  const size = Math.max(2.5, view.radius() + 0.7);
  /** @param {number} sample @param {number} radius */
  const mark = (sample, radius) => pen.circle(camera.project(sample), radius, colorOf(view.data, sample, view.index));
  if (heads.length <= MOST_HEADS) heads.forEach((sample) => mark(sample, size + 1));
  if (neighborhood) {
    const { truth, impostors } = neighborhood;
    truth.forEach((other) => pen.line([camera.project(state.focus), camera.project(other)], state.theme.ink));
    impostors.forEach((other) => pen.cross(camera.project(other), size - 0.5));
    truth.forEach((other) => mark(other, size));
    mark(state.focus, size + 2.5);
  }
  if (live && state.hover >= 0 && view.has(state.hover)) mark(state.hover, size + 1.5);
  if (live && view.aiming) {
    pen.cross([camera.width / 2, camera.height / 2], 5);
    pen.circle([camera.width / 2, camera.height / 2], RING * Math.min(camera.width, camera.height), "transparent");
  }
}
