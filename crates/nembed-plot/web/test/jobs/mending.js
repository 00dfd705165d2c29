// What must hold at every size of the screen, and between the search box, the selection and the picture.

import assert from "node:assert/strict";
import { test } from "node:test";
import { litQuarters, ranking, settle, swipe, withPage } from "../browser.js";
import { click, CORNERS, countPixels, isInSight, lasso, PHONE, savePicture, selected, textsOf } from "../steps.js";
import "./inputs.js";

const UPRIGHT = [320, 375, 540, 600, 760, 761, 820, 950].map((width) => [width, Math.round(1.4 * width) + 120]);
// prettier-ignore
const SIDEWAYS = [[568, 320], [667, 375], [761, 500], [844, 390], [900, 600], [950, 540], [1024, 600], [1400, 800]];

function measureLayout() {
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  const isInside = ({ left, right, top, bottom, width }) =>
    width > 0 && left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight;
  return {
    scrollsSideways: document.documentElement.scrollWidth > innerWidth,
    hasTitleOnOneLine: box("h1").height < 30 && box("h1").width >= 50,
    hasLargeMap: box(".stage").width > innerWidth / 2 && box(".stage").height > innerHeight / 3,
    outOfSight: ["#search", "#move", "#export", ".stage", ".bar"].filter((selector) => !isInside(box(selector))),
  };
}

test("from 320 to 1,400 pixels, upright and sideways, the title, the map and a gene's color bar are in sight", () =>
  withPage("cells", {}, async (page) => {
    await page.locator("h1").evaluate((title) => (title.textContent = "bone_marrow_of_twelve_donors_filtered.h5ad"));
    await lasso(page);
    await page.locator(".markers button").first().click();
    await page.locator(".bar").waitFor();
    const expected = { scrollsSideways: false, hasTitleOnOneLine: true, hasLargeMap: true, outOfSight: [] };
    for (const [width, height] of [...UPRIGHT, ...SIDEWAYS]) {
      await page.setViewportSize({ width, height });
      await page.evaluate(() => scrollTo(0, 0));
      assert.deepEqual({ width, ...(await page.evaluate(measureLayout)) }, { width, ...expected });
    }
  }));

test("on a phone, scrolling keeps the selection, and a gene's color bar stays in sight", () =>
  withPage("cells", PHONE, async (page) => {
    await click(page, "Lasso");
    await swipe(page, CORNERS[0]);
    await ranking(page);
    // prettier-ignore
    await swipe(page, [[0.7, -0.9], [0.6, -0.6], [0.8, -0.3]]);
    assert.equal(await selected(page), "100 samples");
    await page.locator(".markers button").nth(7).click();
    assert.ok(await page.locator(".bar").evaluate(isInSight));
  }));

test("the search box finds what a selection would hide, and leaves undoing and the selection alone", () =>
  withPage("cells", {}, async (page) => {
    const colors = await textsOf(page, "#color option:enabled");
    assert.deepEqual(
      colors.filter((name) => /depth|total/.test(name)),
      ["depth", "total count"],
    );
    await lasso(page, CORNERS[2]);
    await page.keyboard.type("/CD8");
    const features = (await textsOf(page, "#matches [role=option]")).filter((line) => line.endsWith("feature"));
    assert.deepEqual(features, ["CD8Afeature", "CD84feature"]);
    await page.keyboard.press("Enter");
    await page.locator(".bar").waitFor();
    assert.equal(await page.locator("#color :checked").textContent(), "CD8A");
    assert.equal(await litQuarters(page), "0100");

    // The selected B cells lack the gene, so they are light even where the others fade.
    await page.locator("#naming").selectOption("none");
    await page.getByLabel("Fade the other samples").check();
    await settle(page);
    const cloud = await page
      .locator(".stage canvas")
      .first()
      .evaluate((canvas) => canvas.toDataURL().split(",")[1]);
    const isDarkGray =
      "alpha > 128 && Math.max(red, green, blue) < 190 && Math.abs(red - blue) < 20 && Math.abs(red - green) < 20";
    assert.equal(await countPixels(page, Buffer.from(cloud, "base64"), isDarkGray), 0);
    const { text } = await savePicture(page);
    assert.match(text, /recall 0\.\d\d · distance r 0\.\d\d.*CD8A log\(1 \+ normalized count\)/);

    await page.keyboard.type("/LY");
    for (let press = 0; press < 2; press++) await page.keyboard.press("Escape");
    assert.equal(await selected(page), "100 samples");
    await lasso(
      page,
      CORNERS[0].map(([x, y]) => [x < -0.5 ? x : 0.97, y]),
    );
    await page.locator("#search").focus();
    await page.keyboard.press("Control+z");
    assert.equal(await selected(page), "100 samples");
    await page.locator("#search").blur();
    await page.keyboard.press("Control+z");
    assert.ok(await page.locator("#selection").isHidden());
    assert.equal(await page.evaluate(() => document.activeElement.id), "");
  }));
