// Finding a sample or a feature by name.

import { byId, element, fill, userText } from "./dom.js";
import { colorByFeature } from "./legend.js";
import { inspect } from "./sample.js";

const MOST_MATCHES = 6;

/**
 * Of `count` names, those that contain `query` in any case: equal ones first, then those that start with it.
 * @param {number} count @param {(index: number) => string} nameOf @param {string} query
 */
function findNames(count, nameOf, query) {
  /** @type {{ index: number, name: string, tier: number }[][]} */
  const tiers = [[], [], [], []];
  const lower = query.toLowerCase();
  for (let index = 0; index < count; index++) {
    const name = nameOf(index);
    const at = name.toLowerCase().indexOf(lower);
    if (at < 0) continue;
    const tier = name === query ? 0 : name.length === query.length ? 1 : at === 0 ? 2 : 3;
    if (tiers[tier].length < MOST_MATCHES) tiers[tier].push({ index, name, tier });
  }
  return tiers.flat().slice(0, MOST_MATCHES);
}

/** @param {Dataset} data @param {import("./view.js").MapView[]} views */
export function offerSearch(data, views) {
  const [input, list] = [/** @type {HTMLInputElement} */ (byId("search")), byId("matches")];
  input.placeholder = input.ariaLabel = data.features.length ? "Find a sample or a feature" : "Find a sample";
  /** @type {{ name: string, tier: number, kind: string, choose(): void }[]} */
  let matches = [];
  let current = 0;
  const open = (/** @type {boolean} */ isOpen) => {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  };
  const choose = (/** @type {number} */ index) => {
    matches[index].choose();
    input.value = matches[index].name;
    input.select();
    open(false);
  };
  const show = () => {
    const options = matches.map(({ name, kind }, index) => {
      const option = element("div", "row", userText(name), element("span", "muted", kind));
      option.addEventListener("click", () => choose(index));
      return Object.assign(option, { id: `match${index}`, role: "option", ariaSelected: String(index === current) });
    });
    fill(list, ...options, options.length === 0 && element("div", "muted", "Nothing on this page has that name."));
    input.setAttribute("aria-activedescendant", options[current]?.id ?? "");
  };

  input.addEventListener("input", () => {
    const query = input.value.trim();
    open(query !== "");
    if (list.hidden) return;
    const features = findNames(data.features.length, (index) => data.features[index].name, query).map((match) => ({
      ...match,
      kind: "feature",
      choose: () => colorByFeature(data, data.features[match.index]),
    }));
    const samples = findNames(data.count, data.nameOf, query).map((match) => ({
      ...match,
      kind: "sample",
      choose: () => inspect(views, match.index),
    }));
    matches = [...features, ...samples].sort((a, b) => a.tier - b.tier);
    current = 0;
    show();
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = ["ArrowUp", "Enter", "ArrowDown"].indexOf(event.key) - 1;
    if (event.key === "Escape") {
      event.stopPropagation();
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
