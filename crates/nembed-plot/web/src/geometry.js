// Where points are on the screen, and which of them lie under the pointer or inside a lasso.

/** A fixed pseudo-random number from 0 to 1 for each `key`. @param {number} key */
export function scatterHash(key) {
  let bits = Math.imul(key + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

/** An orthographic view of one map. */
export class Camera {
  width = 1;
  height = 1;
  zoom = 1;
  /** The point of the view plane that is in the middle of the screen. @type {Point} */
  center = [0, 0];
  yaw = 0;
  pitch = 0;

  /** The zoom at which the farthest sample is well in view. */
  leastZoom = 0.25;

  /**
   * @param {Float32Array[]} axes @param {[number, number][]} bounds The range of each axis to fit into the view.
   * @param {number} samples How many of the points can be picked. The rest are those of a reference.
   */
  constructor(axes, bounds, samples = axes[0].length) {
    const count = axes[0].length;
    this.count = samples;
    const means = bounds.map(([low, high]) => (low + high) / 2);
    /** Whether each sample is within the bounds, or as near to them as rounding may have left it. */
    this.fitted = new Uint8Array(count).fill(1);
    const widest = Math.max(...bounds.map(([low, high]) => high - low));
    axes.forEach((axis, a) =>
      axis.forEach((value, i) => {
        if (Math.abs(value - means[a]) > (bounds[a][1] - bounds[a][0]) / 2 + widest / 100) this.fitted[i] = 0;
      }),
    );
    let squared = 0;
    for (let i = 0; i < count; i++) {
      let sum = 0;
      for (let axis = 0; axis < axes.length; axis++) sum += (axes[axis][i] - means[axis]) ** 2;
      squared = Math.max(squared, sum);
    }
    const radius = Math.sqrt(squared) || 1;
    /** The longest side of the bounds, in the units of `points`. */
    this.extent = widest / radius || 1;
    this.leastZoom *= Math.min(1, this.extent);
    this.solid = axes.length === 3;
    /** x, y and z of each point, inside the unit ball. A 1-D map gets a random height. */
    this.points = new Float32Array(3 * count);
    axes.forEach((axis, a) => axis.forEach((value, i) => (this.points[3 * i + a] = (value - means[a]) / radius)));
    if (axes.length === 1) axes[0].forEach((_, i) => (this.points[3 * i + 1] = 0.2 * this.extent * scatterHash(i)));
    /** The size of the map in the view plane. @type {Point} */
    this.span = [1, 1];
    this.reset();
  }

  reset() {
    [this.yaw, this.pitch] = this.solid ? [0.55, 0.45] : [0, Math.PI / 2];
    this.zoom = this.solid ? 0.9 : 1;
    this.basis()
      .slice(0, 2)
      .forEach(([x, y, z], side) => {
        let [low, high] = [Infinity, -Infinity];
        for (let i = 0; i < this.points.length; i += 3) {
          if (!this.fitted[i / 3]) continue;
          const along = x * this.points[i] + y * this.points[i + 1] + z * this.points[i + 2];
          low = Math.min(low, along);
          high = Math.max(high, along);
        }
        this.center[side] = (low + high) / 2;
        this.span[side] = Math.max(high - low, 1e-3 * this.extent);
      });
  }

  /** The directions right, up and away from the reader. */
  basis() {
    const [sin, cos, rise, run] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    return [
      [cos, -sin, 0],
      [sin * rise, cos * rise, run],
      [sin * run, cos * run, -rise],
    ];
  }

  /** Pixels per unit, the same along every axis. */
  scale() {
    return 0.9 * this.zoom * Math.min(this.width / this.span[0], this.height / this.span[1]);
  }

  /** The rows that take (x, y, z, 1) to pixels from the left, pixels from the top, and depth. */
  matrix() {
    const [[right, up, away], scale] = [this.basis(), this.scale()];
    return [
      [...right.map((part) => part * scale), this.width / 2 - this.center[0] * scale],
      [...up.map((part) => -part * scale), this.height / 2 + this.center[1] * scale],
      [...away, 0],
    ];
  }

  /** @param {number} sample @returns {Point} */
  project(sample, [left, top] = this.matrix()) {
    const { points } = this;
    const [x, y, z] = [points[3 * sample], points[3 * sample + 1], points[3 * sample + 2]];
    return [left[0] * x + left[1] * y + left[2] * z + left[3], top[0] * x + top[1] * y + top[2] * z + top[3]];
  }

  /** @param {Point} pixel @returns {Point} */
  toPlane([left, top]) {
    const scale = this.scale();
    return [this.center[0] + (left - this.width / 2) / scale, this.center[1] - (top - this.height / 2) / scale];
  }

  /** @param {Point} point @returns {Point} */
  fromPlane([x, y]) {
    const scale = this.scale();
    return [this.width / 2 + (x - this.center[0]) * scale, this.height / 2 - (y - this.center[1]) * scale];
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.center = this.toPlane([this.width / 2 - right, this.height / 2 - down]);
  }

  /** @param {number} right @param {number} down */
  turn(right, down) {
    this.yaw += right / 150;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + down / 150));
  }

  /** Zooms by `factor`, keeping what is at `pixel` there. @param {number} factor @param {Point} pixel */
  zoomAt(factor, pixel) {
    const anchor = this.toPlane(pixel);
    this.zoom = Math.max(this.leastZoom, Math.min(1e6, this.zoom * factor));
    const moved = this.fromPlane(anchor);
    this.pan(pixel[0] - moved[0], pixel[1] - moved[1]);
  }

  /** @param {(sample: number, left: number, top: number, depth: number) => void} visit */
  forEachOnScreen(visit) {
    const [[a, b, c, d], [e, f, g, h], [p, q, r]] = this.matrix();
    const { points, width, height, count } = this;
    for (let i = 0, sample = 0; sample < count; i += 3, sample++) {
      const x = points[i],
        y = points[i + 1],
        z = points[i + 2];
      const left = a * x + b * y + c * z + d,
        top = e * x + f * y + g * z + h;
      if (left >= 0 && left < width && top >= 0 && top < height) visit(sample, left, top, p * x + q * y + r * z);
    }
  }

  /**
   * The accepted sample nearest to a pixel and within `reach` of it, or -1. In 3-D, the front one of those whose
   * discs of `radius` cover the pixel.
   * @param {Point} pixel @param {number} reach @param {number} radius @param {(sample: number) => boolean} accept
   */
  pick([x, y], reach, radius, accept) {
    let [best, least] = [-1, reach * reach];
    this.forEachOnScreen((sample, left, top, depth) => {
      const squared = (left - x) * (left - x) + (top - y) * (top - y);
      const cost = this.solid && squared < radius * radius ? depth - 1 : squared;
      if (cost < least && accept(sample)) [best, least] = [sample, cost];
    });
    return best;
  }

  /** The samples inside `polygon`, by its winding number. @param {Point[]} polygon */
  inside(polygon) {
    // Each row of pixels lists the few edges that reach it, so a point is not tested against them all.
    /** @type {number[][][]} */
    const rows = Array.from({ length: Math.ceil(this.height) }, () => []);
    polygon.forEach(([x0, y0], corner) => {
      const [x1, y1] = polygon[(corner + 1) % polygon.length];
      const last = Math.min(rows.length - 1, Math.max(y0, y1));
      for (let row = Math.max(0, Math.floor(Math.min(y0, y1))); row <= last; row++) rows[row].push([x0, y0, x1, y1]);
    });
    /** @type {number[]} */
    const samples = [];
    this.forEachOnScreen((sample, x, y) => {
      let winding = 0;
      for (const edge of rows[Math.floor(y)]) {
        const x0 = edge[0],
          y0 = edge[1],
          x1 = edge[2],
          y1 = edge[3];
        if (y0 > y !== y1 > y && x < x0 + ((y - y0) / (y1 - y0)) * (x1 - x0)) winding += y1 > y0 ? 1 : -1;
      }
      if (winding !== 0) samples.push(sample);
    });
    return samples;
  }
}

