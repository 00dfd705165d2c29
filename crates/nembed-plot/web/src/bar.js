// The color bar of numbers, and the selection of a range of them.

import { currentColoring, grayEntries } from "./coloring.js";
import { button, element, fill, formatCount, labeled, swatch, userText } from "./dom.js";
import { select, state } from "./state.js";
import { shownSamples } from "./visibility.js";

/** @param {string} className @param {string[]} colors */
export function gradient(className, colors) {
  const node = element("div", className);
  node.style.background = `linear-gradient(to right, ${colors.join()})`;
  return node;
}

/** An end that is left empty is open. @param {Dataset} data @param {Numbers} variable */
function rangeForm(data, { values }) {
  const outcome = Object.assign(element("p", "muted"), { role: "status" });
  const choose = () => {
    const own = values[state.active] ?? values[0];
    const [low, high] = ends.map(({ value }, end) => (value ? Number(value) : [-Infinity, Infinity][end]));
    // A stored 0.3 must not fall out of a range that ends at 0.3.
    const [from, to] = own instanceof Float32Array ? [low, high].map(Math.fround) : [low, high];
    const samples = shownSamples(data, (sample) => own[sample] >= from && own[sample] <= to);
    fill(outcome, samples.length === 0 && "No sample that is shown has such a value.");
    if (samples.length > 0) select(samples);
  };
  const ends = ["from", "to"].map((placeholder) => {
    const input = Object.assign(element("input", ""), { type: "number", step: "any", placeholder });
    input.addEventListener("keydown", ({ key }) => key === "Enter" && choose());
    return labeled(input, `Values ${placeholder}`);
  });
  return [element("div", "row", ...ends, button("", choose, "Select range")), outcome];
}

/** @param {Dataset} data @param {Numbers} variable */
export function colorBar(data, variable) {
  const { colors, ticks } = currentColoring(data);
  const marks = element("div", "spread", ...ticks.map((tick) => element("span", "number", tick)));
  const grays = grayEntries(variable).map(({ name, color, size }) =>
    element("div", "row", swatch(color), userText(name), element("span", "number muted", formatCount(size))),
  );
  const about = element("p", "muted", variable.about || (variable.unit ?? ""));
  const nodes = [element("div", "", gradient("ramp", colors), marks), ...grays, about, ...rangeForm(data, variable)];
  return { nodes, refresh() {} };
}
