// What tells groups of samples apart: the input's features, or the words of its texts.

import { readSource } from "./data.js";

/**
 * The sources that the page has, the more telling first. Texts say more than the numbers of their embeddings.
 * @param {Dataset} data @returns {SourceName[]}
 */
export function sourceNames({ manifest }) {
  /** @type {SourceName[]} */
  const names = manifest.features?.named ? ["features", "words"] : ["words", "features"];
  return names.filter((name) => manifest[name]?.blocks.length);
}

/** @type {Promise<Source> | undefined} */
let words;

/** @param {Dataset} data @param {SourceName} name @returns {Promise<Source>} */
export async function sourceOf(data, name) {
  return name === "words" ? (words ??= readSource(data.manifest.words)) : data;
}

/** The samples that have `word`, as a class. @param {Dataset} data @param {Feature} word @returns {Promise<Classes>} */
export async function wordVariable({ count }, word) {
  const codes = new Uint32Array(count).fill(1);
  for (const sample of (await word.load()).samples) codes[sample] = 0;
  const classes = [`with “${word.name}”`, "without"];
  return { kind: "classes", name: word.name, classes, short: classes, codes, unassigned: 1 };
}
