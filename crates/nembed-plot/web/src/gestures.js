// The pointer and the keyboard on one map.

import { byId } from "./dom.js";
import { RING } from "./marks.js";
import { showTooltip } from "./sample.js";
import { select, state, update } from "./state.js";
import { isShown } from "./visibility.js";

/** A press that travels less than this many pixels is a click. */
const CLICK_SLACK = 5;

/** @typedef {import("./view.js").MapView} View */

/**
 * Selects in all panels of a map. A stroke that encloses nothing was a slip, and leaves the selection as it is.
 * @param {View} view @param {Point[]} polygon In pixels.
 */
function selectInside(view, polygon) {
  const { camera, outline } = view;
  const selection = camera.inside(polygon).filter(isShown);
  if (selection.length > 0) {
    Object.assign(outline, { corners: polygon.map((corner) => camera.toPlane(corner)), selection });
    update({ active: view.index });
    select(selection);
  }
  view.trace([]);
}

/** @param {View} view @param {number} right @param {number} down @param {boolean} slide */
function moveCamera(view, right, down, slide) {
  if (view.camera.solid && !slide) {
    view.camera.turn(right, down);
    view.outline.corners = [];
  } else {
    view.camera.pan(right, down);
  }
  view.move();
}

/** @param {View} view */
export function followPointer(view) {
  const { stage, camera } = view;
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let drag = { lasso: false, slide: false, moved: false, path: /** @type {Point[]} */ ([]) };
  /** @param {MouseEvent} event @returns {Point} */
  const pixelOf = (event) => {
    const { left, top } = stage.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  /** @param {PointerEvent} event */
  const sampleAt = (event) =>
    camera.pick(pixelOf(event), event.pointerType === "touch" ? 20 : 10, view.radius(), view.has);
  /** @param {number} hover @param {MouseEvent} event */
  const setHover = (hover, event) => {
    update({ hover });
    stage.classList.toggle("pointing", hover >= 0);
    showTooltip(view.data, view.index, event);
  };

  stage.addEventListener("pointerdown", (event) => {
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    const alone = pointers.size === 1;
    const lasso = alone && event.button === 0 && (state.lasso || event.shiftKey);
    if (drag.lasso && !alone) view.trace([]);
    drag = { lasso, slide: event.button > 0, moved: !alone, path: [pixelOf(event)] };
  });
  stage.addEventListener("pointermove", (event) => {
    const [last, pixel] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!last) return setHover(sampleAt(event), event);
    drag.moved ||= Math.hypot(pixel[0] - drag.path[0][0], pixel[1] - drag.path[0][1]) > CLICK_SLACK;
    if (!drag.moved) return;
    pointers.set(event.pointerId, pixel);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const gap = (/** @type {Point} */ [x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
      camera.zoomAt(gap(pixel) / gap(last), [(last[0] + other[0]) / 2, (last[1] + other[1]) / 2]);
      moveCamera(view, (pixel[0] - last[0]) / 2, (pixel[1] - last[1]) / 2, true);
    } else if (drag.lasso) {
      drag.path.push(pixel);
      view.trace(drag.path);
    } else {
      moveCamera(view, pixel[0] - last[0], pixel[1] - last[1], drag.slide);
    }
  });
  stage.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (drag.moved && drag.lasso) {
      selectInside(view, drag.path);
      // The finger's next stroke is meant to scroll or to move.
      if (event.pointerType === "touch" && state.selection.length > 0) update({ lasso: false });
    } else if (!drag.moved && !drag.slide) {
      update({ focus: sampleAt(event), active: view.index });
      // A finger does not hover, and on a phone the sample's panel is out of sight.
      if (event.pointerType === "touch") setHover(state.focus, event);
    }
    drag.lasso = false;
  });
  stage.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId) && view.trace([]));
  addEventListener("scroll", () => (byId("tooltip").hidden = true));
  stage.addEventListener("pointerleave", (event) => event.pointerType === "touch" || setHover(-1, event));
  addEventListener("pointerdown", (event) => setHover(-1, event));
  stage.addEventListener("contextmenu", (event) => camera.solid && event.preventDefault());
  stage.addEventListener(
    "wheel",
    (event) => {
      // Where maps fill a page that scrolls, the wheel scrolls it as a finger does.
      if (getComputedStyle(stage).touchAction !== "none" && !event.ctrlKey) return;
      event.preventDefault();
      // A pinch on a touchpad arrives as small steps with the control key.
      const steps = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      camera.zoomAt(Math.exp(-Math.max(-300, Math.min(300, steps)) / 450), pixelOf(event));
      setHover(-1, event);
      view.move();
    },
    { passive: false },
  );
}

/** @param {View} view */
export function resetView(view) {
  view.camera.reset();
  if (view.camera.solid) view.outline.corners = [];
  view.move();
}

/** @param {View} view */
export function followKeyboard(view) {
  const { stage, camera } = view;
  stage.addEventListener("keyup", (event) => event.key === "Tab" && view.aim(true));
  stage.addEventListener("pointerdown", () => view.aim(false));
  stage.addEventListener("blur", () => view.aim(false));
  stage.addEventListener("keydown", (event) => {
    /** @type {Point} */
    const middle = [camera.width / 2, camera.height / 2];
    const ring = RING * Math.min(camera.width, camera.height);
    const step = camera.solid && !event.shiftKey ? -20 : 30;
    /** @param {number} _ @param {number} i @returns {Point} */
    const onRing = (_, i) => [middle[0] + ring * Math.cos(i / 10), middle[1] + ring * Math.sin(i / 10)];
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      arrowleft: () => moveCamera(view, step, 0, event.shiftKey),
      arrowright: () => moveCamera(view, -step, 0, event.shiftKey),
      arrowup: () => moveCamera(view, 0, step, event.shiftKey),
      arrowdown: () => moveCamera(view, 0, -step, event.shiftKey),
      "+": () => camera.zoomAt(1.3, middle),
      "=": () => camera.zoomAt(1.3, middle),
      "-": () => camera.zoomAt(1 / 1.3, middle),
      0: () => resetView(view),
      enter: () => update({ focus: camera.pick(middle, Infinity, view.radius(), view.has), active: view.index }),
      s: () => selectInside(view, Array.from({ length: 63 }, onRing)),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    view.aim(true);
    view.move();
  });
}
