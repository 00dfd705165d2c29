// Where the samples lie on the screen, so that names can keep clear of them. A figure's `cover.rs` has the same rule.

/** The side of a cell, in pixels. Samples in cells that touch are one island. */
const CELL = 5;
/** An island smaller than this is a few strays, which count as if it had this size. */
const STRAYS = 6;
/** Names never hide more than this share of a class, or of a class's part of an island. */
const MOST_HIDDEN = 0.35;

/** @typedef {{ x: number, y: number, halfWidth: number, halfHeight: number }} Box */
/** @typedef {{ size: number, hidden: number }} Group */

/** For each cell that is `occupied`, one cell of its island. @param {Iterable<number>} occupied @param {number} across */
function findIslands(occupied, across) {
  const islands = new Map([...occupied].map((cell) => [cell, -1]));
  const around = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * across + column));
  for (const [first, island] of islands) {
    for (const waiting = island < 0 ? [first] : []; waiting.length > 0;) {
      const cell = waiting.pop() ?? 0;
      for (const step of around) {
        if (islands.get(cell + step) !== -1) continue;
        islands.set(cell + step, first);
        waiting.push(cell + step);
      }
    }
  }
  return islands;
}

export class Cover {
  /** How many samples of each group each cell has. @type {Map<number, Map<Group, number>>} */
  cells = new Map();

  /** @param {number} width @param {[...Point, code: number][]} samples Places on the screen, with their classes. */
  constructor(width, samples) {
    // A spare column keeps islands from wrapping around.
    this.across = Math.ceil(width / CELL) + 2;
    const places = samples.map(([x, y]) => Math.floor(y / CELL) * this.across + Math.floor(x / CELL));
    const islands = findIslands(places, this.across);
    /** @type {Map<number, Group & { parts: Map<number | undefined, Group> }>} */
    const classes = new Map();
    places.forEach((place, index) => {
      const whole = classes.get(samples[index][2]) ?? { size: 0, hidden: 0, parts: new Map() };
      const part = whole.parts.get(islands.get(place)) ?? { size: 0, hidden: 0 };
      const cell = this.cells.get(place) ?? new Map();
      classes.set(samples[index][2], whole);
      whole.parts.set(islands.get(place), part);
      this.cells.set(place, cell);
      for (const group of [whole, part]) {
        group.size++;
        cell.set(group, (cell.get(group) ?? 0) + 1);
      }
    });
    for (const { parts } of classes.values()) parts.forEach((part) => (part.size = Math.max(part.size, STRAYS)));
  }

  /**
   * What a text in `box` would hide, or `null` if that is too much: `harm` sums the squared shares of the groups, and
   * `crowding` is the part of the box that lies on samples. `hide` remembers that the text stands there.
   * @param {Box} box
   */
  under({ x, y, halfWidth, halfHeight }) {
    const [left, right, top, bottom] = [x - halfWidth, x + halfWidth, y - halfHeight, y + halfHeight].map((edge) =>
      Math.floor(edge / CELL),
    );
    /** @type {Map<Group, number>} */
    const shares = new Map();
    let [occupied, harm] = [0, 0];
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const cell = this.cells.get(row * this.across + column);
        if (!cell) continue;
        occupied++;
        for (const [group, count] of cell) {
          const share = (shares.get(group) ?? group.hidden) + count / group.size;
          if (share > MOST_HIDDEN) return null;
          shares.set(group, share);
        }
      }
    }
    for (const [group, share] of shares) harm += share ** 2 - group.hidden ** 2;
    const hide = () => shares.forEach((share, group) => (group.hidden = share));
    return { harm, crowding: occupied / ((right - left + 1) * (bottom - top + 1)), hide };
  }
}
