// What a selection is compared with.

import { legendEntries } from "./coloring.js";
import { classTitle } from "./data.js";
import { button, element, fill, formatCount, optionGroup } from "./dom.js";
import { state, update, updateUndoably, watch } from "./state.js";
import { isShown } from "./visibility.js";

const MOST_LISTED_CLASSES = 200;

/** @type {Side} */
const SHOWN = { name: "the other shown samples", has: isShown };
/** @type {Side} */
const ALL = { name: "all other samples", has: () => true };

/** @param {Dataset} data @param {string} name @param {number[]} samples @returns {Side} */
function sideOf({ count }, name, samples) {
  const marks = new Uint8Array(count);
  for (const sample of samples) marks[sample] = 1;
  return { name, has: (sample) => marks[sample] === 1 };
}

/**
 * Each sample's side: 0 in the selection, 1 in what it is compared with, and 2 in neither. Unless the reader has chosen,
 * that is the other shown samples, or all others if none of them is shown.
 * @param {Dataset} data
 */
export function currentSides({ count }) {
  const sidesWith = (/** @type {Side} */ side) => {
    const codes = new Uint8Array(count).map((_, sample) => (side.has(sample) ? 1 : 2));
    for (const sample of state.selection) codes[sample] = 0;
    return { side, codes, others: codes.reduce((sum, code) => sum + (code & 1), 0) };
  };
  const sides = sidesWith(state.against ?? (state.shown ? SHOWN : ALL));
  return sides.others > 0 || state.against ? sides : sidesWith(ALL);
}

/** @param {Dataset} data @param {Classes} variable @returns {Side[]} */
function classSides(data, variable) {
  return legendEntries(data, variable, MOST_LISTED_CLASSES).entries.map(({ code }) => ({
    name: classTitle(variable, code),
    has: (sample) => variable.codes[sample] === code,
  }));
}

/** The menu of what to compare with. `show` gives it the side that is in use. @param {Dataset} data */
export function comparisonMenu(data) {
  const menu = Object.assign(element("select", ""), { id: "against" });
  /** @type {Side[]} */
  let sides = [];
  menu.addEventListener("change", () => update({ against: sides[menu.selectedIndex] }));
  const show = (/** @type {Side} */ current) => {
    const general = state.shown || current === SHOWN ? [ALL, SHOWN] : [ALL];
    const first = general.includes(current) ? general : [...general, current];
    const lists = [state.given, state.classes].flatMap((own) => (own ? [{ own, sides: classSides(data, own) }] : []));
    sides = [...first, ...lists.flatMap((list) => list.sides)];
    fill(
      menu,
      ...first.map(({ name }) => new Option(name)),
      ...lists.map((list) => optionGroup(list.own.name, list.sides)),
    );
    menu.selectedIndex = sides.indexOf(current);
  };
  // "All others" is a choice for one state of the map. After the next change, the shown samples are meant again.
  watch(["filters"], () => (state.against === ALL || state.against === SHOWN) && update({ against: null }));
  const keep = () => {
    const name = `an earlier selection of ${formatCount(state.selection.length)}`;
    updateUndoably({ against: sideOf(data, name, state.selection), selection: [] });
  };
  const label = Object.assign(element("label", "", "Against"), { htmlFor: menu.id });
  const next = button("", keep, "Compare these with the next selection");
  return { row: element("div", "row", element("h3", "", label), menu), next, show };
}

/** A menu that compares one panel's part of the selection with the rest of it. @param {Dataset} data */
export function panelMenu(data) {
  const menu = Object.assign(element("select", ""), { ariaLabel: "Compare the panels" });
  /** @type {number[]} */
  let codes = [];
  watch(["selection", "split"], () => {
    const { split, selection } = state;
    codes = split ? [...new Set(selection.map((sample) => split.codes[sample]))].sort((a, b) => a - b) : [];
    menu.hidden = codes.length < 2;
    const options = codes.map((code) => split && new Option(`${classTitle(split, code)} against the rest of these`));
    fill(menu, new Option("Compare the panels…"), ...options);
  });
  menu.addEventListener("change", () => {
    const [{ split, selection }, code] = [state, codes[menu.selectedIndex - 1]];
    updateUndoably({
      selection: selection.filter((sample) => split?.codes[sample] === code),
      against: sideOf(data, "the same region in the other panels", selection),
    });
  });
  return menu;
}
