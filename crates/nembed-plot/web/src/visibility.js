// Which samples are in view: the reader hides or isolates classes, and moves through time.

import { state, update, updateUndoably, watch } from "./state.js";

/** The reader's own names are a new variable after every change, and keep their filter. @param {Classes} variable */
function keyOf(variable) {
  return variable === state.given ? "given" : variable;
}

/** @param {Classes} variable */
export function filterOf(variable) {
  return state.filters.get(keyOf(variable));
}

/** @param {Classes} variable @param {number} code */
export function isClassShown(variable, code) {
  const filter = filterOf(variable);
  return !filter || filter.names.has(variable.classes[code]) === filter.isolates;
}

/** Adds a class to `filter`, or takes it out. @param {Classes} variable @param {number} code @param {Filter} filter */
function toggle(variable, code, filter) {
  const [names, filters] = [new Set(filter.names), new Map(state.filters)];
  if (!names.delete(variable.classes[code])) names.add(variable.classes[code]);
  if (names.size > 0) filters.set(keyOf(variable), { ...filter, names });
  else filters.delete(keyOf(variable));
  updateUndoably({ filters });
}

/** Hides one class, or shows it again. @param {Classes} variable @param {number} code */
export function toggleHidden(variable, code) {
  toggle(variable, code, filterOf(variable) ?? { names: new Set(), isolates: false });
}

/** Shows a class alone, or with the others that are isolated. @param {Classes} variable @param {number} code */
export function toggleIsolated(variable, code) {
  const filter = filterOf(variable);
  toggle(variable, code, filter?.isolates ? filter : { names: new Set(), isolates: true });
}

/** Colors by `variable`, and shows all of one class and nothing else. @param {Classes} variable @param {number} code */
export function showOnly(variable, code) {
  const filter = { names: new Set([variable.classes[code]]), isolates: true };
  updateUndoably({ variable, filters: new Map([[keyOf(variable), filter]]), span: null, fade: false });
}

export function showAll() {
  if (state.filters.size > 0) updateUndoably({ filters: new Map() });
  update({ span: null });
}

/** @param {number} sample */
export function isShown(sample) {
  return state.shown?.[sample] !== 0;
}

/** The samples that are shown and pass `test`. @param {Dataset} data @param {(sample: number) => boolean} [test] */
export function shownSamples({ count }, test) {
  const samples = [];
  for (let sample = 0; sample < count; sample++) if (isShown(sample) && (!test || test(sample))) samples.push(sample);
  return samples;
}

/** @param {Dataset} data */
function findShown({ count, time }) {
  const { filters, span } = state;
  const shown = new Uint8Array(count).fill(1);
  for (const key of filters.keys()) {
    const variable = key === "given" ? state.given : key;
    if (!variable) continue;
    const keeps = Array.from({ length: variable.classes.length + 1 }, (_, code) => isClassShown(variable, code));
    variable.codes.forEach((code, sample) => keeps[code] || (shown[sample] = 0));
  }
  if (span) time?.values[0].forEach((at, sample) => (at >= span[0] && at <= span[1]) || (shown[sample] = 0));
  return shown.includes(0) ? shown : null;
}

/** Keeps `state.shown` up to date. @param {Dataset} data */
export function followFilters(data) {
  watch(["filters", "span"], () => update({ shown: findShown(data) }));
  watch(["given"], () => state.filters.has("given") && update({ shown: findShown(data) }));
}
