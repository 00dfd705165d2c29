// Building nodes and formatting numbers. Strings become text nodes, never markup.

/** @typedef {Node | string | false | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  fill(node, ...children);
  return node;
}

/** @param {Element} node @param {...Child} children */
export function fill(node, ...children) {
  node.replaceChildren(...children.flatMap((child) => child || []));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} className @param {(event: MouseEvent) => void} action @param {...Child} children */
export function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", action);
  return node;
}

/** `node` with a name for screen readers and for the pointer. @template {HTMLElement} T @param {T} node @param {string} label */
export function labeled(node, label) {
  return Object.assign(node, { ariaLabel: label, title: label });
}

/** @param {string} label @param {{ name: string }[]} items */
export function optionGroup(label, items) {
  const options = items.map(({ name }) => new Option(name));
  return items.length > 0 && Object.assign(element("optgroup", "", ...options), { label });
}

/** The user's text, whole: it wraps where room is short. @param {string} text @param {keyof HTMLElementTagNameMap} tag */
export function userText(text, tag = "span") {
  return element(tag, "name", text);
}

/** @param {string} color */
export function swatch(color) {
  const node = element("span", "swatch");
  node.style.background = color;
  return node;
}

/** A bar that is filled to `share`. @param {number} share */
export function meter(share) {
  const bar = element("span", "");
  bar.style.width = `${100 * Math.max(0, Math.min(1, share))}%`;
  return element("span", "meter", bar);
}

/** A number of things. @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en-US");
}

/** Whole numbers in full, and others to `digits` significant digits. @param {number} value */
export function formatNumber(value, digits = 3) {
  const size = Math.abs(value);
  // Four digits may be a year.
  const useGrouping = size >= 1e4;
  const text =
    size >= 1e12 || (size < 1e-3 && size > 0)
      ? value.toExponential(digits - 1)
      : (value + 0).toLocaleString(
          "en-US",
          size >= 10 ** digits || Number.isInteger(value)
            ? { useGrouping, maximumFractionDigits: 0 }
            : { useGrouping, maximumSignificantDigits: digits },
        );
  return text.replaceAll("-", "−");
}

/** @param {number} share */
export function formatPercent(share) {
  return `${Math.round(100 * Number(share.toFixed(2)))}%`;
}

/** "1 sample", "2,000 samples". @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Scrolls to show the start of `panel`, unless that would take the maps out of view. @param {HTMLElement} panel */
export function bringIntoView(panel) {
  const [bar, maps] = [/** @type {HTMLElement} */ (panel.parentElement), byId("main")];
  const isUnderMap = getComputedStyle(maps).position === "sticky";
  const start = isUnderMap ? maps.getBoundingClientRect().bottom : bar.getBoundingClientRect().top;
  const [top, room] = [panel.getBoundingClientRect().top - start, innerHeight - start];
  if (panel.hidden || (top >= -1 && top < 0.6 * room)) return;
  if (isUnderMap) panel.scrollIntoView();
  else bar.scrollBy(0, top - 0.3 * room);
}

/** Lets the browser draw and take input in the middle of a long job. */
export function pause() {
  return new Promise((resume) => setTimeout(resume));
}

/** @param {Blob} contents @param {string} name */
export function download(contents, name) {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(contents), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
