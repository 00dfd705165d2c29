// The table of the features or words that set a selection apart.

import { button, element, formatNumber, formatPercent, userText } from "./dom.js";
import { colorByFeature } from "./legend.js";
import { heldFeatures } from "./origin.js";
import { wordVariable } from "./sources.js";
import { colorBy } from "./state.js";
import { saveMarkers } from "./tables.js";

const FEATURES_AT_A_TIME = 10;

/** @param {Dataset} data @param {Source} source @param {import("./rank.js").Marker[]} markers */
export function markerTable(data, source, markers) {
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
      ...numbers("these", "others", scoreName),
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
    areMeasured
      ? "The columns are the means of the two sides."
      : "The columns are the shares of the two sides that have it.",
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
