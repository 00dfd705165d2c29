// What a reader does on a page, and sees there.

import { drag, pixelAt, save, settle } from "./browser.js";

// prettier-ignore
export const TOP_LEFT = [[-0.97, 0.97], [-0.1, 0.97], [-0.1, 0.1], [-0.97, 0.1]];
/** A lasso for each quarter: top left, top right, bottom left and bottom right. */
export const CORNERS = [0, 1, 2, 3].map((corner) =>
  TOP_LEFT.map(([x, y]) => [corner % 2 ? -x : x, corner < 2 ? y : -y]),
);
export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const textsOf = (page, selector) => page.locator(selector).allTextContents();
export const selected = (page) => page.locator("#selection h2").textContent();

export async function lasso(page, corners = TOP_LEFT, map = 0) {
  await page.keyboard.down("Shift");
  await drag(page, corners, map);
  await page.keyboard.up("Shift");
}

export async function zoom(page, at, steps) {
  await page.mouse.move(...(await pixelAt(page, at)));
  for (let step = 0; step < Math.abs(steps); step++) await page.mouse.wheel(0, -250 * Math.sign(steps));
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await settle(page);
}

/** The names that are written on the first map. */
export async function namesOnMap(page) {
  await settle(page);
  return (await page.locator(".stage canvas:last-child").first().textContent()).split("; ").filter(Boolean);
}

/** Whether the middle of `node` is on the screen, with nothing over it. */
export function isInSight(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

/** Saves the PNG, and returns it with the texts that were written on it and the width of its legend. */
export async function savePicture(page) {
  await page.evaluate(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.written = [];
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      if (!this.canvas.isConnected)
        window.written.push({ text, room: this.canvas.width - this.getTransform().a * place[0] });
      fillText.call(this, text, ...place);
    };
  });
  const png = await save(page, "Save PNG");
  const written = await page.evaluate(() => window.written);
  return { png, text: written.map(({ text }) => text).join(" "), legendWidth: written.at(-1).room };
}

/** How many pixels of a picture pass `test`, of those within `strip` pixels of its right edge. */
export async function countPixels(page, png, test, strip = Infinity) {
  // The page's policy forbids making a function from text inside it, so the whole call is text.
  const count = async (base64, strip, passes) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const width = Math.min(strip, image.width);
    const { data } = context.getImageData(image.width - width, 0, width, image.height);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += passes(data[at], data[at + 1], data[at + 2], data[at + 3]);
    return count;
  };
  return page.evaluate(`(${count})("${png.toString("base64")}", ${strip}, (red, green, blue, alpha) => ${test})`);
}
