// The features that set a selection apart. This follows `nembed::explain`, and a test holds the two together.

/** @typedef {{ feature: Feature, score: number, inside: number, outside: number }} Marker */

/**
 * Every feature of the page, most telling first. `selection` is neither empty nor every sample.
 * @param {Dataset} data @param {number[]} selection @returns {Promise<Marker[]>}
 */
export async function rankFeatures({ count, depths, features }, selection) {
  const size = selection.length;
  const chosen = new Uint8Array(count);
  for (const sample of selection) chosen[sample] = 1;
  // What turns a sum into a level, inside the selection and outside it.
  let factors = [1 / size, 1 / (count - size)];
  if (depths) {
    const all = depths.reduce((sum, depth) => sum + depth, 0);
    const inside = selection.reduce((sum, sample) => sum + depths[sample], 0);
    factors = [inside, all - inside].map((counts) => all / count / Math.max(1, counts));
  }
  const pseudoCount = 0.1 + 1 / size;
  const columns = await Promise.all(features.map((feature) => feature.load()));
  const markers = features.map((feature, index) => {
    const { samples, values } = columns[index];
    let [sum, sumInside] = [0, 0];
    for (let entry = 0; entry < values.length; entry++) {
      sum += values[entry];
      sumInside += values[entry] * chosen[samples[entry]];
    }
    const [inside, outside] = [sumInside * factors[0], (sum - sumInside) * factors[1]];
    const score = depths
      ? Math.log2((inside + pseudoCount) / (outside + pseudoCount))
      : standardize(inside - outside, values, sum / count, count);
    return { feature, score, inside: inside + feature.offset, outside: outside + feature.offset };
  });
  const key = depths ? (/** @type {number} */ score) => score : Math.abs;
  return markers.sort((a, b) => key(b.score) - key(a.score) || a.feature.column - b.feature.column);
}

/**
 * `difference` in standard deviations of `count` values, of which `values` are those that are not zero.
 * @param {number} difference @param {Float32Array} values @param {number} mean @param {number} count
 */
function standardize(difference, values, mean, count) {
  let squares = (count - values.length) * mean * mean;
  for (let entry = 0; entry < values.length; entry++) squares += (values[entry] - mean) * (values[entry] - mean);
  const deviation = Math.sqrt(squares / count);
  return deviation > Math.abs(mean) * count * Number.EPSILON ? difference / deviation : 0;
}
