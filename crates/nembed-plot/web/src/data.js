// Reads what `src/page/pack.rs` wrote.

import { byId } from "./dom.js";
import { asGiven } from "./given.js";
import { linkSamples } from "./tracks.js";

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

/** @param {ColumnEntry} column @param {number} index @returns {Promise<Variable | Texts>} */
async function readColumn({ name, kind, unit, about, blobs: [values, classes] }, index) {
  name ||= index ? `label ${index + 1}` : "label";
  if (kind === "texts") return { kind, name, texts: await inflate(values, 0).json() };
  const words = await readWords(values);
  if (kind === "classes") return { kind, name, about, codes: words, ...(await inflate(classes, 0).json()) };
  const halves = words.map((_, i) => words[(i >> 1) + (i & 1) * (words.length / 2)]);
  const numbers = { name, unit, about, values: [new Float64Array(halves.buffer)] };
  return kind === "levels" ? { ...numbers, kind: "numbers", hasAbsences: true } : { ...numbers, kind };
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
  const description = { unit: "total count", about: "A sample's total count, on a log scale.", log: true };
  if (depths) measures.push({ kind: "numbers", name: "depth", values: [depths], hasAbsences: true, ...description });
  return measures;
}

/** A measure that a label repeats is offered once. One that only shares its name gets another. @param {Numbers[]} measures @param {Variable[]} labels */
function besides(measures, labels) {
  return measures.flatMap((measure) => {
    const twin = labels.find(({ name }) => name === measure.name);
    const repeats = measure.values[0].every(
      (value, sample) => twin && Math.fround(Number(valueOf(twin, sample))) === value,
    );
    if (twin && repeats && twin.kind === "numbers") Object.assign(twin, { ...measure, values: twin.values });
    return !twin ? measure : repeats ? [] : { ...measure, name: measure.unit ?? `the map's ${measure.name}` };
  });
}

/** A short text that stands for the contents of some blobs (FNV-1a). @param {(BlobId | undefined)[]} ids */
function keyOf(ids) {
  const text = ids.map((id) => blobs[id ?? -1]?.textContent).join();
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length}-${hash >>> 0}`;
}

/** @param {Manifest} manifest @returns {Promise<Reference | null>} */
async function readReference({ reference }) {
  if (!reference) return null;
  const labels = (await Promise.all(reference.columns.map(readColumn))).filter((column) => column.kind === "classes");
  return { ...reference, labels, novel: await readWords(reference.novel) };
}

/** The columns that have a part to play. @param {Manifest} manifest @param {Variable[]} variables */
function findRoles({ roles, hierarchies }, variables) {
  const classes = (/** @type {string | null} */ name) =>
    variables.filter((own) => own.kind === "classes").find((own) => own.name === name) ?? null;
  const time = variables.filter((own) => own.kind !== "classes").find((own) => own.name === roles.time) ?? null;
  const given = classes(roles.given);
  return {
    labels: variables.filter((own) => own !== given),
    given: given && asGiven(given.classes, given.codes),
    split: classes(roles.split),
    time,
    links: linkSamples(time, classes(roles.track)),
    hierarchies: hierarchies.map((names) => names.flatMap((name) => classes(name) ?? [])),
  };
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
    const length = all.length / view.dims;
    const drawn = Array.from({ length: view.dims }, (_, axis) => all.subarray(axis * length, (axis + 1) * length));
    return { ...view, drawn, axes: drawn.map((axis) => axis.subarray(0, count)) };
  });
  const columns = await Promise.all(manifest.columns.map(readColumn));
  const texts = columns.filter((column) => column.kind === "texts");
  const variables = columns.filter((column) => column.kind !== "texts");
  return {
    ...source,
    ...findRoles(manifest, variables),
    mapKey: keyOf([manifest.views[0].positions, manifest.names]),
    givenKey: keyOf(manifest.columns.find(({ name }) => name === manifest.roles.given)?.blobs ?? []),
    reference: await readReference(manifest),
    manifest,
    texts,
    count,
    nameOf: (sample) => names?.[sample] ?? String(rows?.[sample] ?? sample),
    layouts: await Promise.all(layouts),
    measures: besides(await readMeasures(manifest, source.depths), variables),
    neighbors: await Promise.all(manifest.neighbors.map((id) => readWords(id))),
  };
}

/** What the page calls a sample. @param {Dataset} data @param {number} sample */
export function titleOf(data, sample) {
  return data.manifest.names === undefined ? `Sample ${data.nameOf(sample)}` : data.nameOf(sample);
}

/** What the page calls a class. @param {Classes} variable @param {number} code */
export function classTitle({ name, classes, numbered }, code) {
  return code >= classes.length ? "no label" : numbered ? `${name} ${classes[code]}` : classes[code];
}

/**
 * One feature's level in every sample. Counts are normalized as in a figure: to the median depth, then log(1 + x).
 * @param {Dataset} data @param {Feature} feature @returns {Promise<Numbers>}
 */
export async function featureVariable({ count, contrast, depths, manifest }, { name, offset, load }) {
  const { samples, values } = await load();
  const all = new Float64Array(count);
  samples.forEach((sample, entry) => (all[sample] = values[entry] + offset));
  const shared = { name, unit: manifest.unit, hasAbsences: contrast !== "standardized_difference" };
  if (!depths || !manifest.normalize) return { kind: "numbers", ...shared, values: [all] };
  const sorted = depths.filter((depth) => depth > 0).sort();
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const levels = all.map((value, sample) => value && Math.log1p((value * median) / depths[sample]));
  const about = "log(1 + count), with each sample scaled to the median depth.";
  return { kind: "numbers", ...shared, values: [levels], counts: Float32Array.from(all), about };
}

/** A sample's class or number; `null` if it is missing. @param {Variable} variable @param {number} sample */
export function valueOf(variable, sample, layout = 0) {
  if (variable.kind === "classes") return variable.classes[variable.codes[sample]] ?? null;
  const value = (variable.values[layout] ?? variable.values[0])[sample];
  return Number.isFinite(value) ? value : null;
}
