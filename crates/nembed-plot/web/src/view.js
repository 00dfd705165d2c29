// One map on the page: its points, and the marks over them.

import { classTitle } from "./data.js";
import { counted, element, fill, formatCount } from "./dom.js";
import { Camera, compareNeighbors } from "./geometry.js";
import { levelsAt } from "./layers.js";
import { drawMarks } from "./marks.js";
import { layOutNames } from "./names.js";
import { Pen } from "./pen.js";
import { PointLayer } from "./points.js";
import { state, update, watch } from "./state.js";
import { packColor, tintPoints } from "./tints.js";
import { endsOf, linksAmong } from "./tracks.js";
import { isShown } from "./visibility.js";

/** The names are laid out anew once the map has rested for this many milliseconds. */
const REST = 100;

/** What a reader must know of a map's axes. @param {Layout} layout */
function remarksOn({ remark, dims, far }) {
  const outside = far > 0 ? `zoom out for ${counted(far, "far sample")}` : [];
  return [remark ?? [], dims === 1 ? "1-D, so heights are random" : [], outside].flat();
}

/** A map's two quick scores and the remarks on it. @param {Layout} layout */
export function captionOf(layout) {
  const short = new Map([
    ["neighbor_recall", "recall"],
    ["distance_correlation", "distance r"],
  ]);
  const parts = layout.scores.flatMap(([name, value]) =>
    short.has(name) ? `${short.get(name)} ${value.toFixed(2)}` : [],
  );
  return [...parts, ...remarksOn(layout)].join(" · ");
}

export class MapView {
  cloud = element("canvas", "");
  marks = element("canvas", "");
  title = element("h2", "name");
  caption = element("div", "name muted");
  /** @type {PointLayer | null} */
  layer = null;
  /** The lasso in the view plane, and the selection that it made. @type {{ corners: Point[], selection: number[] }} */
  outline = { corners: [], selection: [] };
  /** The lasso that is being drawn, in pixels. @type {Point[]} */
  stroke = [];
  /** The views that share the camera and the outline: the panels of one map. @type {MapView[]} */
  siblings = [];
  /** The class that a panel shows. @type {{ code: number, size: number } | null} */
  part = null;
  /** The samples at which the paths end. @type {Uint32Array} */
  heads = new Uint32Array();
  /** @type {import("./names.js").Label[]} */
  labels = [];
  resting = 0;
  /** @type {ReturnType<typeof compareNeighbors> | null} */
  neighborhood = null;
  /** The share of the samples that is drawn, and the share to add in a frame. */
  drawn = 0;
  step = 1;
  frame = 0;
  /** Whether the keyboard is in use here, and so needs its cross and ring. */
  aiming = false;

  /** @param {Dataset} data @param {number} index @param {HTMLElement} parent @param {MapView} [sibling] */
  constructor(data, index, parent, sibling) {
    this.data = data;
    this.index = index;
    this.layout = data.layouts[index];
    /** @type {Camera} */
    this.camera = sibling?.camera ?? new Camera(this.layout.drawn, this.layout.bounds, data.count);
    if (sibling) [this.outline, this.siblings] = [sibling.outline, sibling.siblings];
    this.siblings.push(this);
    this.step = Math.min(1, 100_000 / data.count);
    this.stage = element("div", "stage", this.cloud, this.marks);
    Object.assign(this.stage, { tabIndex: 0, role: "application" });
    this.figure = element("figure", "", element("figcaption", "", this.title, this.caption), this.stage);
    parent.append(this.figure);
    this.describe();

    this.resize(devicePixelRatio);
    this.startGraphics();
    this.cloud.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.cloud.addEventListener("webglcontextrestored", () => {
      this.startGraphics();
      this.recolor();
    });
    new ResizeObserver(() => this.resize(devicePixelRatio)).observe(this.stage);
    watch(["variable", "shown", "selection", "fade", "theme", "beneath", "paths"], () => this.recolor());
    watch(["selection"], () => this.part && this.describe());
    watch(["focus"], () => {
      const isHere = state.focus >= 0 && !this.figure.hidden;
      this.neighborhood = isHere ? compareNeighbors(data, index, state.focus) : null;
    });
    watch(["regions", "given", "naming"], () => this.placeNames());
    watch(["focus", "hover"], () => this.drawMarks());
  }

  /** Whether `sample` has its color here, and can be picked. @param {number} sample */
  has = (sample) => isShown(sample) && (!this.part || state.split?.codes[sample] === this.part.code);

  /** Makes the view a panel, or the whole map, or puts it away. @param {boolean} isUsed @param {MapView["part"]} part */
  showPart(isUsed, part) {
    if (!part && !this.part && isUsed !== this.figure.hidden) return;
    [this.figure.hidden, this.part] = [!isUsed, part];
    this.describe();
    this.recolor();
  }

  describe() {
    const [{ part, layout }, { split, selection }] = [this, state];
    this.figure.classList.toggle("part", part !== null);
    if (part && split) {
      const chosen = selection.filter((sample) => split.codes[sample] === part.code).length;
      fill(this.title, classTitle(split, part.code));
      const size = counted(part.size, "sample");
      fill(this.caption, selection.length > 0 ? `${formatCount(chosen)} of ${size} selected` : size);
    } else {
      fill(this.title, layout.title);
      fill(this.caption, captionOf(layout));
    }
    this.stage.ariaLabel = `Map ${this.title.textContent}. Arrows move, plus and minus zoom, Enter inspects, S selects.`;
  }

