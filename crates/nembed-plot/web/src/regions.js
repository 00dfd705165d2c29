// The map's regions and their names: classes or clusters, their finer levels, and then ever smaller parts.

import { hasColor } from "./coloring.js";
import { byId, fill } from "./dom.js";
import { scatterHash } from "./geometry.js";
import { split } from "./parts.js";
import { compareGroups, orderIn, sizeIn } from "./rank.js";
import { sourceNames, sourceOf } from "./sources.js";
import { state, update, watch } from "./state.js";

/** @typedef {import("./parts.js").Groups} Groups */

/** The most regions of one level that are named. */
const MOST_NAMED = 1000;
/** A whole map has room for about this many names. Where there are more clusters, it starts with a coarser level. */
const MOST_AT_FIRST = 24;
/** A region is split into up to this many parts. */
const PARTS = { first: 12, later: 4 };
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
    isCompact: false,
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

/** Gives each region the features that set it apart. @param {Source} source @param {Groups} groups @param {Region[]} regions */
async function describe(source, groups, regions) {
  const [size, order] = [sizeIn(source), orderIn(source)];
  // A class is named as the engine names it. A part is only a place, which chance may set apart.
  const needsEvidence = groups.wholes !== undefined;
  /** @type {import("./rank.js").Marker[][]} */
  const best = Array.from({ length: groups.count }, () => []);
  await compareGroups(source, groups, (group, marker, evidence) => {
    if (marker.weight * size(marker) <= 0) return;
    if (needsEvidence && (size(marker) < NAMING.score || Math.abs(evidence) < NAMING.evidence)) return;
    best[group] = [...best[group], marker].sort(order).slice(0, NAMING.features);
  });
  const arrow = (/** @type {number} */ score) =>
    source.contrast !== "standardized_difference" ? "" : score > 0 ? "↑" : "↓";
  for (const region of regions) {
    region.description = best[region.code].map(({ feature, score }) => feature.name + arrow(score)).join(", ");
  }
}

/**
 * The classes of `variable` as regions. Those that only have a number are described, by the engine where it has done so.
 * @param {Dataset} data @param {Classes} variable @param {SourceName | null} source @param {boolean} isOwn Whether it is `state.classes`.
 */
async function classRegions(data, variable, source, isOwn) {
  const { codes, classes, short, numbered, descriptions } = variable;
  const groups = { codes, count: classes.length };
  const regions = listRegions(groups).filter(({ code }) => hasColor(variable, code));
  const known = source && descriptions?.[source];
  if (source && !known && numbered && groups.count <= MOST_NAMED)
    await describe(await sourceOf(data, source), groups, regions);
  for (const region of regions) {
    const isNumber = /^\d+$/.test(classes[region.code]);
    // The number of another level's cluster would be taken for one in the legend.
    region.name = isOwn || !isNumber ? short[region.code] : "";
    if (known && isNumber) region.description = known[region.code];
    region.isCompact = Boolean(descriptions) || data.reference !== null;
  }
  return { groups, regions };
}

/** Each level of regions in turn. @param {Dataset} data @param {Classes[]} columns @param {SourceName | null} source */
async function* levelsOf(data, columns, source) {
  /** @type {Groups} */
  let groups = { codes: new Uint32Array(data.count), count: 1 };
  let regions = columns.length > 0 ? [] : listRegions(groups);
  for (const variable of columns) {
    ({ groups, regions } = await classRegions(data, variable, source, variable === state.classes));
    yield regions;
  }
  for (let parts = columns.length > 0 ? PARTS.later : PARTS.first; source; parts = PARTS.later) {
    groups = split(data, groups, regions, parts);
    if (groups.count === 0) return;
    regions = listRegions(groups);
    await describe(await sourceOf(data, source), groups, regions);
    yield regions;
  }
}

/** What the map calls the classes of `variable` besides their names, by code. @param {Classes} variable */
export function descriptionsOf(variable) {
  const regions = state.classes === variable ? state.regions[state.ownLevel] : [];
  return new Map(regions?.map(({ code, description }) => [code, description]));
}

/** The levels of which the classes are one, the coarsest first. @param {Dataset} data @param {SourceName | null} source */
function hierarchyOf({ hierarchies }, source) {
  const { classes } = state;
  const all = classes ? (hierarchies.find((levels) => levels.includes(classes)) ?? [classes]) : [];
  // A level says nothing if it is one cluster, or if its clusters have only numbers.
  const columns = all.filter((own) => own === classes || (own.classes.length > 1 && (source || !own.numbered)));
  const ownLevel = classes ? columns.indexOf(classes) : 0;
  const fitting = columns.findLastIndex((own, level) => level <= ownLevel && own.classes.length <= MOST_AT_FIRST);
  return { columns, ownLevel, firstLevel: Math.max(0, fitting) };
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

  let job = { levels: levelsOf(data, [], null), asked: 0 };
  const deepen = async () => {
    const own = job;
    while (own.asked < Math.max(state.ownLevel + 1, state.firstLevel + state.levels)) {
      own.asked++;
      menu.ariaBusy = "true";
      const { value } = await own.levels.next();
      if (own !== job) return;
      if (value) update({ regions: [...state.regions, value] });
      menu.ariaBusy = "false";
    }
  };
  watch(["classes", "naming"], () => {
    const source = state.naming === "features" || state.naming === "words" ? state.naming : null;
    const { columns, ownLevel, firstLevel } = hierarchyOf(data, source);
    job = { levels: levelsOf(data, columns, source), asked: 0 };
    update({ regions: [], ownLevel, firstLevel });
    deepen();
  });
  watch(["levels"], deepen);
}
