// Which names a map has at each zoom, and in which type.

import { listRegions } from "./regions.js";
import { state } from "./state.js";

/** Each time the map grows by this factor, a level of smaller regions is named. */
const ZOOM_PER_LEVEL = 2.2;
const MOST_LEVELS = 4;
/** Below this zoom, a level of larger regions is named. */
const ZOOMED_OUT = 0.6;

/** How many levels of regions, from the first, have been reached at `zoom`. @param {number} zoom */
export function levelsAt(zoom) {
  if (zoom < ZOOMED_OUT) return 0;
  return Math.min(MOST_LEVELS, 1 + Math.max(0, Math.floor(Math.log(zoom) / Math.log(ZOOM_PER_LEVEL))));
}

/** @type {WeakMap<Classes, Region[]>} */
const known = new WeakMap();

/** The classes of `variable`, whose samples are the points from `offset` on. @param {Classes | null} variable */
export function regionsOf(variable, offset = 0) {
  if (!variable) return [];
  const list = () =>
    listRegions({ codes: variable.codes, count: variable.classes.length }).map((region) => ({
      ...region,
      name: variable.short[region.code],
      members: region.members.map((member) => member + offset),
      isCompact: true,
    }));
  return /** @type {Region[]} */ (known.get(variable) ?? known.set(variable, list()).get(variable));
}

/**
 * The regions to name, the most important first: the reader's own, then the classes and their parts as deep as the
 * zoom, and the classes of a reference. A level that is coarser than the classes gives way to them.
 * @param {Dataset} data @param {number} zoom @param {number} size That of the type.
 */
export function layersAt({ count }, zoom, size) {
  if (state.naming === "none") return [];
  const { ink, accent, muted, font } = state.theme;
  const deepest = Math.max(0, state.firstLevel + levelsAt(zoom) - 1);
  const levels = state.regions.slice(Math.min(deepest, state.ownLevel), deepest + 1);
  return [
    { regions: regionsOf(state.given), font: `700 ${size + 1}px ${font}`, color: accent },
    ...levels.map((regions, level) => ({ regions, font: `${level ? "italic" : 600} ${size}px ${font}`, color: ink })),
    { regions: regionsOf(state.beneath, count), font: `${size}px ${font}`, color: muted },
  ];
}
