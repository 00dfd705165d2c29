// What the page shows must be readable, reachable and consistent, on a laptop and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { litQuarters, pixelAt, ranking, settle, withPage } from "./browser.js";
import { expected } from "./pages.js";
import { countPixels, isInSight, lasso, PHONE, savePicture } from "./steps.js";

const isWhole = (node) => node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight + 1;

/** How many pixels of a picture are dark, within `strip` pixels of its right edge. */
function darkPixels(page, png, strip = Infinity) {
  return countPixels(page, png, "Math.max(red, green, blue) < 110", strip);
}

test("long names are whole in the legend, the panels and the saved picture", () =>
  withPage("many", PHONE, async (page) => {
    for (const name of expected.twins) {
      const entry = page.locator("#legend").getByText(name, { exact: true });
      assert.ok(await entry.evaluate(isWhole));
      await entry.tap();
    }
    const { text } = await savePicture(page);
    assert.ok(text.includes(expected.twins.join(" ")), text);
    await page.getByText("Select these").tap();
    assert.deepEqual(await page.locator("#selection dd").allTextContents(), expected.twins);
    assert.ok(await page.locator("#selection dd").last().evaluate(isWhole));
  }));

test("a click on a marker moves nothing and keeps the selection in view, and viridis rises to yellow", () =>
  withPage("counts", {}, async (page) => {
    await lasso(page);
    const [, , [name]] = await ranking(page);
    const row = page.locator(".markers button").nth(2);
    const box = await row.boundingBox();
    for (let click = 0; click < 2; click++) {
      await page.mouse.click(box.x + 20, box.y + 5);
      await page.locator(".ramp").waitFor();
      assert.deepEqual(await row.boundingBox(), box);
      assert.equal(await page.locator("#color :checked").textContent(), name);
    }
    assert.ok(await page.getByLabel("Fade the other samples").isChecked());
    assert.equal(await litQuarters(page), "1000");
    const ramp = await page.locator(".ramp").evaluate((node) => node.style.background);
    assert.match(ramp, /to right, rgb\(68, 1, 84\).*rgb\(2\d\d, 2\d\d, \d\d\)\)$/);
  }));

test("a saved picture has its scores, and no lasso through its legend", () =>
  withPage("counts", {}, async (page) => {
    const before = await savePicture(page);
    await lasso(page, [
      [-1.1, 0.97],
      [1.5, 0.97],
      [1.5, 0.1],
      [-1.1, 0.1],
    ]);
    const after = await savePicture(page);
    assert.match(after.text, /recall 0.39 · distance r 0.90/);
    assert.equal(
      await darkPixels(page, after.png, after.legendWidth),
      await darkPixels(page, before.png, before.legendWidth),
    );
  }));

test("a page has one overall recall", () =>
  withPage("counts", {}, async (page) => {
    await lasso(page);
    assert.match(await page.locator("#selection").textContent(), /and 39% overall/);
    assert.match(await page.locator("#scores").textContent(), /0\.39On average, 39%/);
  }));

test("search takes a sample as the page writes it, and says how many more there are", () =>
  withPage("many", {}, async (page) => {
    await page.keyboard.type("/Sample 1234\n");
    assert.equal(await page.locator("#sample h2").textContent(), "Sample 1234");
    await page.locator("#search").fill("Sample 123");
    await page.getByText("These are 6 of 12 matches").click();
    assert.equal(await page.locator("#matches [role=option]").count(), 12);
    await page.locator("#search").fill("CD45RO");
    assert.ok(await page.locator("#matches").getByText(expected.twins[1]).evaluate(isWhole));
  }));

test("on a phone, the selection's panel and the recolored map are both in sight", () =>
  withPage("counts", PHONE, async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    await lasso(page);
    await ranking(page);
    assert.ok(await page.locator("#selection h2").evaluate(isInSight));
    const marker = page.locator(".markers button").nth(6);
    await marker.tap();
    await page.locator(".ramp").waitFor();
    assert.ok((await marker.evaluate(isInSight)) && (await page.locator(".stage").evaluate(isInSight)));
  }));

test("on a phone, a finger on a map scrolls the comparison page", () =>
  withPage("six", PHONE, async (page) => {
    const [x, y] = await pixelAt(page, [0, 0], 2);
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x, y });
    for (let step = 1; step <= 8; step++) await touch("touchMove", { x, y: y - 25 * step });
    await touch("touchEnd");
    await page.waitForFunction(() => scrollY > 100);
    await page.locator("#legend button").first().tap();
    await page.getByText("Select these").tap();
    assert.ok(await page.locator("#selection h2").evaluate(isInSight));
  }));

test("a comparison marks the best of each score and its near ties, with the digits that show it", () =>
  withPage("six", {}, async (page) => {
    const best = await page.locator("#scores .row:has(.best)").allTextContents();
    assert.deepEqual(best, ["map 0best0.10", "map 1best0.0522", "map 2best0.0518", "map 3best0.0514"]);
    assert.equal(new Set(await page.locator("#scores b").allTextContents()).size, 12);
    assert.match(
      await page.locator("#scores").textContent(),
      /cross empty space.*Lower is better.*predicts the other half/,
    );
  }));

test("among 150 classes one is filtered, isolated and selected by keyboard, and stands out", () =>
  withPage("many", {}, async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.locator("#naming").selectOption("none");
    await page.getByLabel("Filter 150 classes").focus();
    await press("Tab", "ArrowDown", "Enter", "Tab");
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "Select these");
    await page.getByRole("button", { name: "Show all" }).click();
    await page.getByLabel("Filter 150 classes").fill("type 7");
    assert.equal(await page.locator("#legend .classes button").count(), 11);
    // The second color of the palette is a pale orange, so only an outline is dark.
    await page.getByLabel("Filter 150 classes").fill("CD45RO");
    await press("Tab", "Enter");
    await settle(page);
    assert.ok((await darkPixels(page, await page.locator(".stage").screenshot())) > 10);
  }));

test("missing numbers are in the legend, and years have no comma", () =>
  withPage("many", {}, async (page) => {
    await page.locator("#color").selectOption({ label: "year" });
    assert.deepEqual(await page.locator("#legend .number").allTextContents(), ["1969", "1994", "2018", "100"]);
    assert.equal(await page.locator("#legend .name").textContent(), "no value");
    await page.locator("#search").fill("50");
    await page.keyboard.press("Enter");
    assert.match(await page.locator("#sample .facts").textContent(), /year1969/);
  }));
