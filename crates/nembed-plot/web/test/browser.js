// Opens pages in headless Chromium, and fails any test whose page logs an error or reaches outside itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "nembed-page-"));

const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert.ok(executablePath, "put chromium on PATH, or set CHROMIUM to a browser's path");
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs a program of the workspace. Building the workspace as a whole reuses what `cargo test` has built. */
export function run(program, ...args) {
  const options = { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity };
  const build = ["build", "--quiet", "--workspace", "--bins", "--examples", "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", build, options)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  execFileSync(
    messages.find(({ executable, target }) => executable && target.name === program).executable,
    args,
    options,
  );
}

export async function withPage(name, options, act) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
  const address = pathToFileURL(join(folder, `${name}.html`)).href;
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push("a dialog opened") && dialog.dismiss());
  page.on("request", (request) => request.url() !== address && faults.push(`requested ${request.url()}`));
  try {
    await page.goto(address);
    await settle(page);
    await act(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until the page has loaded and every map is fully drawn. */
export function settle(page) {
  return page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
}

/** The page's pixel at (x, y), where a map's middle is (0, 0) and its nearest edges are at ±1, with y upwards. */
export async function pixelAt(page, [x, y], map = 0) {
  const box = await page.locator(".stage").nth(map).boundingBox();
  const half = Math.min(box.width, box.height) / 2;
  return [box.x + box.width / 2 + x * half, box.y + box.height / 2 - y * half];
}

export async function drag(page, corners, map = 0) {
  for (const [index, corner] of corners.entries()) {
    await page.mouse.move(...(await pixelAt(page, corner, map)), { steps: 2 });
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

export async function save(page, label) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText(label).click()]);
  return readFileSync(await download.path());
}

/** The cells of each row of the ranking, once it is there. */
export async function ranking(page) {
  const rows = page.locator(".markers button");
  await rows.first().waitFor();
  return rows.evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
}

/** How many strongly colored pixels a picture has: top left, top right, bottom left, bottom right. */
export function coloredQuarters(page, png, widthShare = 1) {
  return page.evaluate(
    async ([base64, widthShare]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
      const [width, height] = [Math.floor(image.width * widthShare), image.height];
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      const counts = [0, 0, 0, 0];
      for (let pixel = 0; pixel < width * height; pixel++) {
        const [red, green, blue] = [data[4 * pixel], data[4 * pixel + 1], data[4 * pixel + 2]];
        const quarter = (pixel % width >= width / 2) + 2 * (pixel / width >= height / 2);
        if (Math.max(red, green, blue) - Math.min(red, green, blue) > 70) counts[quarter]++;
      }
      return counts;
    },
    [png.toString("base64"), widthShare],
  );
}

/** Which quarters of a map show a class in full color, such as "1000" for the top left alone. */
export async function litQuarters(page, map = 0) {
  await settle(page);
  const address = await page
    .locator(".stage canvas:first-child")
    .nth(map)
    .evaluate((canvas) => canvas.toDataURL());
  const counts = await coloredQuarters(page, Buffer.from(address.split(",")[1], "base64"));
  return counts.map((count) => Number(count > 300)).join("");
}
