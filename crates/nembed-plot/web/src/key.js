// The strip under the maps, which is always in sight: what the colors are, and what is hidden.

import { gradient } from "./bar.js";
import { currentColoring } from "./coloring.js";
import { button, byId, element, fill, formatCount } from "./dom.js";
import { state, watch } from "./state.js";
import { showAll } from "./visibility.js";

/** @param {Dataset} data */
function colorKey(data) {
  const { variable } = state;
  if (!variable) return [];
  if (variable.kind === "classes") return [element("span", "cut muted", `Colored by ${variable.name}`)];
  const { colors, ticks } = currentColoring(data);
  const [low, , high] = ticks.map((tick) => element("span", "number", tick));
  const unit = element("span", "cut unit muted", variable.unit ?? "");
  return [element("b", "cut", variable.name), low, gradient("bar", colors), high, unit];
}

/** @param {Dataset} data */
export function showKey(data) {
  const [colors, hidden] = [element("div", "row"), element("span", "number")];
  const notice = element("div", "row", hidden, button("plain", showAll, "Unhide"));
  fill(byId("key"), colors, notice);
  watch(["variable", "theme"], () => fill(colors, ...colorKey(data)));
  watch(["shown"], () => {
    notice.hidden = !state.shown;
    fill(hidden, `${formatCount(state.shown?.reduce((sum, mark) => sum - mark, data.count) ?? 0)} hidden`);
  });
}
