// Cuts regions of the map into compact parts, where no clusters say what their parts are.

/** @typedef {import("./rank.js").Groups & { codes: Uint32Array }} Groups */

const NOWHERE = 2 ** 32 - 1;
/** The most regions of one level that are split into the next. */
const MOST_SPLIT = 100;
/** Parts have at least this many samples on average. */
const LEAST_SIZE = 25;

/**
 * The k-means of `members` in the map, as a function from a sample to its part.
 * @param {Float32Array[]} axes @param {number[]} members @param {number} parts
 */
function kMeans(axes, members, parts) {
  /** @param {number} sample @param {number[]} center */
  const gap = (sample, center) => {
    let sum = 0;
    for (let axis = 0; axis < axes.length; axis++) sum += (axes[axis][sample] - center[axis]) ** 2;
    return sum;
  };
  const centers = [axes.map((axis) => axis[members[0]])];
  const nearest = (/** @type {number} */ sample) => {
    let best = 0;
    for (let part = 0, least = Infinity; part < centers.length; part++) {
      const own = gap(sample, centers[part]);
      if (own >= least) continue;
      best = part;
      least = own;
    }
    return best;
  };
  while (centers.length < parts) {
    const remote = members.map((sample) => [gap(sample, centers[nearest(sample)]), sample]).sort((a, b) => b[0] - a[0]);
    // The very farthest sample is often a stray one.
    centers.push(axes.map((axis) => axis[remote[remote.length >> 5][1]]));
  }
  for (let round = 0; round < 10; round++) {
    const homes = members.map(nearest);
    centers.forEach((_, part) => {
      const own = members.filter((_, index) => homes[index] === part);
      if (own.length > 0) centers[part] = axes.map((axis) => own.reduce((sum, i) => sum + axis[i], 0) / own.length);
    });
  }
  return nearest;
}

/** Compact parts of each region. @param {Dataset} data @param {Groups} groups @param {Region[]} regions @param {number} most @returns {Groups} */
export function split({ layouts }, { codes }, regions, most) {
  /** @type {number[]} */
  const wholes = [];
  /** @type {Map<number, (sample: number) => number>} */
  const finders = new Map();
  for (const { code, size, members } of regions.slice(0, MOST_SPLIT)) {
    const [first, parts] = [wholes.length, Math.min(most, Math.floor(size / LEAST_SIZE))];
    if (parts < 2) continue;
    const partOf = kMeans(layouts[0].axes, members, parts);
    finders.set(code, (sample) => first + partOf(sample));
    wholes.push(...Array(parts).fill(code));
  }
  const partCodes = codes.map((code, sample) => finders.get(code)?.(sample) ?? NOWHERE);
  return { codes: partCodes, count: wholes.length, wholeCodes: codes, wholes };
}
