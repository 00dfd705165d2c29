// Puts the page together.

import { readDataset } from "./data.js";
import { byId, counted, fill, formatNumber } from "./dom.js";
import { followKeyboard, followPointer, resetView } from "./gestures.js";
import { showLegend } from "./legend.js";
import { showSample } from "./sample.js";
import { savePicture } from "./save.js";
import { offerSearch } from "./search.js";
import { showSelection } from "./selection.js";
import { darkSetting, readTheme, state, update, watch } from "./state.js";
import { showTrust } from "./trust.js";
import { MapView } from "./view.js";

/** @param {MapView[]} views */
function connectTools(views) {
  byId("move").addEventListener("click", () => update({ lasso: false }));
  byId("lasso").addEventListener("click", () => update({ lasso: true }));
  byId("reset").addEventListener("click", () => views.forEach(resetView));
  byId("export").addEventListener("click", () => savePicture(views));
  watch(["lasso"], () => {
    byId("move").ariaPressed = String(!state.lasso);
    byId("lasso").ariaPressed = String(state.lasso);
    document.body.classList.toggle("lassoing", state.lasso);
  });
  darkSetting.addEventListener("change", () => update({ theme: readTheme() }));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") update({ focus: -1, selection: [], isolated: new Set() });
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    }
  });
}

/** @param {Dataset} data */
function showHint({ neighbors, features }) {
  fill(
    byId("hint"),
    neighbors.length ? "Click a point to see its true neighbors. " : "Click a point to inspect it. ",
    features.length ? "Lasso a region to see which features set it apart." : "Lasso a region to save it as CSV.",
  );
  watch(["focus", "selection"], () => (byId("hint").hidden = state.focus >= 0 || state.selection.length > 0));
}

async function start() {
  const data = await readDataset();
  const { count, total, perRow, features } = data.manifest;
  state.variable = data.labels[0] ?? null;
  const maps = byId("maps");
  maps.style.setProperty("--per-row", String(perRow));
  maps.classList.toggle("several", data.layouts.length > 1);
  const views = data.layouts.map((_, index) => new MapView(data, index, maps));
  views.forEach(followPointer);
  views.forEach(followKeyboard);
  connectTools(views);
  offerSearch(data, views);
  showLegend(data);
  showSample(data, views);
  showSelection(data);
  showHint(data);
  showTrust(data);
  fill(
    byId("subtitle"),
    count < total && `${formatNumber(count)} of `,
    counted(total, "sample"),
    features ? ` · ${counted(features.total, "feature")}` : "",
  );
  document.body.ariaBusy = "false";
}

start().catch((error) => {
  fill(byId("subtitle"), "This page is incomplete, or the browser is older than 2024.");
  throw error;
});
