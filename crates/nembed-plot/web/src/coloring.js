// From the chosen variable to colors.

import { formatNumber } from "./dom.js";
import { state } from "./state.js";

/** The range is judged from at most about this many values. */
const RANGE_SAMPLE = 50_000;

/**
 * The range of the colors, and whether each end cuts values off. A few far values would leave all others one
 * color, so an end stops early if its last hundredth is over half as long as the middle 98%.
 * @param {Numbers} variable
 */
function colorRange({ values, hasAbsences, log }) {
  let [low, high, seen, whole] = [Infinity, -Infinity, 0, true];
  const stride = Math.ceil((values.length * values[0].length) / RANGE_SAMPLE);
  const sample = [];
  for (const array of values) {
    for (const value of array) {
      if (!Number.isFinite(value) || (hasAbsences && value === 0)) continue;
      whole &&= Number.isInteger(value);
      low = Math.min(low, value);
      high = Math.max(high, value);
      if (seen++ % stride === 0) sample.push(value);
    }
  }
  if (seen === 0) return { low: 1, high: 2, cut: [false, false], whole };
  const sorted = Float64Array.from(sample).sort();
  const tail = Math.floor(sorted.length / 100);
  const [first, last] = [sorted[tail], sorted[sorted.length - 1 - tail]];
  const cut = [first - low, high - last].map((beyond) => tail > 0 && last > first && beyond > (last - first) / 2);
  if (hasAbsences && !log) [low, cut[0]] = [0, false];
  return { low: cut[0] ? first : low, high: cut[1] ? last : high, cut, whole };
}

/** @param {string[]} ramp */
function withoutDarkEnd(ramp) {
  const green = (/** @type {string} */ color) => parseInt(color.slice(3, 5), 16);
  const light = ramp.filter((color) => green(color) > 60);
  return light.length >= ramp.length / 2 ? light : ramp;
}

/** @param {Classes} variable @param {number} code */
export function hasColor({ classes, unassigned }, code) {
  return code < classes.length && code !== unassigned;
}

/** @param {Manifest} manifest @param {Variable | null} variable @returns {Coloring} */
export function makeColoring({ palette, ramp, ring }, variable) {
  if (!variable) return { colors: [state.theme.accent], ticks: [], indexOf: () => 0 };
  if (variable.kind === "classes") {
    const { codes } = variable;
    const colors = variable.colors ?? palette;
    const indexOf = (/** @type {number} */ i) => (hasColor(variable, codes[i]) ? codes[i] % colors.length : -1);
    return { colors, ticks: [], indexOf };
  }
  const { values, range, hasAbsences, log } = variable;
  const { low, high, cut, whole } = range
    ? { low: range[0], high: range[1], cut: [], whole: false }
    : colorRange(variable);
  /** @param {string[]} colors @param {string[]} ticks @param {(value: number) => number} share @returns {Coloring} */
  const along = (colors, ticks, share) => ({
    colors,
    ticks,
    ordered: variable.kind === "numbers",
    indexOf(sample, layout) {
      const value = (values[layout] ?? values[0])[sample];
      if (!Number.isFinite(value) || (hasAbsences && value === 0)) return -1;
      return Math.round(Math.max(0, Math.min(1, share(value))) * (colors.length - 1));
    },
  });
  if (variable.kind === "angles") {
    const [start, ticks] = low < -1 ? [-0.5, ["−π", "0", "π"]] : [0, ["0", "π", "2π"]];
    return along(ring, ticks, (angle) => (((angle / (2 * Math.PI) - start) % 1) + 1) % 1);
  }
  const [forward, back] = log ? [Math.log, Math.exp] : [Number, Number];
  const [start, span] = [forward(low), forward(high) - forward(low) || forward(2)];
  const digits = Math.min(15, 3 + Math.max(0, Math.round(Math.log10(Math.abs(start / span)))));
  const [first, middle, last] = [low, back(start + span / 2), high > low ? high : back(start + span)].map((value) =>
    formatNumber(whole && high - low > 20 ? Math.round(value) : value, digits),
  );
  const ticks = [(cut[0] ? "≤ " : "") + first, middle, (cut[1] ? "≥ " : "") + last];
  // The ramp's darkest colors would vanish on a dark ground.
  const colors = state.theme.dark ? withoutDarkEnd(ramp) : ramp;
  return along(colors, ticks, (value) => (forward(value) - start) / span);
}

/** @type {{ variable: Variable | null, theme: State["theme"], coloring: Coloring } | undefined} */
let lastColoring;

/** The colors of the chosen variable. @param {Dataset} data */
export function currentColoring(data) {
  const { variable, theme } = state;
  if (lastColoring?.variable !== variable || lastColoring.theme !== theme) {
    lastColoring = { variable, theme, coloring: makeColoring(data.manifest, variable) };
  }
  return lastColoring.coloring;
}

/** @param {Dataset} data @param {number} sample */
export function colorOf(data, sample, layout = state.active) {
  const { colors, indexOf } = currentColoring(data);
  return colors[indexOf(sample, layout)] ?? state.theme.faint;
}

/**
 * The classes to list: all of them, or the `most` largest, in the legend's order.
 * @param {Dataset} data @param {Classes} variable @param {number} most
 */
export function legendEntries(data, variable, most) {
  const { classes, codes, short } = variable;
  const sizes = new Uint32Array(classes.length + 1);
  for (const code of codes) sizes[code]++;
  const present = [...sizes.keys()].filter((code) => sizes[code] > 0);
  const listed = present
    .sort((a, b) => sizes[b] - sizes[a])
    .slice(0, most)
    .sort((a, b) => a - b);
  const palette = variable.colors ?? data.manifest.palette;
  const entries = listed.map((code) => ({
    code,
    size: sizes[code],
    name: classes[code] ?? "no label",
    short: short[code] ?? "no label",
    color: hasColor(variable, code) ? palette[code % palette.length] : state.theme.faint,
  }));
  return { entries, unlisted: present.length - listed.length };
}

/** The legend's lines for the samples that a color bar leaves gray. @param {Numbers} variable */
export function grayEntries({ values, hasAbsences }) {
  const size = (/** @type {(value: number) => boolean} */ test) =>
    Math.max(...values.map((array) => array.filter(test).length));
  const entries = [
    { name: "0", size: hasAbsences ? size((value) => value === 0) : 0 },
    { name: "no value", size: size((value) => !Number.isFinite(value)) },
  ];
  return entries.filter(({ size }) => size > 0).map((entry) => ({ ...entry, color: state.theme.faint }));
}
