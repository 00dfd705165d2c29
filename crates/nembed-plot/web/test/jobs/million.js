// The largest page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { folder, ranking, run, settle, withPage } from "../browser.js";
import { lasso, namesOnMap, selected, textsOf } from "../steps.js";

test("a page of a million samples opens, selects, ranks, and keeps a name", () => {
  run("million_page", folder);
  return withPage("million", { viewport: { width: 900, height: 500 } }, async (page) => {
    assert.equal((await namesOnMap(page)).filter((name) => /^(\d): gene\1/.test(name)).length, 4);
    await lasso(page);
    assert.equal(await selected(page), "250,000 samples");
    assert.equal((await ranking(page))[0][0], "gene0");
    await page.getByLabel("A name for these").fill("a quarter");
    await page.keyboard.press("Enter");
    await settle(page);
    assert.ok((await namesOnMap(page)).includes("a quarter"));
    assert.match((await textsOf(page, "#given")).join(), /a quarter250,000.*This browser keeps them/);
  });
});
