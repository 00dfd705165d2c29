// One sample: the tooltip, and the panel with its true neighbors.

import { colorOf } from "./coloring.js";
import { titleOf, valueOf } from "./data.js";
import {
  bringIntoView,
  button,
  byId,
  counted,
  element,
  fill,
  formatCount,
  formatNumber,
  swatch,
  userText,
} from "./dom.js";
import { allLabels, state, update, watch } from "./state.js";

const MOST_TOOLTIP_LABELS = 6;

/** @param {Variable} variable @param {number} sample @param {number} layout */
function describeValue(variable, sample, layout) {
  const value = valueOf(variable, sample, layout) ?? "–";
  if (variable.kind === "classes" || typeof value === "string") return String(value);
  if (variable.counts && value) return `${formatNumber(value)} (${counted(variable.counts[sample], "count")})`;
  return formatNumber(value, Math.abs(value) < 100 ? 4 : 6);
}

/** @param {Variable[]} variables @param {number} sample @param {number} layout */
function factsOf(variables, sample, layout) {
  const rows = [...new Set([...variables, state.variable ?? []].flat())].flatMap((variable) => [
    userText(variable.name, "dt"),
    userText(describeValue(variable, sample, layout), "dd"),
  ]);
  return element("dl", "facts", ...rows);
}

/** @param {Dataset} data @param {number} sample */
function textsOf({ texts }, sample) {
  return texts
    .filter((column) => column.texts[sample])
    .map(({ name, texts }) => element("p", "text", element("span", "muted", `${name} `), texts[sample]));
}

/** @param {Dataset} data @param {number} sample */
function longestText({ texts }, sample) {
  return texts.map((column) => column.texts[sample]).reduce((a, b) => (b.length > a.length ? b : a));
}

/** Describes the hovered sample next to the pointer. @param {Dataset} data @param {number} layout @param {MouseEvent} at */
export function showTooltip(data, layout, { clientX, clientY }) {
  const [tooltip, sample] = [byId("tooltip"), state.hover];
  tooltip.hidden = sample < 0;
  if (tooltip.hidden) return;
  const heading = element("div", "row", swatch(colorOf(data, sample, layout)), userText(titleOf(data, sample), "b"));
  const labels = [data.labels.slice(0, MOST_TOOLTIP_LABELS), state.given ?? []].flat();
  const texts = element("div", "texts", ...textsOf(data, sample));
  fill(tooltip, heading, factsOf(labels, sample, layout), texts);
  tooltip.style.left = "0";
  if (texts.scrollHeight > texts.clientHeight) tooltip.append(element("p", "muted", "Click for the rest."));
  /** @param {number} at @param {number} size @param {number} limit */
  const beside = (at, size, limit) => `${Math.max(0, at + 14 + size < limit ? at + 14 : at - 14 - size)}px`;
  tooltip.style.top = beside(clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.left = beside(clientX, tooltip.offsetWidth, innerWidth);
}

/** Inspects `sample`, and brings it into view. @param {import("./view.js").MapView[]} views @param {number} sample */
export function inspect(views, sample) {
  update({ focus: sample });
  views.forEach((view) => view.reveal(sample));
}

/** @param {Dataset} data @param {import("./view.js").MapView[]} views */
function neighborList(data, views) {
  const { neighborhood, layout } = views[state.active];
  if (!neighborhood?.truth.length) return [];
  const { truth, ranks } = neighborhood;
  const size = data.manifest.neighborhood;
  const kept = ranks.filter((rank) => rank <= size).length;
  const crosses = data.neighbors.length === size && " Crosses mark false neighbors.";
  const { classes } = state;
  const rows = truth.map((other, index) =>
    button(
      "row",
      () => {
        inspect(views, other);
        byId("sample").querySelector("button")?.focus();
      },
      swatch(colorOf(data, other)),
      element(
        "span",
        "lines",
        userText(titleOf(data, other)),
        classes && element("span", "name muted", String(valueOf(classes, other) ?? "")),
        data.texts.length > 0 && element("span", "excerpt muted", longestText(data, other)),
      ),
      element("span", "number", formatCount(ranks[index])),
    ),
  );
  const where = data.layouts.length > 1 ? `“${layout.title}”` : "the map";
  return [
    element(
      "p",
      "",
      element("b", "", `${kept} of its ${truth.length} true neighbors`),
      ` ${kept === 1 ? "is" : "are"} among its ${size} nearest in ${where}.`,
    ),
    element("p", "muted", "Lines lead to the true neighbors, so long ones show a tear.", crosses),
    element(
      "div",
      "list",
      element(
        "div",
        "row head",
        element("span", "name", "True neighbor"),
        element("span", "number", "Rank in the map"),
      ),
      ...rows,
    ),
  ];
}

/** @param {Dataset} data @param {import("./view.js").MapView[]} views */
export function showSample(data, views) {
  const panel = byId("sample");
  watch(["focus", "active", "variable", "given", "theme"], () => {
    const sample = state.focus;
    panel.hidden = sample < 0;
    if (panel.hidden) return;
    fill(
      panel,
      element(
        "div",
        "row",
        swatch(colorOf(data, sample)),
        userText(titleOf(data, sample), "h2"),
        button("", () => update({ focus: -1 }), "Close"),
      ),
      factsOf([...allLabels(data), ...data.measures], sample, state.active),
      ...textsOf(data, sample),
      ...neighborList(data, views),
    );
  });
  watch(["focus"], () => bringIntoView(panel));
}
