// Which samples follow each other in time.

/**
 * Pairs of successive samples of one track. Without tracks, the samples are one track if no two share a time.
 * @param {Numbers | null} time @param {Classes | null} track
 */
export function linkSamples(time, track) {
  if (!time) return new Uint32Array();
  const [times] = time.values;
  const trackOf = (/** @type {number} */ sample) => track?.codes[sample] ?? 0;
  const order = Uint32Array.from(times.keys())
    .filter((sample) => Number.isFinite(times[sample]) && trackOf(sample) < (track?.classes.length ?? 1))
    .sort((a, b) => trackOf(a) - trackOf(b) || times[a] - times[b] || a - b);
  const links = [];
  for (let place = 1; place < order.length; place++) {
    const [before, after] = [order[place - 1], order[place]];
    if (!track && times[before] === times[after]) return new Uint32Array();
    if (trackOf(before) === trackOf(after)) links.push(before, after);
  }
  return Uint32Array.from(links);
}

/** Those of `links` whose ends are both accepted. @param {Uint32Array} links @param {(sample: number) => boolean} accept */
export function linksAmong(links, accept) {
  return links.filter((sample, place) => accept(sample) && accept(links[place ^ 1]));
}

/** The samples at which a path of `links` ends. @param {Uint32Array} links */
export function endsOf(links) {
  return links.filter((sample, place) => place % 2 === 1 && links[place + 1] !== sample);
}