/**
 * How a map treats the true neighbors of `sample`: each one's rank by distance in the map, and the samples that
 * the map puts as near although they are not among them. Copies of a row share a position, and count once.
 * @param {Dataset} data @param {number} layout @param {number} sample
 */
export function compareNeighbors({ count, layouts, neighbors, manifest }, layout, sample) {
  const truth = neighbors.map((rank) => rank[sample]).filter((other) => other < count);
  const squares = new Float64Array(count);
  for (const axis of layouts[layout].axes) {
    for (let i = 0; i < count; i++) squares[i] += (axis[i] - axis[sample]) * (axis[i] - axis[sample]);
  }
  const known = truth.map((other) => squares[other]);
  const reach = Math.max(0, ...known);
  const distances = squares
    .filter((square) => square > 0 && square <= reach)
    .sort()
    .filter((square, index, sorted) => square !== sorted[index - 1]);
  const ranks = known.map((square) => Math.max(0, distances.indexOf(square)) + 1);
  // Without all of the true neighbors, no sample is known to be a false one.
  const nearest = distances.subarray(0, neighbors.length === manifest.neighborhood ? truth.length : 0);
  const impostors = [...nearest].filter((square) => !known.includes(square)).map((square) => squares.indexOf(square));
  return { truth, ranks, impostors };
}
