// The names that the reader gives to samples. Each change makes a new variable, so that it can be undone.

import { state } from "./state.js";

/** Samples by name. Those under `null` have none. @typedef {Map<string | null, Iterable<number>>} NamedGroups */

/** @param {string[]} classes @param {Uint32Array} codes @returns {Classes} */
export function asGiven(classes, codes) {
  return { kind: "classes", name: "your names", classes, short: classes, codes };
}

/** The samples of each class that has any. @param {Classes | null} variable */
export function groupsOf(variable) {
  /** @type {[string, number[]][]} */
  const groups = variable?.classes.map((name) => [name, []]) ?? [];
  variable?.codes.forEach((code, sample) => code !== variable.unassigned && groups[code]?.[1].push(sample));
  return new Map(groups.filter(([, samples]) => samples.length > 0));
}

/** The reader's names, with those of `groups` in place of any earlier ones. @param {Dataset} data @param {NamedGroups} groups */
export function withNames({ count }, groups) {
  const before = state.given?.classes ?? [];
  const places = new Map([...new Set([null, ...before, ...groups.keys()])].map((name, place) => [name, place]));
  const named = state.given?.codes.map((code) => (code < before.length ? code + 1 : 0)) ?? new Uint32Array(count);
  for (const [name, samples] of groups) {
    const place = places.get(name) ?? 0;
    for (const sample of samples) named[sample] = place;
  }
  const isUsed = new Uint8Array(places.size);
  for (const place of named) isUsed[place] = 1;
  const classes = [...places.keys()].flatMap((name, place) => (name !== null && isUsed[place] ? name : []));
  const codeOf = new Map(classes.map((name, code) => [places.get(name), code]));
  const codes = named.map((place) => codeOf.get(place) ?? classes.length);
  return classes.length > 0 ? asGiven(classes, codes) : null;
}

/**
 * The reader's names, with `name` in place of `old`. A name that is in use joins the two groups.
 * @param {Dataset} data @param {Classes} given @param {string} old @param {string | null} name
 */
export function renamed(data, given, old, name) {
  if (name === null || given.classes.includes(name))
    return withNames(data, new Map([[name, groupsOf(given).get(old) ?? []]]));
  const classes = given.classes.map((own) => (own === old ? name : own));
  return asGiven(classes, given.codes);
}
