// Opens pages in a headless browser, and fails any test whose page logs an error or reaches outside itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const PATIENCE = 15_000;

export const folder = mkdtempSync(join(tmpdir(), "nembed-page-"));
export const inFolder = (name) => join(folder, name);

function findBrowser(program, variable) {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, program));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `put ${program} on PATH, or set ${variable} to the browser's path`);
  return path;
}

const downloads = mkdtempSync(inFolder("downloads-"));
const isFirefox = process.env.NEMBED_BROWSER === "firefox";
const browser = await (isFirefox
  ? // This channel drives an unpatched Firefox. Without a display, its WebGL comes from Mesa's EGL.
    firefox.launch({
      channel: "moz-firefox",
      executablePath: findBrowser("firefox-esr", "FIREFOX"),
      env: { ...process.env, EGL_PLATFORM: "surfaceless", MOZ_WEBGL_FORCE_EGL: "1", MOZ_X11_EGL: "1" },
      downloadsPath: downloads,
      firefoxUserPrefs: { "webgl.force-enabled": true },
    })
  : chromium.launch({
      executablePath: findBrowser("chromium", "CHROMIUM"),
      args: ["--enable-unsafe-swiftshader", "--disable-quic"],
    }));

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const OPTIONS = { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity };
// Building the workspace as a whole reuses what `cargo test` has built.
const BUILD = ["build", "--quiet", "--workspace", "--bins", "--examples", "--message-format=json-render-diagnostics"];
const built = execFileSync("cargo", BUILD, OPTIONS).trimEnd().split("\n").map(JSON.parse);

/** Runs a program of the workspace in the folder, and returns what it prints. */
export function run(program, ...args) {
  const { executable } = built.find(({ executable, target }) => executable && target.name === program);
  return execFileSync(executable, args, { ...OPTIONS, cwd: folder });
}

export async function open(page, name) {
  await page.goto(pathToFileURL(inFolder(`${name}.html`)).href);
  await settle(page);
}

export async function withPage(name, options, act) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push("a dialog opened") && dialog.dismiss());
  page.on("request", (request) => {
    const isOwn = request.isNavigationRequest() && request.url().startsWith(pathToFileURL(folder).href);
    if (!isOwn && !/^(blob|data):/.test(request.url())) faults.push(`requested ${request.url()}`);
  });
  try {
    await open(page, name);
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

/** Draws a finger through `corners`. Firefox's driver has no such gesture, so there the mouse passes for a finger. */
export async function swipe(page, corners) {
  if (isFirefox) {
    await page.evaluate(() => Object.defineProperty(PointerEvent.prototype, "pointerType", { get: () => "touch" }));
    return drag(page, corners);
  }
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  for (const [index, corner] of corners.entries()) {
    const [x, y] = await pixelAt(page, corner);
    await touch(index === 0 ? "touchStart" : "touchMove", { x, y });
  }
  await touch("touchEnd");
}

/** Firefox does not tell its driver of a download, so the file is awaited. It is empty until it is complete. */
async function saveInFirefox(page, label) {
  const [watcher, signal] = [watch(downloads), AbortSignal.timeout(PATIENCE)];
  const complete = () => {
    const paths = readdirSync(downloads).map((name) => join(downloads, name));
    return (
      paths.length === 1 &&
      !paths[0].endsWith(".part") &&
      statSync(paths[0], { throwIfNoEntry: false })?.size &&
      paths[0]
    );
  };
  try {
    await page.getByText(label).click();
    while (!complete()) await once(watcher, "change", { signal });
    const bytes = readFileSync(complete());
    rmSync(complete());
    return bytes;
  } finally {
    watcher.close();
  }
}

export async function save(page, label) {
  if (isFirefox) return saveInFirefox(page, label);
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
