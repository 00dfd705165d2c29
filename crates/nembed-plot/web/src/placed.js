// What a page of placed samples says about them, and about the reference beneath them.

import { legendEntries } from "./coloring.js";
import { button, byId, counted, element, fill, formatCount, labeled, swatch, userText } from "./dom.js";
import { select, state, update, watch } from "./state.js";

const MOST_LISTED = 100;

/** @param {Dataset} data @param {Reference} reference */
function showNovel(data, { novel, summary }) {
  byId("novel").hidden = false;
  fill(
    byId("novel"),
    element(
      "div",
      "row",
      element("h2", "name", novel.length > 0 ? `◉ ${counted(novel.length, "novel sample")}` : "No novel samples"),
      novel.length > 0 && button("", () => select([...novel]), "Select them"),
    ),
    element(
      "p",
      "",
      "A novel sample is unlike any kind that the reference has. It must still land somewhere, so its place and its " +
        "predicted label mean little.",
      data.features.length > 0 && novel.length > 0 && " Select them to see what they are.",
    ),
    element("p", "muted", summary),
  );
}

/** @param {Dataset} data @param {Reference} reference */
function showReference(data, { labels, count, total }) {
  const options = [...labels.map(({ name }) => name), "one color"].map((name) => new Option(name));
  const menu = labeled(element("select", "", ...options), "Color of the reference");
  menu.addEventListener("change", () => update({ beneath: labels[menu.selectedIndex] ?? null }));
  const list = element("div", "list classes pale");
  watch(["beneath", "theme"], () => {
    const entries = state.beneath ? legendEntries(data, state.beneath, MOST_LISTED).entries : [];
    const rows = entries.map(({ name, color, size }) =>
      element("div", "row", swatch(color), userText(name), element("span", "number muted", formatCount(size))),
    );
    fill(list, ...rows);
  });
  const which = (count < total ? `${formatCount(count)} of ` : "") + `the model's ${counted(total, "sample")}`;
  byId("reference").hidden = false;
  fill(
    byId("reference"),
    element("div", "row", element("h2", "", "Reference"), labels.length > 0 && menu),
    element("p", "muted", `The pale points are ${which}. They cannot be selected.`),
    list,
  );
}

/** @param {Dataset} data */
export function showPlaced(data) {
  if (!data.reference) return;
  showNovel(data, data.reference);
  showReference(data, data.reference);
}
