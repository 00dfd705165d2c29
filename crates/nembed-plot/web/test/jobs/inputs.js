// Small inputs for the command, whose pages the jobs are done on. Each map has a group in each corner of a square.

import { writeFileSync } from "node:fs";
import { scatterHash } from "../../src/geometry.js";
import { inFolder, run } from "../browser.js";

export const TYPES = ["CD4 T", "CD8 T", "B", "monocyte"];
const MARKERS = { CD84: [3], CD3D: [0, 1], CD4: [0], CD8A: [1], CD79A: [2], MS4A1: [2], LYZ: [3] };
const GENES = [...Object.keys(MARKERS), ...Array.from({ length: 25 }, (_, gene) => `gene${gene}`)];

let draws = 0;
const random = () => scatterHash(draws++);

function poisson(rate) {
  let count = 0;
  for (let product = random(); product > Math.exp(-rate); product *= random()) count++;
  return count;
}

export function writeTable(name, rows) {
  writeFileSync(inFolder(name), [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n"));
}

export function nembed(line) {
  return run("nembed", ...line.split(" "), "--quiet");
}

/** A place near a corner: top left, top right, bottom left or bottom right. The first of each is the outermost. */
function place(corner, isFirst) {
  const along = (sign) => (isFirst ? 1.4 * sign : sign + 0.6 * (random() - 0.5));
  return { x: along(corner % 2 ? 1 : -1), y: along(corner < 2 ? 1 : -1) };
}

export function cells(count, types, prefix = "c") {
  return Array.from({ length: count }, (_, row) => {
    const type = types[Math.floor((row * types.length) / count)];
    const rate = (gene) => (gene in MARKERS ? (MARKERS[gene].includes(type) ? 14 : 0.03) : 2);
    return {
      cell: prefix + row,
      ...Object.fromEntries(GENES.map((gene) => [gene, poisson(rate(gene))])),
      type: TYPES[type],
    };
  });
}

// Each type's cells are also four trials of 25 steps.
writeTable("cells.csv", cells(400, [0, 1, 2, 3]));
writeTable(
  "map.csv",
  Array.from({ length: 400 }, (_, row) => ({
    sample: `c${row}`,
    ...place(Math.floor(row / 100), row % 100 === 0),
    donor: row % 4 ? "healthy" : "ill",
    depth: row / 2,
    step: row % 25,
    trial: `t${Math.floor(row / 25)}`,
  })),
);
nembed("plot map.csv --data cells.csv --labels type -o cells.html");

/** The words of each corner's coarse cluster and its own, and of the fine clusters in its outer and inner half. */
export const TOPICS = [
  ["sport", "hockey", "goalie", "puck"],
  ["nature", "bird", "sparrow", "heron"],
  ["sport", "tennis", "racket", "volley"],
  ["nature", "forest", "oak", "fern"],
];
const notes = Array.from({ length: 800 }, (_, row) => {
  const corner = Math.floor(row / 200);
  const { x, y } = place(corner, row % 200 === 0);
  const half = Number(Math.abs(x) < 1);
  const [coarse, topic, ...fine] = TOPICS[corner];
  // The larger the cluster, the more of its texts have its word.
  const words = [
    coarse,
    row % 4 > 0 && topic,
    row % 2 > 0 && fine[half],
    row % 50 === 7 ? "cat" : row % 5 || "category",
  ];
  const text = `Note ${row} is about the ${words.filter((word) => word.length).join(" and the ")} that we used.`;
  // A few notes on birds lie in the far corner.
  const at = corner === 1 && row % 40 === 39 ? place(2) : { x, y };
  return { ...at, cluster_coarse: corner % 2, cluster: corner, cluster_fine: 2 * corner + half, text };
});
const recipes = Array.from({ length: 12 }, (_, row) => ({
  ...{ x: 0.02 * random(), y: 0.02 * random(), cluster_coarse: 2, cluster: 4, cluster_fine: 8 },
  text: `Recipe ${row} is about the sourdough that we used${row ? "" : " in Zürich"}.`,
}));
writeTable("notes.csv", [...notes, ...recipes]);
nembed("plot notes.csv --labels cluster -o notes.html");
