// From the command to the lasso, on real data.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { drag, folder, ranking, run, withPage } from "./browser.js";

const root = resolve(import.meta.dirname, "../../../..");
const skip = !process.env.NEMBED_DATA && "NEMBED_DATA is not set";

function median(values) {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

test("lassoing the B cells of pbmc_facs lists their marker genes", { skip }, async () => {
  const input = (name) => resolve(root, process.env.NEMBED_DATA, "pbmc_facs", name);
  const [table, html] = [join(folder, "pbmc.csv"), join(folder, "pbmc.html")];
  const names = ["--labels", input("labels.txt"), "--features", input("features.txt")];
  run("nembed", "psne", input("counts.npz"), ...names, "-o", table, "--plot", html, "--quiet");
  assert.ok(statSync(html).size < 10e6);

  // A circle around the B cells, from their positions in the table and the way the page fits a map.
  const rows = readFileSync(table, "utf8")
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  const axes = [1, 2].map((field) => rows.map((row) => Number(row[field])));
  const cells = axes.map((axis) => axis.filter((_, row) => rows[row][3] === "CD19+ B"));
  const center = cells.map((axis) => median([...axis]));
  const radius = 2 * median(cells[0].map((x, cell) => Math.hypot(x - center[0], cells[1][cell] - center[1])));
  const [low, high] = [Math.min, Math.max].map((extreme) => axes.map((axis) => extreme(...axis)));
  await withPage("pbmc", {}, async (page) => {
    const { width, height } = await page.locator(".stage").boundingBox();
    const pixels = 0.9 * Math.min(width / (high[0] - low[0]), height / (high[1] - low[1]));
    const corner = (_, index) =>
      [Math.cos, Math.sin].map((part, axis) => {
        const position = center[axis] + radius * part((index * Math.PI) / 6);
        return ((position - (low[axis] + high[axis]) / 2) * pixels) / (Math.min(width, height) / 2);
      });
    // The drag must begin inside the map, so it starts from the middle of the cells.
    await page.keyboard.down("Shift");
    const circle = Array.from({ length: 13 }, corner);
    await drag(page, [[0, 1].map((axis) => (circle[0][axis] + circle[6][axis]) / 2), ...circle]);
    const genes = (await ranking(page)).map(([name]) => name);
    assert.equal(await page.locator("#selection dd").first().textContent(), "CD19+ B");
    assert.ok(genes.length === 10 && genes.includes("CD79A") && genes.includes("MS4A1"), genes.join());
  });
});