  startGraphics() {
    const gl = this.cloud.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
    if (gl) this.layer = new PointLayer(gl, this.camera.points);
    else this.stage.append(element("p", "muted", "The map needs WebGL 2, which this browser has turned off."));
  }

  /** @param {number} density Device pixels per CSS pixel. */
  resize(density) {
    const { camera, stage } = this;
    if (this.figure.hidden) return;
    [camera.width, camera.height] = [Math.max(1, stage.clientWidth), Math.max(1, stage.clientHeight)];
    for (const canvas of [this.cloud, this.marks]) {
      [canvas.width, canvas.height] = [Math.ceil(camera.width * density), Math.ceil(camera.height * density)];
    }
    this.redraw();
    this.awaitRest();
  }

  recolor() {
    if (this.figure.hidden) return;
    const { data, has } = this;
    const { bytes, standsOut } = tintPoints(data, this.index, has);
    const links = state.paths ? linksAmong(data.links, has) : new Uint32Array();
    const ringed = data.reference?.novel.filter((sample) => bytes[sample] >>> 24) ?? new Uint32Array();
    this.heads = state.span ? endsOf(links) : new Uint32Array();
    this.layer?.setColors(bytes, { ink: packColor(state.theme.ink, 0.2), standsOut, ringed, links });
    this.redraw();
    this.awaitRest();
  }

  /** A point's radius in CSS pixels. It shrinks with the number of points and grows as the reader zooms in. */
  radius() {
    const { width, height, zoom, points } = this.camera;
    const fitted = Math.min(5, (0.115 * Math.min(width, height)) / (points.length / 3) ** 0.42);
    return Math.max(0.5, Math.min(6, fitted * zoom ** 0.6));
  }

  /** Follows the camera, in every panel. */
  move() {
    if (levelsAt(this.camera.zoom) > state.levels) update({ levels: levelsAt(this.camera.zoom) });
    for (const view of this.siblings.filter(({ figure }) => !figure.hidden)) {
      view.redraw();
      view.awaitRest();
    }
  }

  /** Names that were laid out at every step would jump about. */
  awaitRest() {
    clearTimeout(this.resting);
    this.marks.ariaBusy = "true";
    this.resting = setTimeout(() => this.placeNames(), REST);
  }

  placeNames() {
    clearTimeout(this.resting);
    this.labels = this.figure.hidden ? [] : layOutNames(new Pen(this.marks, this.camera.width).context, this);
    this.marks.textContent = this.labels.map(({ text }) => text).join("; ");
    this.marks.ariaBusy = "false";
    this.drawMarks();
  }

  /** Starts the picture again. A slow machine fills it in over several frames, and stays responsive meanwhile. */
  redraw() {
    this.drawn = 0;
    this.stage.ariaBusy = "true";
    this.drawMarks();
    if (!this.frame) this.frame = requestAnimationFrame((time) => this.drawMore(time));
  }

  /** @param {number} time @param {number} [lastTime] When the frame before began, if it drew. */
  drawMore(time, lastTime) {
    if (lastTime !== undefined) {
      const factor = time - lastTime < 25 ? 1.5 : time - lastTime > 80 ? 0.6 : 1;
      this.step = Math.min(1, Math.max(this.step * factor, 30_000 / this.data.count));
    }
    if (this.drawn === 1) {
      this.frame = 0;
      this.stage.ariaBusy = "false";
      return;
    }
    const from = this.drawn;
    this.drawn = Math.min(1, from + this.step);
    this.layer?.draw(this.camera, this.radius(), from, this.drawn);
    this.frame = requestAnimationFrame((next) => this.drawMore(next, time));
  }

  /** Paints the whole map onto `target` at its density. @param {CanvasRenderingContext2D} target @param {Point} at */
  paint(target, [left, top]) {
    this.resize(target.getTransform().a);
    this.layer?.draw(this.camera, this.radius(), 0, 1);
    this.drawMarks(false);
    for (const canvas of [this.cloud, this.marks])
      target.drawImage(canvas, left, top, this.camera.width, this.camera.height);
    this.resize(devicePixelRatio);
  }

  /** Moves the map, if it must, so that `sample` is in view. @param {number} sample */
  reveal(sample) {
    const { camera } = this;
    const [left, top] = camera.project(sample);
    if (left > 0 && left < camera.width && top > 0 && top < camera.height) return;
    camera.center = camera.toPlane([left, top]);
    this.move();
  }

  /** @param {boolean} aiming */
  aim(aiming) {
    this.aiming = this.stage.classList.toggle("aiming", aiming);
    this.drawMarks();
  }

  /** @param {Point[]} stroke */
  trace(stroke) {
    this.stroke = stroke;
    this.siblings.forEach((view) => view.drawMarks());
  }

  /** @param {boolean} live Whether to draw what follows the pointer and the keyboard. */
  drawMarks(live = true) {
    if (!this.figure.hidden) drawMarks(new Pen(this.marks, this.camera.width), this, live);
  }
}
