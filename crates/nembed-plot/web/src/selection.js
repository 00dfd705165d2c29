// The panel that says what a selection is.

import { namingForm } from "./annotation.js";
import { warningOf } from "./clusters.js";
import { comparisonMenu, currentSides, panelMenu } from "./comparison.js";
import { classTitle } from "./data.js";
import { bringIntoView, button, byId, counted, element, fill, formatCount, formatPercent } from "./dom.js";
import { markerTable } from "./markers.js";
import { rankFeatures } from "./rank.js";
import { sourceNames, sourceOf } from "./sources.js";
import { select, state, update, watch } from "./state.js";
import { saveSelection } from "./tables.js";

/** The selection's commonest classes. */
function compositionOf() {
  const { selection, classes: variable } = state;
  if (!variable) return null;
  const sizes = new Uint32Array(variable.classes.length + 1);
  for (const sample of selection) sizes[variable.codes[sample]]++;
  const largest = [...sizes.entries()]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .filter(([, size], index) => index === 0 || size >= selection.length / 100);
  return element(
    "dl",
    "facts",
    ...largest.flatMap(([code, size]) => [
      element("dt", "number", formatPercent(size / selection.length)),
      element("dd", "name", classTitle(variable, code), warningOf(variable, code)),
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

/** @param {Dataset} data */
export function showSelection(data) {
  const [heading, summary, ranking] = [element("h2", "name"), element("div", "stack"), element("div", "stack")];
  const fade = Object.assign(element("input", ""), { type: "checkbox" });
  fade.addEventListener("change", () => update({ fade: fade.checked }));
  const sources = sourceNames(data);
  const menu = element("select", "", ...sources.map((name) => new Option(`The ${name} that set them apart`, name)));
  Object.assign(menu, { hidden: sources.length < 2, ariaLabel: "What to rank" });
  const against = comparisonMenu(data);
  const comparing = element("div", "stack", menu, against.row, panelMenu(data), ranking, against.next);
  comparing.hidden = sources.length === 0;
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
    comparing,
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
  let job = new AbortController();
  const rank = async () => {
    job.abort();
    const [{ signal }, name] = [(job = new AbortController()), sources[menu.selectedIndex]];
    if (state.selection.length === 0 || !name) return;
    const { side, codes, others } = currentSides(data);
    against.show(side);
    if (others === 0) return fill(ranking, "These leave no samples there to be compared with.");
    const sizes = `These ${formatCount(state.selection.length)} against ${formatCount(others)}: ${side.name}.`;
    fill(ranking, `Ranking the ${name}…`);
    const source = await sourceOf(data, name);
    const markers = await rankFeatures(source, codes, signal);
    if (!signal.aborted) fill(ranking, element("p", "name sides", sizes), ...markerTable(data, source, markers));
  };
  menu.addEventListener("change", rank);
  watch(["selection", "against", "shown", "classes"], rank);
  watch(["selection"], () => {
    byId("selection").hidden = state.selection.length === 0;
    fill(heading, counted(state.selection.length, "sample"));
    bringIntoView(byId("selection"));
  });
}
