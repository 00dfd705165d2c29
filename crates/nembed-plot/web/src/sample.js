// One sample: the tooltip, and the panel with its true neighbors.

import { colorOf } from "./coloring.js";
import { valueOf } from "./data.js";
import { bringIntoView, button, byId, element, fill, formatNumber, swatch, userText } from "./dom.js";
import { state, update, watch } from "./state.js";

const MOST_TOOLTIP_LABELS = 6;

/** @param {Dataset} data @param {number} sample */
function titleOf(data, sample) {
  return data.manifest.names === undefined ? `Sample ${data.nameOf(sample)}` : data.nameOf(sample);
}

/** @param {Variable[]} variables @param {number} sample @param {number} layout */
function factsOf(variables, sample, layout) {
  const rows = [...new Set([...variables, state.variable ?? []].flat())].flatMap((variable) => {
    const value = valueOf(variable, sample, layout) ?? "–";
    return [userText(variable.name, "dt"), userText(typeof value === "number" ? formatNumber(value, 4) : value, "dd")];
  });
  return element("dl", "facts", ...rows);
}

/** Describes the hovered sample next to the pointer. @param {Dataset} data @param {number} layout @param {MouseEvent} at */
export function showTooltip(data, layout, { clientX, clientY }) {
  const [tooltip, sample] = [byId("tooltip"), state.hover];
  tooltip.hidden = sample < 0;
  if (tooltip.hidden) return;
  const heading = element("div", "row", swatch(colorOf(data, sample, layout)), userText(titleOf(data, sample), "b"));
  fill(tooltip, heading, factsOf(data.labels.slice(0, MOST_TOOLTIP_LABELS), sample, layout));
  tooltip.style.left = "0";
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
  const classes = [state.variable, ...data.labels].find((variable) => variable?.kind === "classes");
  const rows = truth.map((other, index) =>
    button(
      "row",
      () => {
        inspect(views, other);
        byId("sample").querySelector("button")?.focus();
      },
      swatch(colorOf(data, other)),
      userText(titleOf(data, other)),
      classes ? element("span", "name muted", String(valueOf(classes, other) ?? "")) : null,
      element("span", "number", formatNumber(ranks[index])),
    ),
  );
  const where = views.length > 1 ? `“${layout.title}”` : "the map";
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
  watch(["focus", "active", "variable", "theme"], () => {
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
      factsOf([...data.labels, ...data.measures], sample, state.active),
      ...neighborList(data, views),
    );
  });
  watch(["focus"], () => bringIntoView(panel));
}
