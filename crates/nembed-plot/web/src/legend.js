// The choice of what to color by, and the legend or color bar.

import { currentColoring, legendEntries } from "./coloring.js";
import { featureVariable } from "./data.js";
import { button, byId, counted, element, fill, formatNumber, swatch, userText } from "./dom.js";
import { colorBy, isShown, state, update, watch } from "./state.js";

const MOST_LISTED_CLASSES = 500;
/** More features than this are reached by search. */
const MOST_LISTED_FEATURES = 200;

/** @type {Feature | undefined} */
let wantedFeature;

/** @param {Dataset} data @param {Feature} feature */
export async function colorByFeature(data, feature) {
  const before = state.variable;
  wantedFeature = feature;
  const variable = await featureVariable(data, feature);
  if (wantedFeature === feature && state.variable === before) colorBy(variable);
}

/** @param {Dataset} data */
function showColorMenu(data) {
  const menu = /** @type {HTMLSelectElement} */ (byId("color"));
  const variables = [...data.labels, ...data.measures, null];
  const features = data.features.length <= MOST_LISTED_FEATURES ? data.features : [];
  /** @param {string} label @param {{ name: string }[]} items */
  const group = (label, items) =>
    items.length > 0 && Object.assign(element("optgroup", "", ...items.map(({ name }) => new Option(name))), { label });
  const [found, more] = [new Option(), new Option("Find a feature…")];
  fill(
    menu,
    group("Labels", data.labels),
    group("Measures", data.measures),
    new Option("one color"),
    group("Features", features),
    found,
    data.features.length > features.length && more,
  );
  const showChoice = () => {
    const own = variables.indexOf(state.variable);
    const listed = wantedFeature ? features.indexOf(wantedFeature) : -1;
    found.text = state.variable?.name ?? "";
    found.hidden = found.disabled = own >= 0 || listed >= 0;
    menu.selectedIndex = own >= 0 ? own : listed >= 0 ? variables.length + listed : found.index;
  };
  menu.addEventListener("change", () => {
    const index = menu.selectedIndex;
    if (index < variables.length) return colorBy(variables[index]);
    if (index < found.index) return colorByFeature(data, features[index - variables.length]);
    showChoice();
    byId("search").focus();
  });
  watch(["variable"], showChoice);
}

/** @param {Dataset} data @param {Classes} variable */
function classLegend(data, variable) {
  const { entries, unlisted } = legendEntries(data, variable, MOST_LISTED_CLASSES);
  const toggle = (/** @type {number} */ code) => {
    const isolated = new Set(state.isolated);
    if (!isolated.delete(code)) isolated.add(code);
    update({ isolated });
  };
  const rows = entries.map(({ code, name, color, size }) =>
    button(
      "row",
      () => toggle(code),
      swatch(color),
      userText(name),
      element("span", "number muted", formatNumber(size)),
    ),
  );
  const list = element("div", "list classes", ...rows);
  const selectShown = () => update({ selection: [...variable.codes.keys()].filter(isShown), fade: true, focus: -1 });
  const actions = element(
    "div",
    "row",
    button("", selectShown, "Select these"),
    button("", () => update({ isolated: new Set() }), "Show all"),
  );
  const refresh = () => {
    rows.forEach((row, index) => (row.ariaPressed = String(state.isolated.has(entries[index].code))));
    actions.hidden = !list.classList.toggle("isolating", state.isolated.size > 0);
  };
  const rest = unlisted > 0 && element("p", "muted", `And ${counted(unlisted, "smaller group")}.`);
  return { nodes: [list, rest, actions], refresh };
}

/** @param {Dataset} data @param {Numbers} variable */
function colorBar(data, { about }) {
  const { colors, ticks } = currentColoring(data);
  const ramp = element("div", "ramp");
  ramp.style.background = `linear-gradient(to right, ${colors.join()})`;
  const bar = element(
    "div",
    "",
    ramp,
    element("div", "spread", ...ticks.map((tick) => element("span", "number", tick))),
  );

  return { nodes: [bar, about ? element("p", "muted", about) : null], refresh() {} };
}

/** @param {Dataset} data */
export function showLegend(data) {
  showColorMenu(data);
  /** @type {{ nodes: import("./dom.js").Child[], refresh(): void } | null} */
  let legend = null;
  watch(["variable", "theme"], () => {
    const { variable } = state;
    legend = variable && (variable.kind === "classes" ? classLegend(data, variable) : colorBar(data, variable));
    fill(byId("legend"), ...(legend?.nodes ?? []));
  });
  watch(["variable", "theme", "isolated"], () => legend?.refresh());
}
