// The features that set a selection apart. This follows `nembed::explain`, and a test holds the two together.

import { pause } from "./dom.js";

/**
 * @typedef {{ feature: Feature, score: number, inside: number, outside: number, shareInside: number,
 *   shareOutside: number, weight: number }} Marker
 */

/**
 * Groups of samples. Each is compared with the rest of its whole, which is itself a group of samples.
 * A sample whose code is past the last group is in none.
 * @typedef {{ codes: Uint32Array | Uint8Array, count: number, wholeCodes?: Uint32Array | Uint8Array,
 *   wholes?: number[], signal?: AbortSignal }} Groups
 */

/** Sums over the samples of each group: how many values there are, their sum and squares, and how many are above 0. */
class Sums {
  /** @param {number} groups @param {Uint32Array | Uint8Array} [codes] Without codes, all are in the first group. */
  constructor(groups, codes) {
    this.codes = codes;
    this.counts = new Float64Array(groups);
    this.values = new Float64Array(groups);
    this.squares = new Float64Array(groups);
    this.above = new Float64Array(groups);
  }

  /** @param {ArrayLike<number> | null} samples All, if it is `null`. @param {ArrayLike<number>} terms */
  of(samples, terms) {
    const { codes, counts, values, squares, above } = this;
    [counts, values, squares, above].forEach((array) => array.fill(0));
    for (let entry = 0; entry < terms.length; entry++) {
      const group = codes ? codes[samples ? samples[entry] : entry] : 0;
      if (group >= counts.length) continue;
      const term = terms[entry];
      counts[group]++;
      values[group] += term;
      squares[group] += term * term;
      if (term > 0) above[group]++;
    }
    return this;
  }
}

/** The share of `size` samples that carry a `sum`. @param {number} sum @param {number} squares @param {number} size */
function support(sum, squares, size) {
  if (size === 1) return Number(squares > 0);
  const others = squares > 0 ? (sum * sum) / squares - 1 : 0;
  return others > 1e-9 ? others / (size - 1) : 0;
}

/**
 * Calls `visit` for every feature in every group, but for the words that do not mark it. `evidence` is the difference
 * in standard errors.
 * @param {Source} source @param {Groups} groups
 * @param {(group: number, marker: Marker, evidence: number) => void} visit
 */
export async function compareGroups(source, { codes, count, wholeCodes, wholes, signal }, visit) {
  const { features, contrast, exposures, commonplace } = source;
  const [areWords, areMeasured] = [contrast === "word_ratio", contrast === "standardized_difference"];
  const [own, all] = [new Sums(count, codes), new Sums(1 + Math.max(0, ...(wholes ?? [])), wholeCodes)];
  const ones = new Float32Array(codes.length).fill(1);
  const [sizes, wholeSizes] = [own, all].map((sums) => sums.of(null, ones).values.slice());
  const [totals, wholeTotals] = [own, all].map((sums) => sums.of(null, exposures ?? ones).values.slice());
  let lastPause = performance.now();
  for (const feature of features) {
    const { samples, values } = await feature.load();
    if (signal?.aborted) return;
    const terms = areWords ? ones.subarray(0, values.length) : values;
    [own, all].forEach((sums) => sums.of(samples, terms));
    const means = areMeasured ? all.values.map((sum, whole) => sum / wholeSizes[whole]) : null;
    if (means) countAboveMeans(samples, values, means, [own, sizes, wholes ?? []], [all, wholeSizes, null]);
    for (let group = 0; group < count; group++) {
      const whole = wholes?.[group] ?? 0;
      const [size, rest] = [sizes[group], wholeSizes[whole] - sizes[group]];
      if (size === 0 || rest === 0 || (areWords && own.counts[group] === 0)) continue;
      // What turns a sum into a level, inside the group and outside it.
      const depth = wholeTotals[whole] / wholeSizes[whole];
      const [near, far] = [totals[group], wholeTotals[whole] - totals[group]].map((sum) => (sum > 0 ? depth / sum : 0));
      const sum = own.values[group];
      const [inside, outside] = [sum * near, (all.values[whole] - sum) * far];
      const deviation = exposures ? 1 : deviationOf(all, whole, wholeSizes[whole]);
      const difference = deviation > 0 ? (inside - outside) / deviation : 0;
      const pseudoCount = 1 / size + (areWords ? 0 : 0.1);
      const score = exposures ? Math.log2((inside + pseudoCount) / (outside + pseudoCount)) : difference;
      const base = areMeasured ? outside : 0;
      const excess = sum - size * base;
      const supported = Math.min(1, 2 * support(excess, own.squares[group] - base * (sum + excess), size));
      const telling = contrast === "rate_ratio" ? Math.min(1, score / 2) : 1;
      const shareOutside = (all.above[whole] - own.above[group]) / rest;
      const weight =
        (!areMeasured && score < 0 ? 1 : supported * telling) * Math.max(0, 1 - shareOutside / commonplace);
      if (areWords && !(weight * score > 0)) continue;
      const levels = { inside: inside + feature.offset, outside: outside + feature.offset };
      const marker = { feature, score, ...levels, shareInside: own.above[group] / size, shareOutside, weight };
      visit(group, marker, difference / Math.sqrt((near + far) * (exposures ? Math.max(inside, outside) : 1)) || 0);
    }
    if (performance.now() - lastPause > 50) lastPause = await pause().then(() => performance.now());
  }
}

