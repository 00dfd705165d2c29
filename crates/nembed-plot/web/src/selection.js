// The panel that says what a selection is.

import { valueOf } from "./data.js";
import { bringIntoView, button, byId, counted, element, fill, formatNumber, formatPercent, userText } from "./dom.js";
import { namingForm } from "./given.js";
import { colorByFeature } from "./legend.js";
import { heldFeatures } from "./origin.js";
import { rankFeatures } from "./rank.js";
import { sourceNames, sourceOf, wordVariable } from "./sources.js";
import { colorBy, select, state, update, watch } from "./state.js";
import { saveMarkers, saveSelection } from "./tables.js";

const FEATURES_AT_A_TIME = 10;

/** The selection's commonest classes. */
function compositionOf() {
  const { selection, classes: variable } = state;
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
      userText(variable.numbered && name !== "no label" ? `${variable.name} ${name}` : name, "dd"),
    ]),
  );
}

/** The selection's mean recall beside that of all samples. @param {Dataset} data */
function recallOf({ count, measures, layouts }) {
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
  // The score may come from a subsample. It is still the one overall recall of the page.
  const overall = formatPercent(new Map(layouts[state.active].scores).get("neighbor_recall") ?? mean(recall));
  const text =
    state.selection.length === count
      ? `${where} keeps ${overall} of their true neighbors.`
      : `${where} keeps ${formatPercent(own)} of their true neighbors, and ${overall} overall.`;
  return element("p", "muted", text);
}

/** @param {Dataset} data @param {Source} source @param {import("./rank.js").Marker[]} markers */
function markerTable(data, source, markers) {
  const [areWords, areMeasured] = [source !== data, source.contrast === "standardized_difference"];
  /** @param {string[]} cells */
  const numbers = (...cells) => cells.map((cell) => element("span", "number", cell));
  /** @param {import("./rank.js").Marker} marker */
  const row = ({ feature, score, inside, outside, shareInside, shareOutside }) => {
    const show = async () => (areWords ? colorBy(await wordVariable(data, feature)) : colorByFeature(data, feature));
    const levels = areMeasured
      ? [inside, outside].map((level) => formatNumber(level))
      : [shareInside, shareOutside].map((share) => formatPercent(share));
    return button(
      "row",
      show,
      userText(feature.name),
      ...numbers(
        ...levels,
        score
          .toFixed(2)
          .replace(/^-(0\.00)$/, "$1")
          .replace("-", "−"),
      ),
    );
  };
  const [scoreName, method] = source.depths
    ? ["log₂ ratio", "rate ratio, allowing for depth"]
    : ["diff. / σ", "standardized difference of the means"];
  const list = element(
    "div",
    "list markers",
    element(
      "div",
      "row head",
      element("span", "name", areWords ? "Word" : "Feature"),
      ...numbers("inside", "outside", scoreName),
    ),
  );
  const showMore = () => {
    const shown = list.children.length - 1;
    list.append(...markers.slice(shown, shown + FEATURES_AT_A_TIME).map(row));
    more.hidden = list.children.length > markers.length;
  };
  const more = button("", showMore, areWords ? "More words" : "More features");
  showMore();
  const about = [
    areMeasured ? "Inside and outside are means." : "Inside and outside are the shares that have it.",
    source.contrast === "word_ratio"
      ? "Words that many of these have and few others lead; those that are common elsewhere are left out."
      : `Ranked by ${method}, which counts in full if most of these support it.`,
    areWords ? "" : `This page holds ${heldFeatures(data)}.`,
  ].join(" ");
  const actions = element(
    "div",
    "row",
    more,
    button("", () => saveMarkers(markers), "Save markers"),
  );
  return [list, actions, element("p", "muted", about)];
}

/** @param {Dataset} data */
export function showSelection(data) {
  const [heading, summary, ranking] = [element("h2", "name"), element("div", "stack"), element("div", "stack")];
  const fade = Object.assign(element("input", ""), { type: "checkbox" });
  fade.addEventListener("change", () => update({ fade: fade.checked }));
  const sources = sourceNames(data);
  const menu = element("select", "", ...sources.map((name) => new Option(`The ${name} that set them apart`, name)));
  Object.assign(menu, { hidden: sources.length < 2, ariaLabel: "What to rank" });
  fill(
    byId("selection"),
    element(
      "div",
      "row",
      heading,
      button("", () => saveSelection(data), "Save CSV"),
      button("", () => select([]), "Clear"),
    ),
    summary,
    namingForm(data),
    menu,
    ranking,
    element("label", "row", fade, "Fade the other samples"),
  );
  watch(["fade"], () => (fade.checked = state.fade));
  watch(["selection", "classes", "active"], () => {
    if (state.selection.length > 0) fill(summary, compositionOf(), recallOf(data));
  });
  watch(["variable"], () => {
    for (const row of ranking.querySelectorAll(".markers button")) {
      row.ariaPressed = String(row.firstChild?.textContent === state.variable?.name);
    }
  });
  const rank = async () => {
    const [{ selection }, choice] = [state, menu.selectedIndex];
    if (selection.length === 0 || sources.length === 0) return;
    if (selection.length === data.count) return fill(ranking, "Leave some samples out, to compare these with.");
    fill(ranking, `Ranking the ${sources[choice]}…`);
    const source = await sourceOf(data, sources[choice]);
    const markers = await rankFeatures(source, selection, data.count);
    if (selection === state.selection && choice === menu.selectedIndex)
      fill(ranking, ...markerTable(data, source, markers));
  };
  menu.addEventListener("change", rank);
  watch(["selection"], () => {
    byId("selection").hidden = state.selection.length === 0;
    fill(heading, counted(state.selection.length, "sample"));
    rank();
    bringIntoView(byId("selection"));
  });
}
