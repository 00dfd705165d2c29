// Reading placed samples, topics, clusters, panels and tracks, and choosing among maps.

import assert from "node:assert/strict";
import { test } from "node:test";
import { litQuarters, pixelAt, ranking, save, settle, withPage } from "../browser.js";
import { click, CORNERS, countPixels, lasso, namesOnMap, savePicture, selected, textsOf, zoom } from "../steps.js";
import { cells, nembed, TOPICS, writeTable } from "./inputs.js";

// prettier-ignore
const EVERYTHING = [[-1.3, 0.99], [1.3, 0.99], [1.3, -0.99], [-1.3, -0.99]];

test("placed samples of a new kind stand out and have their features, over a reference that takes no clicks", () => {
  writeTable("known.csv", cells(300, [0, 1, 3]));
  writeTable("new.csv", cells(80, [0, 2], "new"));
  nembed("psne known.csv --save-model model -o known-map.csv");
  nembed("transform model new.csv --plot placed.html --false-alarms 0.01");
  return withPage("placed", {}, async (page) => {
    assert.match(await page.locator("#novel").innerText(), /4\d novel samples[^]*its predicted label mean little/);
    assert.deepEqual((await namesOnMap(page)).sort(), ["CD4 T", "CD8 T", "monocyte", "novel"]);
    assert.deepEqual(await textsOf(page, "#reference .name"), ["CD4 T", "CD8 T", "monocyte"]);
    await click(page, "Select them");
    assert.deepEqual(
      (await ranking(page))
        .slice(0, 2)
        .map(([gene]) => gene)
        .sort(),
      ["CD79A", "MS4A1"],
    );
    await lasso(page, EVERYTHING);
    const rows = (await save(page, "Save CSV")).toString().trimEnd().split("\n").slice(1);
    assert.ok(rows.length === 80 && rows.every((row) => row.startsWith("new")), rows.join("\n"));
    // Enter inspects the nearest sample to the middle, however far that is.
    await page.locator(".stage").press("Enter");
    assert.match(await page.locator("#sample h2").textContent(), /^new/);
    await page.locator("#color").selectOption({ label: "type_confidence" });
    assert.match(await page.locator("#legend").innerText(), /chance that the predicted label is right/);
  });
});

test("topics are named by zoom at three levels, where their members lie, and hide no small one", () =>
  withPage("notes", {}, async (page) => {
    const leading = async () => (await namesOnMap(page)).map((name) => name.match(/^(?:\d: )?(\w+)/)[1]);
    assert.deepEqual((await leading()).sort(), ["bird", "forest", "hockey", "recipe", "tennis"]);
    assert.doesNotMatch((await namesOnMap(page)).join(), /\b(the|used|about|that)\b/);
    assert.match((await savePicture(page)).text, /0: hockey.*1: bird/);

    const [x, y] = await pixelAt(page, [0, 0]);
    const clip = { x: x - 8, y: y - 12, width: 20, height: 20 };
    const isColored = "Math.max(red, green, blue) - Math.min(red, green, blue) > 40";
    const named = await countPixels(page, await page.screenshot({ clip }), isColored);
    await page.locator("#naming").selectOption("none");
    const bare = await countPixels(page, await page.screenshot({ clip }), isColored);
    assert.ok(bare > 40 && named > 0.7 * bare, `${named} of ${bare} pixels of the small cluster are left`);
    await page.locator("#naming").selectOption("words");

    await zoom(page, [0, 0], -1);
    assert.deepEqual((await leading()).sort(), ["nature", "recipe", "sport"]);
    await click(page, "Reset view");
    await zoom(page, [-0.8, -0.8], 2);
    const near = await leading();
    assert.ok(
      TOPICS[2].slice(1).every((word) => near.includes(word)),
      near.join(),
    );
    assert.doesNotMatch((await namesOnMap(page)).join(), /bird|sparrow|heron/);
  }));

