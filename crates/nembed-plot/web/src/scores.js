// How far to trust the maps.

import { byId, element, fill, formatPercent, meter, userText } from "./dom.js";

const MOST_DIGITS = 4;

/**
 * Each score's heading and meaning, and what one value of it says.
 * @type {Record<string, { title: string, meaning: string, reading?: (value: number) => string, digits?: number } | undefined>}
 */
const SCORES = {
  neighbor_recall: {
    title: "Neighbor recall",
    meaning: "The share of a sample's nearest neighbors that stay its nearest in the map.",
    reading: (value) =>
      `On average, ${formatPercent(value)} of a sample's nearest neighbors stay its nearest in the map.`,
  },
  false_gaps: {
    title: "False gaps",
    meaning: "The share of links between neighbors in the data that cross empty space in the map. Lower is better.",
    reading: (value) =>
      `${formatPercent(value)} of the links between neighbors in the data cross empty space in the map. ` +
      "Lower is better: the more there are, the less a gap between clusters means.",
  },
  trustworthiness: {
    title: "Trustworthiness",
    meaning: "Near 1 when samples that are close in the map are close in the data.",
  },
  continuity: {
    title: "Continuity",
    meaning: "Near 1 when samples that are close in the data stay close in the map.",
  },
  distance_correlation: {
    title: "Distance correlation",
    meaning: "How well distances in the map follow those in the data.",
    reading(value) {
      if (value >= 0.8) return "Long distances in the map follow those in the data closely.";
      if (value >= 0.5) return "Long distances in the map are only a rough guide to those in the data.";
      return "Do not read much into how far apart the clusters are.";
    },
  },
  distance_rank_correlation: {
    title: "Distance rank correlation",
    meaning: "How well the map keeps which pairs are farther apart.",
  },
  label_accuracy: {
    title: "Label accuracy",
    meaning: "The share of samples that have the commonest label around them in the map.",
    reading: (value) => `${formatPercent(value)} of samples have the commonest label around them in the map.`,
  },
  label_r2: {
    title: "Label R²",
    meaning: "The share of a measurement's variance that the samples around each one in the map predict. 1 is best.",
  },
  deviance_explained: {
    title: "Deviance explained",
    meaning:
      "How well a map of half of the counts predicts the other half. A random map scores 0. Most of the deviance " +
      "is counting noise, so good maps also score far below 1, and small differences matter.",
    digits: 4,
  },
  reproducibility: {
    title: "Reproducibility",
    meaning: "Near 1 when a map of a subsample has the same layout.",
  },
};

/** What is known of a score. A further column of labels follows the name in brackets. @param {string} name */
function describe(name) {
  const [key] = name.split(" ");
  const known = SCORES[key];
  return known && { ...known, title: known.title + name.slice(key.length) };
}

/** @param {Node} heading @param {number} value @param {number} digits */
function scoreRow(heading, value, digits, isBest = false) {
  const mark = isBest && element("span", "best", "best");
  return element("div", "row", heading, mark, meter(value), element("b", "number", value.toFixed(digits)));
}

/**
 * One score of several maps, with the digits that tell them apart. Those that are best or nearly so share a mark.
 * @param {string} name @param {Dataset} data
 */
function compareScores(name, { layouts, manifest }) {
  const entries = layouts.flatMap(({ title, scores }, index) =>
    scores.filter((score) => score[0] === name).map(([, value]) => ({ title, value, index })),
  );
  const rounded = (/** @type {number} */ digits) => entries.map(({ value }) => Number(value.toFixed(digits)));
  let digits = describe(name)?.digits ?? 2;
  while (new Set(rounded(digits)).size < new Set(rounded(MOST_DIGITS)).size) digits++;
  const best = new Map(manifest.verdict?.best).get(name) ?? [];
  const rows = entries.map(({ title, value, index }) => scoreRow(userText(title), value, digits, best.includes(index)));
  return best.length === layouts.length ? [element("p", "", "All are nearly tied."), ...rows] : rows;
}

/** @param {Dataset} data */
export function showScores(data) {
  const { layouts, manifest } = data;
  byId("verdict").hidden = !manifest.verdict;
  fill(byId("verdict"), element("h2", "", "Which map to use"), userText(manifest.verdict?.sentence ?? "", "p"));
  const blocks = [...new Map(layouts.flatMap(({ scores }) => scores))].map(([name, value]) => {
    const { title = name.replaceAll("_", " "), meaning = "", reading, digits = 2 } = describe(name) ?? {};
    if (layouts.length === 1) {
      const row = scoreRow(userText(title), value, digits);
      return element("div", "", row, element("p", "muted", reading?.(value) ?? meaning));
    }
    return element(
      "div",
      "",
      element("h3", "", userText(title)),
      element("p", "muted", meaning),
      ...compareScores(name, data),
    );
  });
  const spaces = [...new Set(layouts.map(({ space }) => space))].filter(Boolean);
  byId("scores").hidden = blocks.length === 0;
  fill(
    byId("scores"),
    element("h2", "", `How far to trust ${layouts.length > 1 ? "these maps" : "this map"}`),
    manifest.verdict && element("p", "muted", "Maps that nearly tie for the best score share its mark."),
    ...blocks,
    spaces.length > 0 && element("p", "muted", `Measured in: ${spaces.join("; ")}.`),
  );
}
