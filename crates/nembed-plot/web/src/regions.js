// The map's regions and their names: classes or clusters, then ever smaller parts of them.

import { hasColor } from "./coloring.js";
import { byId, fill } from "./dom.js";
import { scatterHash } from "./geometry.js";
import { compareGroups, orderIn, sizeIn } from "./rank.js";
import { sourceNames, sourceOf } from "./sources.js";
import { state, update, watch } from "./state.js";

/** @typedef {import("./rank.js").Groups & { codes: Uint32Array }} Groups */

const NOWHERE = 2 ** 32 - 1;
/** The most regions of one level that are named, and that are split into the next. */
const MOST_NAMED = 1000;
const MOST_SPLIT = 100;
/** A region is split into up to this many parts, of at least this many samples on average. */
const PARTS = { first: 12, later: 4, leastSize: 25 };
/** How many of a region's samples stand for it. */
const MEMBERS = 120;
/** A feature names a region if its score and its evidence reach these. Less is found in any region by chance. */
const NAMING = { score: 0.5, evidence: 3.5, features: 3 };

/** The groups that have samples, the largest first. @param {Groups} groups @returns {Region[]} */
export function listRegions({ codes, count }) {
  /** @type {Region[]} */
  const regions = Array.from({ length: count }, (_, code) => ({
    code,
    size: 0,
    members: [],
    name: "",
    description: "",
  }));
  codes.forEach((code, sample) => {
    if (code >= count) return;
    // Reservoir sampling.
    const seen = regions[code].size++;
    const slot = seen < MEMBERS ? seen : Math.floor(scatterHash(sample) * (seen + 1));
    if (slot < MEMBERS) regions[code].members[slot] = sample;
  });
  return regions
    .filter(({ size }) => size > 0)
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_NAMED);
}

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
function split({ layouts }, { codes }, regions, most) {
  /** @type {number[]} */
  const wholes = [];
  /** @type {Map<number, (sample: number) => number>} */
  const finders = new Map();
  for (const { code, size, members } of regions.slice(0, MOST_SPLIT)) {
    const [first, parts] = [wholes.length, Math.min(most, Math.floor(size / PARTS.leastSize))];
    if (parts < 2) continue;
    const partOf = kMeans(layouts[0].axes, members, parts);
    finders.set(code, (sample) => first + partOf(sample));
    wholes.push(...Array(parts).fill(code));
  }
  const partCodes = codes.map((code, sample) => finders.get(code)?.(sample) ?? NOWHERE);
  return { codes: partCodes, count: wholes.length, wholeCodes: codes, wholes };
}

/** Gives each region the features that set it apart. @param {Source} source @param {Groups} groups @param {Region[]} regions */
async function describe(source, groups, regions) {
  const [size, order] = [sizeIn(source), orderIn(source)];
  // A class of texts has the name that the table of clusters gives it.
  const needsEvidence = source.contrast !== "word_ratio" || groups.wholes !== undefined;
  /** @type {import("./rank.js").Marker[][]} */
  const best = Array.from({ length: groups.count }, () => []);
  await compareGroups(source, groups, (group, marker, evidence) => {
    if (needsEvidence && (marker.weight === 0 || size(marker) < NAMING.score || Math.abs(evidence) < NAMING.evidence))
      return;
    best[group] = [...best[group], marker].sort(order).slice(0, NAMING.features);
  });
  const arrow = (/** @type {number} */ score) =>
    source.contrast !== "standardized_difference" ? "" : score > 0 ? "↑" : "↓";
  for (const region of regions) {
    region.description = best[region.code].map(({ feature, score }) => feature.name + arrow(score)).join(", ");
  }
}

/** Each level of regions in turn. @param {Dataset} data @param {Classes | null} classes @param {State["naming"]} naming */
async function* levelsOf(data, classes, naming) {
  const source = naming === "features" || naming === "words" ? naming : null;
  /** @type {Groups} */
  let groups = { codes: classes?.codes ?? new Uint32Array(data.count), count: classes?.classes.length ?? 1 };
  let regions = listRegions(groups);
  if (classes) {
    regions = regions.filter(({ code }) => hasColor(classes, code));
    regions.forEach((region) => (region.name = classes.short[region.code]));
    if (source && classes.numbered && groups.count <= MOST_NAMED)
      await describe(await sourceOf(data, source), groups, regions);
    yield regions;
  }
  for (let parts = classes ? PARTS.later : PARTS.first; source; parts = PARTS.later) {
    groups = split(data, groups, regions, parts);
    if (groups.count === 0) return;
    regions = listRegions(groups);
    await describe(await sourceOf(data, source), groups, regions);
    yield regions;
  }
}

/** Offers the ways of naming, and keeps `state.regions` as deep as the reader has zoomed. @param {Dataset} data */
export function nameRegions(data) {
  const menu = /** @type {HTMLSelectElement} */ (byId("naming"));
  const sources = sourceNames(data);
  const options = sources.map((name) => new Option(`${state.classes ? "classes and " : ""}top ${name}`, name));
  fill(
    menu,
    ...options,
    new Option(state.classes ? "classes only" : "yours only", "classes"),
    new Option("none", "none"),
  );
  // "feature 12" names nothing.
  menu.value = sources.find((name) => name === "words" || data.manifest.features?.named) ?? "classes";
  const choose = () => update({ naming: /** @type {State["naming"]} */ (menu.value) });
  menu.addEventListener("change", choose);
  choose();

  let job = { levels: levelsOf(data, null, "none"), asked: 0 };
  const deepen = async () => {
    const own = job;
    while (own.asked < state.levels) {
      own.asked++;
      menu.ariaBusy = "true";
      const { value } = await own.levels.next();
      if (own !== job) return;
      if (value) update({ regions: [...state.regions, value] });
      menu.ariaBusy = "false";
    }
  };
  watch(["classes", "naming"], () => {
    job = { levels: levelsOf(data, state.classes, state.naming), asked: 0 };
    update({ regions: [] });
    deepen();
  });
  watch(["levels"], deepen);
}