test("a cluster shows its row of the table, and that it is of one batch", () => {
  const donor = (cell, row) => ({ ...cell, donor: cell.type === "B" || row % 2 ? "first" : "second" });
  writeTable("donors.csv", cells(400, [0, 1, 2, 3]).map(donor));
  nembed("psne donors.csv --batch donor --cluster --color cluster --plot clustered.html");
  return withPage("clustered", {}, async (page) => {
    const marked = page.locator("#legend .warning");
    assert.deepEqual(await marked.allTextContents(), ["one batch"]);
    await marked.click();
    const facts = await page.locator("#cluster").innerText();
    assert.match(facts, /level\s+default\s+size\s+100\s[^]*stability\s+1\s[^]*top features\s+(CD79A|MS4A1)/);
    assert.match(facts, /main donor\s+first\s+main donor share\s+1\s/);
  });
});

test("texts are searched by whole words, in a column that is named, and one hit can be selected", () =>
  withPage("notes", {}, async (page) => {
    await page.keyboard.type("/cat");
    const lines = await textsOf(page, "#matches [role=option]");
    assert.equal(lines[0], "Select all 16 texts with the word “cat”in text");
    assert.ok(lines.includes("Select all 176 texts with “cat”, also inside wordsin text"), lines.join("\n"));
    await page.keyboard.press("Enter");
    assert.equal(await selected(page), "16 samples");
    await page.locator("#search").fill("zürich");
    await page.keyboard.press("Enter");
    assert.equal(await selected(page), "1 sample");
  }));

test("panels share one selection, and tracks are paths with a slider for time", () => {
  nembed("plot map.csv --data cells.csv --labels type --split donor --time step --track trial -o split.html");
  return withPage("split", {}, async (page) => {
    assert.deepEqual(await textsOf(page, "figcaption"), ["healthy300 samples", "ill100 samples"]);
    await lasso(page, CORNERS[0], 1);
    assert.deepEqual([await litQuarters(page, 0), await litQuarters(page, 1)], ["1000", "1000"]);
    assert.deepEqual(await textsOf(page, "figcaption div"), [
      "75 of 300 samples selected",
      "25 of 100 samples selected",
    ]);
    await page.getByLabel("Compare the panels").selectOption({ index: 2 });
    await page.getByText("These 25 against 75: the same region in the other panels.").waitFor();
    await click(page, "Clear");

    await page.locator("#split").selectOption({ index: 0 });
    const inked = async () => {
      await settle(page);
      return countPixels(page, await page.locator(".stage").first().screenshot(), "Math.min(red, green, blue) < 200");
    };
    const withPaths = await inked();
    await page.getByLabel("Join successive samples").uncheck();
    assert.ok((await inked()) < 0.8 * withPaths);
    await page.getByLabel("Time", { exact: true }).fill("4");
    await lasso(page, EVERYTHING);
    assert.equal(await selected(page), "80 samples");
    await page.getByLabel("Earlier times").selectOption("alone");
    await lasso(page, EVERYTHING);
    assert.equal(await selected(page), "16 samples");
  });
});

test("a comparison says which map to use, as its table does, and near ties share a mark", () => {
  writeTable("few.csv", cells(120, [0, 1, 2, 3]));
  const table = nembed("compare few.csv --out study --format svg --sizes 30 --draws 1");
  return withPage("study/maps", {}, async (page) => {
    const sentence = await page.locator("#verdict p").textContent();
    assert.ok(/^Use “[^”]+”: it .* best or nearly so in .*\.$/.test(sentence) && table.includes(sentence), sentence);
    const blocks = await page.locator("#scores > div").evaluateAll((blocks) =>
      blocks.map((block) => ({
        title: block.querySelector("h3").textContent,
        rows: [...block.querySelectorAll(".row")].map((row) => [
          +row.lastChild.textContent,
          !!row.querySelector(".best"),
        ]),
      })),
    );
    for (const { title, rows } of blocks.filter(({ title }) => /recall|correlation|accuracy/.test(title))) {
      const best = Math.max(...rows.map(([value]) => value));
      assert.ok(
        rows.every(([value, isMarked]) => (isMarked ? value > best - 0.021 : value < best - 0.005)),
        title,
      );
    }
    assert.ok(blocks.some(({ rows }) => rows.filter(([, isMarked]) => isMarked).length > 1));
  });
});
