// The choice of what to color by, and the legend or color bar.

import { colorBar } from "./bar.js";
import { classLegend } from "./classes.js";
import { featureVariable } from "./data.js";
import { byId, element, fill, optionGroup } from "./dom.js";
import { allLabels, colorBy, state, watch } from "./state.js";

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
  /** @type {(Variable | null)[]} */
  let variables = [];
  const features = data.features.length <= MOST_LISTED_FEATURES ? data.features : [];
  const [found, more] = [new Option(), new Option("Find a feature…")];
  watch(["given"], () => {
    variables = [...allLabels(data), ...data.measures, null];
    fill(
      menu,
      optionGroup("Labels", allLabels(data)),
      optionGroup("Measures", data.measures),
      new Option("one color"),
      optionGroup("Features", features),
      found,
      data.features.length > features.length && more,
    );
  });
  const showChoice = () => {
    const own = variables.indexOf(state.variable);
    const listed = wantedFeature && state.variable?.kind === "numbers" ? features.indexOf(wantedFeature) : -1;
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
  watch(["variable", "given"], showChoice);
}

/** @param {Dataset} data */
export function showLegend(data) {
  showColorMenu(data);
  /** @type {{ nodes: import("./dom.js").Child[], refresh(): void } | null} */
  let legend = null;
  watch(["variable", "theme"], () => {
    const { variable } = state;
    legend = variable && (variable.kind === "classes" ? classLegend(data, variable) : colorBar(data, variable));
    const isExplained = variable?.kind === "classes" && !variable.profiles;
    fill(byId("legend"), ...(legend?.nodes ?? []), isExplained && element("p", "muted", variable.about ?? ""));
  });
  watch(["variable", "theme", "filters", "regions"], () => legend?.refresh());
}
