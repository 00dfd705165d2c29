// Lays out the maps: side by side, or one map in a panel for each class of a column.

import { legendEntries } from "./coloring.js";
import { byId, counted, fill } from "./dom.js";
import { followKeyboard, followPointer } from "./gestures.js";
import { state, update, watch } from "./state.js";
import { MapView } from "./view.js";
import { isClassShown } from "./visibility.js";

/** Browsers allow a page only about 16 WebGL contexts. */
const MOST_PANELS = 12;

/** @param {Dataset} data */
function offerSplits({ labels, layouts, split }) {
  const menu = /** @type {HTMLSelectElement} */ (byId("split"));
  const fits = (/** @type {Classes} */ { classes }) => classes.length > 1 && classes.length <= MOST_PANELS;
  const choices = labels.filter((label) => label.kind === "classes").filter((own) => own === split || fits(own));
  byId("splitting").hidden = layouts.length > 1 || choices.length === 0;
  fill(menu, new Option("no panels"), ...choices.map(({ name }) => new Option(`by ${name}`)));
  menu.selectedIndex = choices.findIndex((own) => own === state.split) + 1;
  menu.addEventListener("change", () => update({ split: choices[menu.selectedIndex - 1] ?? null }));
}

/** The classes that get a panel: the largest of those that are shown. @param {Dataset} data @param {Classes} split */
function chooseParts(data, split) {
  const shown = legendEntries(data, split, Infinity).entries.filter(({ code }) => isClassShown(split, code));
  const parts = [...shown].sort((a, b) => b.size - a.size).slice(0, MOST_PANELS);
  return { parts: parts.sort((a, b) => a.code - b.code), others: shown.length - parts.length };
}

/** Returns the views that are on the page. The array follows the reader's choice of panels. @param {Dataset} data */
export function showMaps(data) {
  /** @param {number} index @param {MapView} [leader] */
  const makeView = (index, leader) => {
    const view = new MapView(data, index, byId("maps"), leader);
    followPointer(view);
    followKeyboard(view);
    return view;
  };
  const made = data.layouts.map((_, index) => makeView(index));
  const views = [...made];
  offerSplits(data);
  watch(["split", "filters"], () => {
    const { parts, others } = state.split ? chooseParts(data, state.split) : { parts: [], others: 0 };
    if (data.layouts.length === 1) {
      while (made.length < parts.length) made.push(makeView(0, made[0]));
      views.splice(0, Infinity, ...made.slice(0, Math.max(1, parts.length)));
      made.forEach((view, place) => view.showPart(views.includes(view), parts[place] ?? null));
    }
    const note = `Without a panel: ${counted(others, "smaller group")}. Isolate classes to choose the panels.`;
    fill(byId("unsplit"), others > 0 && note);
    const perRow = parts.length > 3 ? Math.ceil(Math.sqrt(parts.length)) : parts.length || data.manifest.perRow;
    byId("maps").style.setProperty("--per-row", String(perRow));
    document.body.classList.toggle("several", views.length > 1);
  });
  return views;
}
