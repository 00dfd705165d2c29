// Looking at a map: hovering, selecting, ranking and saving.

import assert from "node:assert/strict";
import { test } from "node:test";
import { coloredQuarters, drag, litQuarters, pixelAt, ranking, save, withPage } from "./browser.js";
import { expected } from "./pages.js";
import { TOP_LEFT } from "./steps.js";

async function assertRanking(page, markers) {
  await ranking(page);
  while (await page.getByText("More features").isVisible())
    await page.getByText("More features").dispatchEvent("click");
  const rows = await ranking(page);
  assert.deepEqual(
    rows.map(([name]) => name),
    markers.map(({ feature }) => `<b>gene${feature}</b>`),
  );
  rows.forEach((row, index) => assert.ok(Math.abs(row[3].replace("−", "-") - markers[index].score) < 0.00501));
}

test("hovering names a sample, a click lists its true neighbors, and hostile names stay text", () =>
  withPage("counts", {}, async (page) => {
    await page.mouse.move(...(await pixelAt(page, [0, 0])));
    const facts = await page.locator("#tooltip .name").allTextContents();
    assert.deepEqual(facts, ["<i>cell</i>-400", "<u>type</u>", "<!--<script>", "age", "40"]);
    await page.mouse.click(...(await pixelAt(page, [0, 0])));
    const neighbors = await page.locator("#sample .list button .name:not(.muted)").allTextContents();
    assert.deepEqual(neighbors, ["<i>cell</i>-0", "<i>cell</i>-1", "<i>cell</i>-2"]);
    // The four outermost corners are the farthest samples from the middle.
    assert.equal(await page.locator("#sample .list button .number").first().textContent(), "397");
    assert.equal(await page.title(), "</title><h1>@@script@@");
    assert.deepEqual((await page.locator("#legend .name").allTextContents()).sort(), [...expected.classes].sort());
    assert.equal(await page.locator("pre").textContent(), "nembed tsne '</pre>flat.csv'");
    assert.equal(await page.locator("img, i, u").count(), 0);
    assert.match(
      await page.locator("#scores").textContent(),
      /39% of a sample's nearest.*follow those in the data.*7% of the links.*Lower is better/,
    );
  }));

test("a lasso ranks counts as the engine does, and a ranked feature colors the map", () =>
  withPage("counts", {}, async (page) => {
    await page.getByRole("button", { name: "Lasso" }).click();
    await drag(page, TOP_LEFT);
    assert.equal(await page.locator("#selection h2").textContent(), "100 samples");
    assert.equal(await litQuarters(page), "1000");
    await assertRanking(page, expected.counts);
    assert.match(await page.locator("#selection").textContent(), /holds all 300 features/);
    await page.locator(".markers button").first().click();
    await page.locator(".ramp").waitFor();
    assert.equal(await page.locator("#color :checked").textContent(), `<b>gene${expected.counts[0].feature}</b>`);
  }));

test("the legend isolates classes, which are saved as CSV and PNG", () =>
  withPage("counts", {}, async (page) => {
    assert.equal(await litQuarters(page), "1111");
    await page.locator("#legend").getByText("=1+1").click();
    assert.equal(await litQuarters(page), "0010");
    const quarters = await coloredQuarters(page, await save(page, "Save PNG"), 0.75);
    assert.deepEqual(
      quarters.map((count) => count > 0),
      [false, false, true, false],
    );
    for (const name of ["细胞", "a & b"]) await page.locator("#legend").getByText(name).click();
    await page.getByText("Select these").click();
    const lines = (await save(page, "Save CSV")).toString().trimEnd().split("\n");
    assert.equal(lines.length, 301);
    assert.deepEqual(
      [0, 1, 101, 201].map((line) => lines[line]),
      [
        "\ufeffsample,x,y,<u>type</u>,age",
        '<i>cell</i>-100,1.4,1.4,"a & b, ""c""",10',
        "<i>cell</i>-200,-1.4,-1.4,'=1+1,20",
        "<i>cell</i>-300,1.4,-1.4,细胞,30",
      ],
    );
  }));

test("a 3-D map turns, and other values are ranked as the engine does", () =>
  withPage("solid", { colorScheme: "dark" }, async (page) => {
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 20, 23)");
    await page.locator("#legend").getByText(expected.classes[0]).click();
    const before = await litQuarters(page);
    await drag(page, [
      [-0.7, 0],
      [0.7, 0],
    ]);
    assert.deepEqual([before, await litQuarters(page)], ["1010", "0101"], "the class goes from left to right");
    await page.getByText("Select these").click();
    await assertRanking(page, expected.values);
  }));

test("maps side by side share one selection", () =>
  withPage("pair", {}, async (page) => {
    await page.keyboard.down("Shift");
    await drag(page, TOP_LEFT, 1);
    assert.deepEqual([await litQuarters(page, 0), await litQuarters(page, 1)], ["0001", "1000"]);
    assert.equal(await page.locator("pre").textContent(), "nembed tsne '</pre>mirrored.csv'");
  }));

test("the keyboard searches, moves, zooms, inspects and selects", () =>
  withPage("counts", {}, async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.keyboard.type("/-25");
    await press("ArrowDown", "Enter");
    assert.equal(await page.locator("#sample h2").textContent(), "<i>cell</i>-250");
    await press("Tab", "Tab", "Tab", "Tab", "Tab", "Enter");
    assert.equal(await page.locator("#sample h2").textContent(), "<i>cell</i>-400");
    await press(...Array(7).fill("ArrowLeft"), ...Array(7).fill("ArrowUp"), "-", "-", "-", "s");
    assert.equal(await page.locator("#selection h2").textContent(), "100 samples");
    await press("Escape", "0");
    assert.equal(await litQuarters(page), "1111");
    await page.keyboard.type("/GENE29<");
    await press("Enter");
    await page.locator(".ramp").waitFor();
    for (const [measure, top] of [
      ["neighbor recall", /^1$/],
      ["novelty", /^1$/],
      ["depth", /^\d{3}$/],
    ]) {
      await page.locator("#color").selectOption({ label: measure });
      assert.match(await page.locator("#legend .number").last().textContent(), top);
    }
  }));

test("a page short of room keeps the features that vary, and says so", () =>
  withPage("tight", {}, async (page) => {
    const [, held] = (await page.locator("#contents").textContent()).match(/holds (\d+) of the 300 features/);
    assert.ok(held > 10 && held < 300);
    await page.keyboard.down("Shift");
    await drag(page, TOP_LEFT);
    assert.equal((await ranking(page))[0][0], `<b>gene${expected.counts[0].feature}</b>`);
  }));

test("a bare 1-D map works by touch at phone width", () =>
  withPage("bare", { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true }, async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await page.touchscreen.tap(...(await pixelAt(page, [0.65, 0])));
    assert.match(await page.locator("#sample h2").textContent(), /^Sample [13]\d\d$/);
    assert.ok(await page.locator("#tooltip").isVisible());
  }));