/**
 * Makes `above` count the samples whose measurement, which may be an unlisted zero, is above the mean of their whole.
 * @param {Uint32Array} samples @param {Float32Array} values @param {Float64Array} means
 * @param {[sums: Sums, sizes: Float64Array, wholes: number[] | null][]} sides The groups, and the wholes themselves.
 */
function countAboveMeans(samples, values, means, ...sides) {
  for (const [{ codes, counts, above }, sizes, wholes] of sides) {
    const centers = sizes.map((_, group) => means[wholes ? (wholes[group] ?? 0) : group]);
    centers.forEach((center, group) => (above[group] = center < 0 ? sizes[group] - counts[group] : 0));
    for (let entry = 0; entry < values.length; entry++) {
      const group = codes ? codes[samples[entry]] : 0;
      if (group < above.length && values[entry] > centers[group]) above[group]++;
    }
  }
}

/** The standard deviation in a whole of `size` samples. @param {Sums} sums @param {number} whole @param {number} size */
function deviationOf({ values, squares }, whole, size) {
  const mean = values[whole] / size;
  const variance = squares[whole] / size - mean * mean;
  return variance > mean * mean * size * Number.EPSILON ? Math.sqrt(variance) : 0;
}

/** How much a score tells: counts tell by being high, and measurements by either sign. @param {Source} source */
export function sizeIn({ contrast }) {
  return (/** @type {Marker} */ { score }) => (contrast === "standardized_difference" ? Math.abs(score) : score);
}

/** The order of markers, the most telling first. @param {Source} source @returns {(a: Marker, b: Marker) => number} */
export function orderIn(source) {
  const size = sizeIn(source);
  return (a, b) => b.weight * size(b) - a.weight * size(a) || size(b) - size(a) || a.feature.column - b.feature.column;
}

/**
 * Every feature, most telling first, for the samples of side 0 against those of side 1.
 * @param {Source} source @param {Uint8Array} sides @param {AbortSignal} signal Stops a ranking that is out of date.
 */
export async function rankFeatures(source, sides, signal) {
  const groups = { codes: sides, count: 1, wholeCodes: sides.map((side) => side >> 1), signal };
  /** @type {Marker[]} */
  const markers = [];
  await compareGroups(source, groups, (_, marker) => markers.push(marker));
  return markers.sort(orderIn(source));
}
