// The color of each point, given what is selected, hidden and in another panel.

import { currentColoring, makeColoring } from "./coloring.js";
import { state } from "./state.js";

/** `color`, moved by `share` towards the ground, as RGB bytes. @param {string} color */
export function packColor(color, share = 0) {
  return [0, 1, 2].reduce((bytes, channel) => {
    const [own, ground] = [color, state.theme.ground].map((hex) =>
      parseInt(hex.slice(1 + 2 * channel).slice(0, 2), 16),
    );
    return bytes | (Math.round(own + share * (ground - own)) << (8 * channel));
  }, 0);
}

/** The pale colors of the reference. @param {Dataset} data @param {Uint32Array} bytes */
function tintReference({ manifest }, bytes) {
  bytes.fill(packColor(state.theme.faint));
  // Beside a color bar, the reference's colors would read as values.
  if (!state.beneath || (state.variable && state.variable.kind !== "classes")) return;
  const { colors, indexOf } = makeColoring(manifest, state.beneath);
  const pale = colors.map((color) => packColor(color, 0.72));
  bytes.forEach((faint, sample) => (bytes[sample] = pale[indexOf(sample, 0)] ?? faint));
}

/**
 * The bytes that a `PointLayer` takes, and whether the samples in front were picked out and need an outline.
 * @param {Dataset} data @param {number} layout @param {(sample: number) => boolean} has Whether a sample is in view.
 */
export function tintPoints(data, layout, has) {
  const { colors, indexOf, ordered } = currentColoring(data);
  const isFading = state.fade && state.selection.length > 0;
  const strong = colors.map((color, index) => packColor(color) | ((ordered ? 2 + index : 255) << 24));
  // A feature must stay readable outside the selection, since that is what the selection is compared with.
  const faded = colors.map((color) => packColor(color, ordered ? 0.65 : 0.78));
  const [faint, fainter] = [0, 0.5].map((share) => packColor(state.theme.faint, share));
  const chosen = new Uint8Array(data.count).fill(isFading ? 0 : 1);
  for (const sample of state.selection) chosen[sample] = 1;
  // Unlabeled samples must stand out too when they were asked for. Beside a color bar, dark would read as a value.
  const standsOut = !ordered && (isFading || [...state.filters.values()].some(({ isolates }) => isolates));
  const colorless = (standsOut ? packColor(state.theme.muted, 0.4) | (1 << 24) : faint) >>> 0;
  const bytes = new Uint32Array(data.count + (data.reference?.count ?? 0));
  for (let sample = 0; sample < data.count; sample++) {
    const index = indexOf(sample, layout);
    if (!has(sample)) bytes[sample] = fainter;
    else if (index < 0) bytes[sample] = chosen[sample] ? colorless : fainter;
    else bytes[sample] = (chosen[sample] ? strong : faded)[index];
  }
  if (data.reference) tintReference(data, bytes.subarray(data.count));
  return { bytes, standsOut };
}
