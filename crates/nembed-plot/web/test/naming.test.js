// Finding out what is on a map: names, texts, search and undo.

import assert from "node:assert/strict";
import { test } from "node:test";
import { litQuarters, pixelAt, ranking, save, withPage } from "./browser.js";
import { expected } from "./pages.js";
import { lasso, namesOnMap, TOP_LEFT, zoom } from "./steps.js";

const TOPICS = ["baking", "hockey", "planet", "violin"];

test("classes are named on the map, and zooming in makes room for more", () =>
  withPage("many", { viewport: { width: 900, height: 500 } }, async (page) => {
    const before = await namesOnMap(page);
    await zoom(page, [0, 0], 2);
    assert.ok(before.length > 10 && (await namesOnMap(page)).some((name) => !before.includes(name)));
    await page.locator("#naming").selectOption("none");
    assert.deepEqual(await namesOnMap(page), []);
  }));

test("clusters are named by the engine's top features, and −1 is gray and has no name", () =>
  withPage("clusters", {}, async (page) => {
    const top = expected.counts.slice(0, 3).map(({ feature }) => `<b>gene${feature}</b>`);
    const names = await namesOnMap(page);
    assert.ok(names.length === 4 && names.includes(`0: ${top.join(", ")}`), names.join("\n"));
    const swatch = page.locator("#legend button", { hasText: "-1" }).locator(".swatch");
    assert.equal(await swatch.evaluate((node) => node.style.background), "rgb(217, 220, 224)");
  }));

test("texts name their clusters, and finer parts as one zooms in", () =>
  withPage("texts", {}, async (page) => {
    assert.deepEqual((await namesOnMap(page)).map((name) => name.match(/^\d: (\w+)/)[1]).sort(), TOPICS);
    assert.ok(!(await namesOnMap(page)).includes("goalie"));
    await zoom(page, [-0.65, 0.65], 2);
    assert.ok((await namesOnMap(page)).includes("goalie"), (await namesOnMap(page)).join("\n"));
  }));

test("without clusters, regions of the map are named", () =>
  withPage("unclustered", {}, async (page) => {
    const names = (await namesOnMap(page)).join();
    assert.deepEqual(
      TOPICS.filter((topic) => names.includes(topic)),
      TOPICS,
    );
  }));

test("a whole text shows on hover and click, and texts are searched and ranked", () =>
  withPage("texts", {}, async (page) => {
    await page.mouse.move(...(await pixelAt(page, [0, 0])));
    assert.equal(await page.locator("#tooltip .text").innerText(), `text ${expected.middle}`);
    assert.ok(await page.locator("#tooltip .texts").evaluate((node) => node.scrollHeight <= node.clientHeight));
    await page.mouse.click(...(await pixelAt(page, [0, 0])));
    assert.equal(await page.locator("#sample .text").innerText(), `text ${expected.middle}`);
    assert.equal(await page.locator("img").count(), 0);
    await page.keyboard.type("/The HOCKEY");
    await page.getByText("Select all 100 texts").click();
    assert.equal(await litQuarters(page), "1000");
    assert.equal((await ranking(page))[0][0], "hockey");
    assert.match((await save(page, "Save CSV")).toString(), /^sample,x,y,cluster,text\n.*,0,This is note 0 about/);
  }));

for (const [name, kind] of [
  ["counts", "counts"],
  ["measured", "values"],
  ["logged", "logs"],
  ["texts", "words"],
]) {
  test(`saved markers of ${kind} are the engine's, with their shares and weights`, () =>
    withPage(name, {}, async (page) => {
      await lasso(page);
      await ranking(page);
      const lines = (await save(page, "Save markers")).toString().trimEnd().split("\n");
      const [head, ...rows] = lines.map((line) => line.split(","));
      assert.equal(rows.length, expected[kind].length);
      expected[kind].forEach((marker, rank) => {
        // The side of its mean on which a constant lies is a matter of rounding.
        for (const field of marker.score === 0 ? ["score"] : head.slice(2)) {
          const own = rows[rank][head.indexOf(field)];
          assert.ok(Math.abs(own - marker[field]) < 1e-6, `${field} of ${rows[rank]} is not ${marker[field]}`);
        }
      });
    }));
}

test("search finds a class and isolates it", () =>
  withPage("counts", {}, async (page) => {
    await page.keyboard.type("/a & B");
    await page.keyboard.press("Enter");
    assert.equal(await litQuarters(page), "0100");
  }));

test("selections are named, undone, and saved as a labels file and as markers", () =>
  withPage("counts", {}, async (page) => {
    const size = () => page.locator("#selection h2").textContent();
    await lasso(page);
    await ranking(page);
    const markers = (await save(page, "Save markers"))
      .toString()
      .trimEnd()
      .split("\n")
      .map((line) => line.split(","));
    assert.deepEqual(markers.shift(), [
      "rank",
      "feature",
      "score",
      "inside",
      "outside",
      "share_inside",
      "share_outside",
      "weight",
    ]);
    assert.deepEqual(
      markers.map((row) => row[1]),
      expected.counts.map(({ feature }) => `<b>gene${feature}</b>`),
    );

    await lasso(
      page,
      TOP_LEFT.map(([x, y]) => [x < -0.5 ? x : 0.97, y]),
    );
    assert.equal(await size(), "200 samples");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Undo" }).click();
    assert.equal(await size(), "200 samples");
    await page.keyboard.press("Control+z");
    assert.equal(await size(), "100 samples");

    for (const [name, mirror] of [
      ["CD4/CD8, naive", 0],
      ["=B", -1],
      ["a mistake", 1],
    ]) {
      if (mirror)
        await lasso(
          page,
          TOP_LEFT.map(([x, y]) => [mirror * x, y]),
        );
      await page.getByLabel("A name for these").pressSequentially(`${name}\n`);
    }
    await page.getByRole("button", { name: "Undo" }).click();
    assert.deepEqual((await namesOnMap(page)).slice(0, 2), ["CD4/CD8, naive", "=B"]);
    const lines = (await save(page, "Save names")).toString().trimEnd().split("\n");
    assert.deepEqual(
      [lines.length, lines[0], lines[1], lines[101], lines[201]],
      [402, "sample,region", '<i>cell</i>-0,"CD4/CD8, naive"', "<i>cell</i>-100,'=B", "<i>cell</i>-200,"],
    );
    await page.keyboard.press("Escape");
    await page.locator("#color").selectOption({ label: "your names" });
    assert.equal(await litQuarters(page), "1100");
  }));

test("a far sample does not squeeze the rest, and zooming out reaches it", () =>
  withPage("far", {}, async (page) => {
    assert.equal(await litQuarters(page), "1111");
    assert.match(await page.locator("figcaption").textContent(), /zoom out for 1 far sample/);
    await zoom(page, [0, 0], -12);
    await lasso(
      page,
      TOP_LEFT.map(([x, y]) => [-x, y]),
    );
    assert.equal(await page.locator("#selection h2").textContent(), "1 sample");
  }));
