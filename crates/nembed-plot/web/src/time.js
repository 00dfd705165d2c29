// The slider that moves through time.

import { byId, element, fill, formatNumber, labeled, userText } from "./dom.js";
import { state, update, watch } from "./state.js";

/** What can be shown up to the slider's time, as a share of all the times. */
const TRAILS = new Map([
  ["and all before", 1],
  ["and the tenth before", 0.1],
  ["and the fiftieth before", 0.02],
  ["alone", 0],
]);

/** @param {Dataset} data */
export function showTime({ time, links }) {
  if (!time) return;
  const sorted = time.values[0].filter(Number.isFinite).sort();
  const times = sorted.filter((at, place) => at !== sorted[place - 1]);
  const last = times.length - 1;
  if (last < 1) return;
  const slider = labeled(Object.assign(element("input", ""), { type: "range", max: last, value: last }), "Time");
  const trail = labeled(element("select", "", ...[...TRAILS.keys()].map((name) => new Option(name))), "Earlier times");
  const [now, paths] = [element("b", "number"), Object.assign(element("input", ""), { type: "checkbox" })];
  const move = () => {
    const end = slider.valueAsNumber;
    const start = Math.max(0, end - Math.ceil(last * (TRAILS.get(trail.value) ?? 1)));
    update({ span: end - start < last ? [times[start], times[end]] : null });
  };
  slider.addEventListener("input", move);
  trail.addEventListener("change", move);
  paths.checked = state.paths;
  paths.addEventListener("change", () => update({ paths: paths.checked }));
  watch(["span"], () => {
    if (!state.span) [slider.valueAsNumber, trail.selectedIndex] = [last, 0];
    fill(now, (slider.ariaValueText = formatNumber(times[slider.valueAsNumber], 5)));
  });
  byId("time").hidden = false;
  fill(
    byId("time"),
    element("div", "row", userText(time.name, "h2"), now, trail),
    slider,
    links.length > 0 && element("label", "row", paths, "Join successive samples into paths"),
  );
}
