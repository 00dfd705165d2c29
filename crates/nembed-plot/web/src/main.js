// Puts the page together.

import { showGivenNames } from "./annotation.js";
import { showCluster } from "./clusters.js";
import { readDataset } from "./data.js";
import { button, byId, counted, element, fill, formatCount } from "./dom.js";
import { showKey } from "./key.js";
import { showLegend } from "./legend.js";
import { showOrigin } from "./origin.js";
import { showMaps } from "./panels.js";
import { showPlaced } from "./placed.js";
import { nameRegions } from "./regions.js";
import { showSample } from "./sample.js";
import { showScores } from "./scores.js";
import { offerSearch } from "./search.js";
import { showSelection } from "./selection.js";
import { state, update, updateUndoably, watch } from "./state.js";
import { showTime } from "./time.js";
import { connectTools } from "./tools.js";
import { followFilters } from "./visibility.js";

/** @param {Dataset} data */
function showHint({ neighbors, features, texts }) {
  fill(
    byId("hint"),
    neighbors.length ? "Click a point to see its true neighbors. " : "Click a point to inspect it. ",
    `Lasso a region to ${features.length + texts.length ? "see what sets it apart, and " : ""}name it or save it.`,
  );
  watch(["focus", "selection"], () => (byId("hint").hidden = state.focus >= 0 || state.selection.length > 0));
  const forget = button("", () => updateUndoably({ against: null }), "Cancel");
  watch(["against", "selection"], () => {
    byId("waiting").hidden = !state.against || state.selection.length > 0;
    const sentence = `The next selection is compared with ${state.against?.name}.`;
    fill(byId("waiting"), element("div", "row", element("p", "name", sentence), forget));
  });
}

async function start() {
  const data = await readDataset();
  const { count, total, features, columns, roles } = data.manifest;
  Object.assign(state, { given: data.given, split: data.split, beneath: data.reference?.labels[0] ?? null });
  state.variable = (columns[0]?.name === roles.given ? data.given : data.labels[0]) ?? null;
  state.classes = data.labels.find((label) => label.kind === "classes") ?? null;
  watch(["variable"], () => {
    const { variable } = state;
    if (variable?.kind === "classes" && data.labels.includes(variable)) update({ classes: variable });
  });
  followFilters(data);
  const views = showMaps(data);
  connectTools(views);
  offerSearch(data, views);
  showLegend(data);
  showSample(data, views);
  showSelection(data);
  showHint(data);
  showKey(data);
  showCluster(data);
  showTime(data);
  showPlaced(data);
  showScores(data);
  showOrigin(data);
  nameRegions(data);
  await showGivenNames(data);
  fill(
    byId("subtitle"),
    count < total && `${formatCount(count)} of `,
    counted(total, data.reference ? "new sample" : "sample"),
    features ? ` · ${counted(features.total, "feature")}` : "",
  );
  document.body.ariaBusy = "false";
}

start().catch((error) => {
  fill(byId("subtitle"), "This page is incomplete, or the browser is older than 2024.");
  throw error;
});
