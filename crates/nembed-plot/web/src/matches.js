// What a query matches: features, classes, samples and texts.

import { classTitle, titleOf } from "./data.js";
import { counted, formatCount } from "./dom.js";
import { colorByFeature } from "./legend.js";
import { inspect } from "./sample.js";
import { allLabels, select, update } from "./state.js";
import { isShown, showOnly } from "./visibility.js";

/** The letters shown before and after a match in a text. */
const CONTEXT = 50;
/** How well a name matches: it is the query, or is in another case, has it as a word, starts with it, or holds it. */
const [SAME, RECASED, WORD, START, INSIDE, TIERS] = [0, 1, 2, 3, 4, 5];
/** A letter or digit of a script that has spaces between its words. */
const SPACED =
  "(?![\\p{sc=Han}\\p{sc=Hira}\\p{scx=Kana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmr}\\p{sc=Mymr}])[\\p{L}\\p{N}\\p{M}]";

/**
 * A line of the list. The lower its tier, the better it matches. A line without `choose` lists more matches.
 * @typedef {{ name: string, kind: string, tier: number, choose?(): void }} Match
 */

/** Finds `query` in any case, where it is not part of a longer word. @param {string} query */
function wordPattern(query) {
  const before = new RegExp(`^${SPACED}`, "u").test(query) ? `(?<!${SPACED})` : "";
  const after = new RegExp(`${SPACED}$`, "u").test(query) ? `(?!${SPACED})` : "";
  return new RegExp(before + query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + after, "iu");
}

/** The indices of the `count` names that contain `query`, by tier. @param {number} count @param {(index: number) => string} nameOf @param {string} query */
function findNames(count, nameOf, query) {
  /** @type {number[][]} */
  const tiers = Array.from({ length: TIERS }, () => []);
  const [lower, word] = [query.toLowerCase(), wordPattern(query)];
  for (let index = 0; index < count; index++) {
    const name = nameOf(index);
    const at = name.toLowerCase().indexOf(lower);
    if (at < 0) continue;
    // CD8 starts CD8A, but CD84 has another number.
    const starts = at === 0 && !/^\d\d$/.test(name.slice(query.length - 1, query.length + 1));
    const whole = name === query ? SAME : RECASED;
    tiers[name.length === query.length ? whole : word.test(name) ? WORD : starts ? START : INSIDE].push(index);
  }
  return tiers;
}

/** The part of `text` around `query`. @param {string} text @param {string} query */
function excerpt(text, query) {
  const word = text.search(wordPattern(query));
  const at = word >= 0 ? word : text.toLowerCase().indexOf(query.toLowerCase());
  const [start, end] = [Math.max(0, at - CONTEXT), at + query.length + CONTEXT];
  return (start > 0 ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : "");
}

/** A line that selects the shown samples of `tiers`, if there are any. @param {number[][]} tiers @param {string} noun @param {string} how @param {string} kind */
function selecting(tiers, noun, how, kind) {
  const samples = tiers.flat().filter(isShown);
  const name = `Select ${samples.length > 1 ? "all" : "the"} ${counted(samples.length, noun)} ${how}`;
  return samples.length > 0 ? [{ name, kind, tier: TIERS, choose: () => select(samples.sort((a, b) => a - b)) }] : [];
}

/**
 * Up to `most` matches of each kind, the best first, and a last line that says how many there are if there are more.
 * @param {Dataset} data @param {import("./view.js").MapView[]} views @param {string} query @param {number} most
 */
export function findMatches(data, views, query, most) {
  /** @type {Match[]} */
  const matches = [];
  let [listed, total] = [0, 0];
  // Among texts, a whole word is more likely meant than a part of a name. Elsewhere the start of a name is as likely.
  const rank = (/** @type {number} */ tier) =>
    tier > WORD && data.texts.length > 0 ? TIERS + tier : tier === START ? WORD : tier;
  /** @param {number[][]} tiers @param {(index: number) => Omit<Match, "tier">} describe */
  const add = (tiers, describe, rankOf = rank) => {
    const best = tiers
      .flatMap((indices, tier) => indices.slice(0, most).map((index) => ({ index, tier })))
      .slice(0, most);
    matches.push(...best.map(({ index, tier }) => ({ ...describe(index), tier: rankOf(tier) })));
    listed += best.length;
    total += tiers.reduce((sum, { length }) => sum + length, 0);
  };

  const { features } = data;
  const named = findNames(features.length, (index) => features[index].name, query);
  // Of the names that start alike, the shortest is the likeliest.
  named[START].sort((a, b) => features[a].name.length - features[b].name.length);
  add(named, (index) => ({
    name: features[index].name,
    kind: "feature",
    choose() {
      // A faded map would hide where the feature is.
      update({ fade: false });
      colorByFeature(data, features[index]);
    },
  }));
  for (const variable of allLabels(data).filter((label) => label.kind === "classes")) {
    const nameOf = (/** @type {number} */ code) => classTitle(variable, code);
    add(findNames(variable.classes.length, nameOf, query), (code) => ({
      name: nameOf(code),
      kind: variable.numbered ? "class" : variable.name,
      choose: () => showOnly(variable, code),
    }));
  }
  // Samples without names are found by their number, with or without the word before it.
  const number = data.manifest.names === undefined && query.replace(/^sample\s*#?/i, "").replaceAll(",", "");
  const samples = findNames(data.count, data.nameOf, number || query);
  /** @param {number[][]} tiers @param {string} noun @param {string} column */
  const offerAll = (tiers, noun, column) => {
    matches.push(...selecting(tiers.slice(0, START), noun, `with the word “${query}”`, `in ${column}`));
    if (tiers[START].length + tiers[INSIDE].length === 0) return;
    const lines = selecting(tiers, noun, `with “${query}”, also inside words`, `in ${column}`);
    matches.push(...lines.map((line) => ({ ...line, tier: TIERS + START })));
  };
  if (number === false) offerAll(samples, "sample", "their names");
  add(samples, (sample) => ({ name: titleOf(data, sample), kind: "sample", choose: () => inspect(views, sample) }));
  for (const { name, texts } of data.texts) {
    const found = findNames(data.count, (sample) => texts[sample], query);
    offerAll(found, "text", name);
    add(
      found,
      (sample) => ({ name: excerpt(texts[sample], query), kind: name, choose: () => inspect(views, sample) }),
      (tier) => TIERS + 0.5 + tier,
    );
  }
  matches.sort((a, b) => a.tier - b.tier);
  const name = `These are ${formatCount(listed)} of ${formatCount(total)} matches. Show more`;
  return total > listed ? [...matches, { name, kind: "", tier: Infinity }] : matches;
}
