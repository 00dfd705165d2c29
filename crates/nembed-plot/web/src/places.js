// The samples at which a region's name may stand.

import { scatterHash } from "./geometry.js";

/** @typedef {import("./geometry.js").Camera} Camera */

/** How many of a region's members are tried. */
const TRIED = 60;

/**
 * Those of a region's members that lie among their fellows, the most crowded first. A class that lies all over the map,
 * as a well-mixed batch does, has none.
 * @param {Camera} camera @param {Region} region
 */
function findPlaces({ points, count }, { members, size, isCompact }) {
  /** @param {number} a @param {number} b */
  const distance = (a, b) =>
    Math.hypot(
      points[3 * a] - points[3 * b],
      points[3 * a + 1] - points[3 * b + 1],
      points[3 * a + 2] - points[3 * b + 2],
    );
  /** @param {number} from @param {number[]} samples */
  const distances = (from, samples) => Float64Array.from(samples, (to) => distance(from, to)).sort();
  const few = members.filter((_, index) => index % Math.ceil(members.length / TRIED) === 0);
  const tried = few.map((sample) => {
    const sorted = distances(sample, few);
    const [near, far] = [0.1, 0.3].map((share) => sorted[Math.min(few.length - 1, Math.ceil(share * few.length))]);
    return { sample, near, far };
  });
  // A stray member must go much farther than most to find a tenth of its fellows.
  const usual = Float64Array.from(tried, ({ near }) => near).sort()[tried.length >> 1];
  const core = tried.filter(({ near }) => near <= 2 * usual).sort((a, b) => a.far - b.far);
  const places = core.map(({ sample }) => sample);
  if (isCompact) return places;
  // The ball with half of a class holds half of its share of the map if it keeps together, and half the map if not.
  const radius = distances(places[0], members)[members.length >> 1];
  const everyone = Array.from({ length: 400 }, (_, index) => Math.floor(scatterHash(index) * count));
  const within = everyone.filter((sample) => distance(places[0], sample) < radius).length / everyone.length;
  return within > (1 + size / count) / 4 ? [] : places;
}

/** @type {WeakMap<Region, Map<Camera, number[]>>} */
const known = new WeakMap();

/** @param {Camera} camera @param {Region} region */
export function placesOf(camera, region) {
  const own = known.get(region) ?? new Map();
  if (!own.has(camera)) known.set(region, own.set(camera, findPlaces(camera, region)));
  return /** @type {number[]} */ (own.get(camera));
}
