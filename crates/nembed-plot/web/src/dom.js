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

/** One line of the user's text, cut to fit. @param {string} text @param {keyof HTMLElementTagNameMap} tag */
export function userText(text, tag = "span") {
  return Object.assign(element(tag, "name", text), { title: text });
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

/** Whole numbers in full, and others to `digits` significant digits. @param {number} value */
export function formatNumber(value, digits = 3) {
  const size = Math.abs(value);
  const text =
    size >= 1e12 || (size < 1e-3 && size > 0)
      ? value.toExponential(digits - 1)
      : (value + 0).toLocaleString(
          "en-US",
          size >= 10 ** digits || Number.isInteger(value)
            ? { maximumFractionDigits: 0 }
            : { maximumSignificantDigits: digits },
        );
  return text.replaceAll("-", "−");
}

/** @param {number} share */
export function formatPercent(share) {
  return `${Math.round(100 * share)}%`;
}

/** "1 sample", "2,000 samples". @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Scrolls the side bar, if it scrolls by itself, to show `panel`. @param {HTMLElement} panel */
export function bringIntoView(panel) {
  const bar = /** @type {HTMLElement} */ (panel.parentElement);
  const top = panel.getBoundingClientRect().top - bar.getBoundingClientRect().top;
  if (!panel.hidden && (top < 0 || top > 0.6 * bar.clientHeight)) bar.scrollBy(0, top - 0.3 * bar.clientHeight);
}

/** @param {Blob} contents @param {string} name */
export function download(contents, name) {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(contents), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
