// The legend of classes, in which they are isolated and hidden.

import { warningOf } from "./clusters.js";
import { legendEntries } from "./coloring.js";
import { button, counted, element, fill, formatCount, labeled, swatch } from "./dom.js";
import { descriptionsOf } from "./regions.js";
import { select } from "./state.js";
import { filterOf, isClassShown, showAll, shownSamples, toggleHidden, toggleIsolated } from "./visibility.js";

const MOST_LISTED = 500;
/** A legend with more classes than this gets a filter. */
const MOST_UNFILTERED = 12;

/** Makes `list` one stop of the Tab key, with the arrows moving between its rows. @param {HTMLElement} list */
function stepWithArrows(list) {
  list.addEventListener("keydown", (event) => {
    const rows = [...list.querySelectorAll("button")];
    const at = rows.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const next = rows[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  list.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLButtonElement)
      list.querySelectorAll("button").forEach((row) => (row.tabIndex = row === target ? 0 : -1));
  });
}

/** @param {Classes} variable @param {{ code: number, name: string, color: string, size: number }} entry */
function classRow(variable, { code, name, color, size }) {
  const description = element("span", "muted");
  const row = button(
    "row",
    () => toggleIsolated(variable, code),
    swatch(color),
    element("span", "name", name, description, warningOf(variable, code)),
    element("span", "number muted", formatCount(size)),
  );
  const box = labeled(Object.assign(element("input", ""), { type: "checkbox" }), `Show ${name}`);
  row.tabIndex = box.tabIndex = -1;
  box.addEventListener("change", () => toggleHidden(variable, code));
  row.addEventListener("keydown", (event) => event.key === "h" && !event.ctrlKey && toggleHidden(variable, code));
  const node = element("div", "entry", row, element("label", "", box));
  /** @param {Map<number, string>} descriptions */
  const refresh = (descriptions) => {
    box.checked = !node.classList.toggle("off", !isClassShown(variable, code));
    row.ariaPressed = String(box.checked && filterOf(variable)?.isolates === true);
    fill(description, descriptions.get(code) ? ` ${descriptions.get(code)}` : null);
  };
  return { node, row, refresh };
}

/** @param {Dataset} data @param {Classes} variable */
export function classLegend(data, variable) {
  const { entries } = legendEntries(data, variable, Infinity);
  const filter = Object.assign(element("input", ""), { type: "search", hidden: entries.length <= MOST_UNFILTERED });
  filter.placeholder = filter.ariaLabel = `Filter ${formatCount(entries.length)} classes`;
  const [list, rest] = [element("div", "list classes"), element("p", "muted")];
  const selectShown = () => select(shownSamples(data));
  const actions = element("div", "row", button("", selectShown, "Select these"), button("", showAll, "Show all"));
  /** @type {ReturnType<typeof classRow>[]} */
  let rows = [];
  const refresh = () => {
    const descriptions = descriptionsOf(variable);
    rows.forEach((row) => row.refresh(descriptions));
    actions.hidden = !filterOf(variable);
  };
  const showMatching = () => {
    const [query, described] = [filter.value.trim().toLowerCase(), descriptionsOf(variable)];
    const matching = entries.filter(({ code, name }) =>
      `${name} ${described.get(code) ?? ""}`.toLowerCase().includes(query),
    );
    const largest = [...matching].sort((a, b) => b.size - a.size).slice(0, MOST_LISTED);
    rows = largest.sort((a, b) => a.code - b.code).map((entry) => classRow(variable, entry));
    if (rows.length > 0) rows[0].row.tabIndex = 0;
    fill(list, ...rows.map(({ node }) => node));
    const unlisted = matching.length - rows.length;
    rest.hidden = unlisted === 0 && rows.length > 0;
    fill(rest, unlisted > 0 ? `And ${counted(unlisted, "smaller group")}.` : rows.length === 0 && "No class matches.");
    refresh();
  };
  filter.addEventListener("input", showMatching);
  stepWithArrows(list);
  showMatching();
  return { nodes: [filter, list, rest, actions], refresh };
}
