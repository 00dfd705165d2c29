// The pages come from `examples/test_pages.rs`. Most have a class in each corner of a square, and one sample in the middle.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, run } from "./browser.js";

run("test_pages", folder);
export const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
