// The search box and its list.

import { byId, element, fill, userText } from "./dom.js";
import { findMatches } from "./matches.js";

/** How many matches of each kind are listed at first. Asking for more lists this many times as many. */
const MATCHES_AT_FIRST = 6;
const GROWTH = 5;

/** @param {Dataset} data @param {import("./view.js").MapView[]} views */
export function offerSearch(data, views) {
  const [input, list] = [/** @type {HTMLInputElement} */ (byId("search")), byId("matches")];
  const kinds = [
    data.texts.length > 0 && "text",
    data.features.length > 0 && "feature",
    data.labels.some(({ kind }) => kind === "classes") && "class",
    "sample",
  ].filter(Boolean);
  input.placeholder = input.ariaLabel = `Find a ${kinds
    .slice(0, 3)
    .join(", ")
    .replace(/, (\w+)$/, " or $1")}`;
  /** @type {import("./matches.js").Match[]} */
  let matches = [];
  let [current, most] = [0, MATCHES_AT_FIRST];
  const open = (/** @type {boolean} */ isOpen) => {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  };
  const show = () => {
    const options = matches.map(({ name, kind }, index) => {
      const option = element("div", "row", userText(name), element("span", "muted", kind));
      option.addEventListener("click", () => {
        choose(index);
        // A phone's keyboard would cover the result.
        if (list.hidden) input.blur();
      });
      return Object.assign(option, { id: `match${index}`, role: "option", ariaSelected: String(index === current) });
    });
    fill(list, ...options, options.length === 0 && element("div", "muted", "Nothing on this page matches."));
    input.setAttribute("aria-activedescendant", options[current]?.id ?? "");
    options[current]?.scrollIntoView({ block: "nearest" });
  };
  const find = (/** @type {number} */ perKind, /** @type {number} */ start) => {
    const query = input.value.trim();
    open(query !== "");
    if (list.hidden) return;
    [matches, most, current] = [findMatches(data, views, query, perKind), perKind, start];
    show();
  };
  const choose = (/** @type {number} */ index) => {
    const action = matches[index].choose;
    if (!action) return find(most * GROWTH, index);
    action();
    input.select();
    open(false);
  };

  input.addEventListener("input", () => find(MATCHES_AT_FIRST, 0));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && list.hidden) return input.blur();
    if (list.hidden) return event.key === "ArrowDown" && find(most, 0);
    const step = ["ArrowUp", "Enter", "ArrowDown"].indexOf(event.key) - 1;
    if (event.key === "Escape") {
      // Chromium would also empty the box.
      event.preventDefault();
      open(false);
    } else if (step >= -1 && matches.length > 0) {
      event.preventDefault();
      current = (current + step + matches.length) % matches.length;
      if (step === 0) choose(current);
      else show();
    }
  });
  input.addEventListener("blur", () => open(false));
  // The input keeps the focus, so the list is still there for the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}
