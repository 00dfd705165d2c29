// Reads what `src/page/pack.rs` wrote.

import { byId } from "./dom.js";

const blobs = [...document.querySelectorAll(".blob")];

/** @param {BlobId} id @param {number} part */
function inflate(id, part) {
  const text = atob((blobs[id].textContent ?? "").split(" ")[part]);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** @param {BlobId} id */
async function readWords(id, part = 0) {
  const planes = new Uint8Array(await inflate(id, part).arrayBuffer());
  const count = planes.length / 4;
  const words = new Uint32Array(count);
  for (let i = 0; i < count; i++) {
    words[i] = planes[i] | (planes[count + i] << 8) | (planes[2 * count + i] << 16) | (planes[3 * count + i] << 24);
  }
  return words;
}

/** @param {BlobId} id */
async function readFloats(id) {
  return new Float32Array((await readWords(id)).buffer);
}

/** @param {Manifest["columns"][number]} column @param {number} index @returns {Promise<Variable | Texts>} */
async function readColumn({ name, kind, blobs: [values, classes] }, index) {
  name ||= index ? `label ${index + 1}` : "label";
  if (kind === "texts") return { kind, name, texts: await inflate(values, 0).json() };
  const words = await readWords(values);
  if (kind === "classes") return { kind, name, codes: words, ...(await inflate(classes, 0).json()) };
  const halves = words.map((_, i) => words[(i >> 1) + (i & 1) * (words.length / 2)]);
  return { kind, name, values: [new Float64Array(halves.buffer)] };
}

/** A block's features. Their values are unpacked when one is first used. @param {BlobId} id */
async function readBlock(id) {
  /** @type {[name: string, column: number, entries: number, offset: number][]} */
  const descriptions = await inflate(id, 0).json();
  const unpack = async () => {
    const words = await readWords(id, 1);
    const values = new Float32Array(words.buffer, 2 * words.length);
    let start = 0;
    return descriptions.map(([, , entries]) => {
      const samples = words.subarray(start, start + entries);
      for (let i = 1; i < entries; i++) samples[i] += samples[i - 1];
      return { samples, values: values.subarray(start, (start += entries)) };
    });
  };
  /** @type {ReturnType<typeof unpack> | undefined} */
  let unpacked;
  return descriptions.map(([name, column, , offset], index) => ({
    name,
    column,
    offset,
    load: async () => (await (unpacked ??= unpack()))[index],
  }));
}

/** @param {SourceEntry | null | undefined} entry @returns {Promise<Source>} */
export async function readSource(entry) {
  const [depths, lengths] = await Promise.all(
    [entry?.depths, entry?.lengths].map((id) => (typeof id === "number" ? readFloats(id) : null)),
  );
  const blocks = await Promise.all((entry?.blocks ?? []).map(readBlock));
  return {
    features: blocks.flat().sort((a, b) => a.column - b.column),
    total: entry?.total ?? 0,
    contrast: entry?.contrast ?? "standardized_difference",
    depths,
    exposures: lengths ?? depths,
    commonplace: entry?.commonplace ?? Infinity,
  };
}

/** @param {Manifest} manifest @param {Float32Array | null} depths */
async function readMeasures({ views, count }, depths) {
  /** @type {Numbers[]} */
  const measures = [];
  /** @param {"recall" | "novelty"} field @param {Omit<Numbers, "kind" | "values">} description */
  const add = async (field, description) => {
    const ids = views.map((view) => view[field]);
    if (ids.every((id) => id === undefined)) return;
    const values = ids.map((id) => (id === undefined ? new Float32Array(count).fill(NaN) : readFloats(id)));
    measures.push({ kind: "numbers", values: await Promise.all(values), ...description });
  };
  await add("recall", {
    name: "neighbor recall",
    range: [0, 1],
    about: "The share of a sample's true neighbors that the map keeps next to it. Trust detail less where it is low.",
  });
  await add("novelty", {
    name: "novelty",
    about: "Near 1, a sample is like those the map was fitted on. Well above 1 it is not, and its place means little.",
  });
  const about = "A sample's total count, on a log scale.";
  if (depths) measures.push({ kind: "numbers", name: "depth", values: [depths], log: true, about });
  return measures;
}

/** @returns {Promise<Dataset>} */
export async function readDataset() {
  /** @type {Manifest} */
  const manifest = JSON.parse(byId("manifest").textContent ?? "");
  const { count, features } = manifest;
  /** @type {string[] | null} */
  const names = manifest.names === undefined ? null : await inflate(manifest.names, 0).json();
  const rows = manifest.rows === undefined ? null : await readWords(manifest.rows);
  const source = await readSource(features);
  const layouts = manifest.views.map(async (view) => {
    const all = await readFloats(view.positions);
    const axes = Array.from({ length: view.dims }, (_, axis) => all.subarray(axis * count, (axis + 1) * count));
    return { ...view, axes };
  });
  const columns = await Promise.all(manifest.columns.map(readColumn));
  const texts = columns.filter((column) => column.kind === "texts");
  return {
    ...source,
    manifest,
    texts,
    count,
    nameOf: (sample) => names?.[sample] ?? String(rows?.[sample] ?? sample),
    layouts: await Promise.all(layouts),
    labels: columns.filter((column) => column.kind !== "texts"),
    measures: await readMeasures(manifest, source.depths),
    neighbors: await Promise.all(manifest.neighbors.map((id) => readWords(id))),
  };
}

/** What the page calls a sample. @param {Dataset} data @param {number} sample */
export function titleOf(data, sample) {
  return data.manifest.names === undefined ? `Sample ${data.nameOf(sample)}` : data.nameOf(sample);
}

/**
 * One feature's level in every sample. Counts are normalized as in a figure: to the median depth, then log(1 + x).
 * @param {Dataset} data @param {Feature} feature @returns {Promise<Numbers>}
 */
export async function featureVariable({ count, depths, manifest }, { name, offset, load }) {
  const { samples, values } = await load();
  const all = new Float64Array(count);
  samples.forEach((sample, entry) => (all[sample] = values[entry] + offset));
  if (!depths || !manifest.normalize) return { kind: "numbers", name, values: [all] };
  const sorted = depths.filter((depth) => depth > 0).sort();
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const levels = all.map((value, sample) => value && Math.log1p((value * median) / depths[sample]));
  const about = "log(1 + count), with each sample scaled to the median depth.";
  return { kind: "numbers", name, values: [levels], counts: Float32Array.from(all), about };
}

/** A sample's class or number; `null` if it is missing. @param {Variable} variable @param {number} sample */
export function valueOf(variable, sample, layout = 0) {
  if (variable.kind === "classes") return variable.classes[variable.codes[sample]] ?? null;
  const value = (variable.values[layout] ?? variable.values[0])[sample];
  return Number.isFinite(value) ? value : null;
}
