// The row of the table of clusters for the cluster that the reader is looking at.

import { classTitle } from "./data.js";
import { byId, element, fill, userText } from "./dom.js";
import { state, watch } from "./state.js";
import { shownSamples } from "./visibility.js";

/** The class that more than half of `samples` have, or -1. @param {Classes} variable @param {number[]} samples */
function majorityOf({ classes, codes }, samples) {
  const sizes = new Uint32Array(classes.length + 1);
  for (const sample of samples) sizes[codes[sample]]++;
  return sizes.findIndex((size) => 2 * size > samples.length);
}

/** The cluster is that of the inspected sample, or else of most of the selection or of what is shown. @param {Dataset} data */
export function showCluster(data) {
  const panel = byId("cluster");
  const profiled = data.labels.filter((label) => label.kind === "classes").filter(({ profiles }) => profiles);
  if (profiled.length === 0) return;
  watch(["focus", "selection", "filters", "classes"], () => {
    const { focus, selection, filters, classes } = state;
    const variable = classes?.profiles ? classes : profiled[0];
    const looked = selection.length > 0 || filters.size === 0 ? selection : shownSamples(data);
    const code = majorityOf(variable, focus >= 0 ? [focus] : looked);
    const profile = variable.profiles?.[code];
    panel.hidden = !profile;
    if (!profile) return;
    const facts = profile.facts.flatMap(([name, value]) => [userText(name, "dt"), userText(value, "dd")]);
    fill(
      panel,
      element("div", "row", userText(classTitle(variable, code), "h2"), warningOf(variable, code)),
      element("dl", "facts", ...facts),
      element("p", "muted", variable.about ?? ""),
    );
  });
}

/** A badge for what speaks against a cluster. @param {Classes} variable @param {number} code */
export function warningOf({ profiles }, code) {
  const warning = profiles?.[code]?.warning;
  return warning ? element("span", "warning", warning) : null;
}
