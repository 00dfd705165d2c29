// Naming populations over several sittings, and telling two of them apart.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { inFolder, litQuarters, open, ranking, save, settle, withPage } from "../browser.js";
import { click, CORNERS, lasso, namesOnMap, selected, textsOf } from "../steps.js";
import { nembed } from "./inputs.js";

async function name(page, corner, text) {
  await lasso(page, CORNERS[corner]);
  await page.getByLabel("A name for these").fill(text);
  await page.keyboard.press("Enter");
}

const given = (page) => textsOf(page, "#given .entry > .row");

test("names outlast a reload and a new page, and are loaded, renamed, removed and redone", () =>
  withPage("cells", {}, async (page) => {
    const three = ["-ve control100", "B细胞100", 'T, "naive"100'];
    for (const [corner, text] of three.entries()) await name(page, corner, text.slice(0, -3));
    await settle(page);
    await page.reload();
    await settle(page);
    assert.deepEqual(await given(page), three);
    writeFileSync(inFolder("names.csv"), await save(page, "Save names"));
    await name(page, 3, "unsaved");
    await settle(page);

    nembed("plot map.csv --data cells.csv --labels names.csv -o later.html");
    await open(page, "later");
    assert.deepEqual(await given(page), three);
    await name(page, 3, "monocytes");
    const lines = (await save(page, "Save names")).toString().split("\n");
    assert.deepEqual(
      [1, 101, 201, 301].map((line) => lines[line]),
      ["c0,'-ve control", "c100,B细胞", 'c200,"T, ""naive"""', "c300,monocytes"],
    );

    await page.getByLabel("Rename monocytes").click();
    await page.keyboard.type("myeloid\n");
    await page.getByLabel("Remove -ve control").click();
    const edited = [...three.slice(1), "myeloid100"];
    assert.deepEqual(await given(page), edited);
    await page.keyboard.press("Control+z");
    assert.deepEqual(await given(page), [...three, "myeloid100"]);
    await click(page, "Redo");
    assert.deepEqual(await given(page), edited);
    await page.locator("#given [type=file]").setInputFiles(inFolder("names.csv"));
    await page.getByText("names 300 samples of this page").waitFor();
    assert.deepEqual(await given(page), [...edited, three[0]]);
    assert.ok((await namesOnMap(page)).includes("-ve control"));

    // The page is made again in the same file, from names that lack those of the last sitting.
    writeFileSync(
      inFolder("names.csv"),
      `sample,region\n${Array.from({ length: 300 }, (_, row) => `c${row},lymphoid\n`).join("")}`,
    );
    nembed("plot map.csv --data cells.csv --labels names.csv -o later.html");
    await open(page, "later");
    assert.deepEqual(await given(page), ["lymphoid300"]);
    await click(page, "Add them");
    assert.deepEqual(await given(page), [...edited, three[0]]);
    await settle(page);
  }));

test("a selection is compared with the shown samples, a class or an earlier selection, and says which", () =>
  withPage("cells", {}, async (page) => {
    const compared = async (sides) => {
      await page.getByText(`These 100 against ${sides}.`).waitFor();
      return (await ranking(page)).filter((row) => Number(row[3]) > 1.5).map(([gene]) => gene);
    };
    for (const type of ["CD4 T", "CD8 T"]) await page.locator("#legend").getByText(type).click();
    await lasso(page, CORNERS[1]);
    assert.deepEqual(await compared("100: the other shown samples"), ["CD8A"]);
    await page.locator("#against").selectOption({ label: "all other samples" });
    assert.deepEqual(await compared("300: all other samples"), ["CD8A", "CD3D"]);
    await page.locator("#against").selectOption({ label: "B" });
    assert.deepEqual((await compared("100: B")).sort(), ["CD3D", "CD8A"]);
    await click(page, "Compare these with the next selection");
    assert.match(await page.locator("#waiting").innerText(), /compared with an earlier selection of 100/);
    await lasso(page, CORNERS[0]);
    assert.deepEqual(await compared("100: an earlier selection of 100"), ["CD4"]);
  }));

test("one click hides a class, which can be undone, and a range of values selects samples", () =>
  withPage("cells", {}, async (page) => {
    await page.getByLabel("Show CD8 T").click();
    assert.equal(await litQuarters(page), "1011");
    assert.match(await page.locator("#key").innerText(), /100 hidden/);
    await page.keyboard.press("Control+z");
    assert.equal(await litQuarters(page), "1111");
    await page.keyboard.press("Control+Shift+z");
    // The class stays hidden under another coloring. The column is half of each sample's row.
    await page.locator("#color").selectOption({ label: "depth" });
    await page.getByLabel("Values from").fill("40");
    await page.getByLabel("Values to").fill("104.5");
    await click(page, "Select range");
    assert.equal(await selected(page), "30 samples");
  }));
