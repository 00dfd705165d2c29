// The panel that says what a selection is.

import { valueOf } from "./data.js";
import { bringIntoView, button, byId, counted, element, fill, formatNumber, formatPercent, userText } from "./dom.js";
import { colorByFeature } from "./legend.js";
import { rankFeatures } from "./rank.js";
import { saveSelection } from "./save.js";
import { state, update, watch } from "./state.js";
import { heldFeatures } from "./trust.js";

const FEATURES_AT_A_TIME = 10;

/** The selection's commonest classes. @param {Dataset} data */
function compositionOf({ labels }) {
  const { selection } = state;
  const variable = [state.variable, ...labels].find((variable) => variable?.kind === "classes");
  if (!variable) return null;
  const sizes = new Map();
  for (const sample of selection) {
    const name = valueOf(variable, sample) ?? "no label";
    sizes.set(name, (sizes.get(name) ?? 0) + 1);
  }
  const largest = [...sizes]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .filter(([, size], index) => index === 0 || size >= selection.length / 100);
  return element(
    "dl",
    "facts",
    ...largest.flatMap(([name, size]) => [
      element("dt", "number", formatPercent(size / selection.length)),
      userText(/^-?\d+$/.test(name) ? `${variable.name} ${name}` : name, "dd"),
    ]),
  );
}

/** The selection's mean recall beside that of all samples. @param {Dataset} data */
function recallOf({ measures, layouts }) {
  const recall = measures.find(({ name }) => name === "neighbor recall")?.values[state.active];
  /** @param {ArrayLike<number> & Iterable<number>} values */
  const mean = (values) => {
    let [sum, known] = [0, 0];
    for (const value of values) if (Number.isFinite(value)) [sum, known] = [sum + value, known + 1];
    return sum / known;
  };
  const own = recall ? mean(state.selection.map((sample) => recall[sample])) : NaN;
  if (!recall || Number.isNaN(own)) return null;
  const where = layouts.length > 1 ? `“${layouts[state.active].title}”` : "The map";
  const text = `${where} keeps ${formatPercent(own)} of their true neighbors, and ${formatPercent(mean(recall))} overall.`;
  return element("p", "muted", text);
}

/** @param {Dataset} data @param {import("./rank.js").Marker[]} markers */
function markerTable(data, markers) {
  /** @param {string[]} cells */
  const numbers = (...cells) => cells.map((cell) => element("span", "number", cell));
  /** @param {import("./rank.js").Marker} marker */
  const row = ({ feature, score, inside, outside }) => {
    const show = () => {
      update({ fade: false });
      colorByFeature(data, feature);
    };
    const levels = [inside, outside].map((level) =>
      data.depths && level < 1 ? level.toFixed(2) : formatNumber(level),
    );
    return button("row", show, userText(feature.name), ...numbers(...levels, score.toFixed(2).replace("-", "−")));
  };
  const [scoreName, method] = data.depths
    ? ["log₂ ratio", "Poisson rate ratio, in counts per sample of mean depth"]
    : ["diff. / σ", "standardized difference of the means"];
  const list = element(
    "div",
    "list markers",
    element("div", "row head", element("span", "name", "Feature"), ...numbers("inside", "outside", scoreName)),
  );
  const showMore = () => {
    const shown = list.children.length - 1;
    list.append(...markers.slice(shown, shown + FEATURES_AT_A_TIME).map(row));
    more.hidden = list.children.length > markers.length;
  };
  const more = button("", showMore, "More features");
  showMore();
  return [list, more, element("p", "muted", `Ranked by ${method}. This page holds ${heldFeatures(data)}.`)];
}

/** @param {Dataset} data */
export function showSelection(data) {
  const [heading, summary, ranking] = [element("h2", "name"), element("div", "stack"), element("div", "stack")];
  const fade = Object.assign(element("input", ""), { type: "checkbox" });
  fade.addEventListener("change", () => update({ fade: fade.checked }));
  fill(
    byId("selection"),
    element(
      "div",
      "row",
      heading,
      button("", () => saveSelection(data), "Save CSV"),
      button("", () => update({ selection: [] }), "Clear"),
    ),
    summary,
    ranking,
    element("label", "row", fade, "Fade the other samples"),
  );
  watch(["fade"], () => (fade.checked = state.fade));
  watch(["selection", "variable", "active"], () => {
    if (state.selection.length > 0) fill(summary, compositionOf(data), recallOf(data));
  });
  watch(["selection"], async () => {
    const { selection } = state;
    byId("selection").hidden = selection.length === 0;
    fill(heading, counted(selection.length, "sample"));
    bringIntoView(byId("selection"));
    if (selection.length === 0 || data.features.length === 0) return;
    if (selection.length === data.count) return fill(ranking, "Leave some samples out, to compare these with.");
    fill(ranking, "Ranking the features…");
    const markers = await rankFeatures(data, selection);
    if (selection === state.selection) fill(ranking, ...markerTable(data, markers));
  });
}
