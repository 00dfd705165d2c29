// The buttons of the header, and the keys that act on the whole page.

import { byId } from "./dom.js";
import { resetView } from "./gestures.js";
import { savePicture } from "./picture.js";
import { darkSetting, readTheme, redo, select, state, undo, update, watch } from "./state.js";
import { showAll } from "./visibility.js";

/** Clears the selection, and only after that brings back what is hidden. */
function clear() {
  if (state.selection.length === 0 && state.focus < 0) showAll();
  select([]);
  update({ focus: -1 });
}

/** @param {KeyboardEvent} event */
function followKey(event) {
  const { target, key, shiftKey } = event;
  const field = target instanceof HTMLInputElement && !["checkbox", "range"].includes(target.type) ? target : null;
  const step = (event.ctrlKey || event.metaKey) && { z: shiftKey ? redo : undo, y: redo }[key.toLowerCase()];
  // Only a name or a number that is being typed has steps of its own to undo.
  if (step && !(field?.value && field.type !== "search")) {
    // The browser would go back to the last field, and undo its text.
    event.preventDefault();
    step();
  }
  if (field) return;
  if (key === "Escape") clear();
  if (key === "/") {
    event.preventDefault();
    byId("search").focus();
  }
}

/** @param {import("./view.js").MapView[]} views */
export function connectTools(views) {
  byId("move").addEventListener("click", () => update({ lasso: false }));
  byId("lasso").addEventListener("click", () => update({ lasso: true }));
  byId("reset").addEventListener("click", () => views.forEach(resetView));
  byId("export").addEventListener("click", () => savePicture(views));
  byId("undo").addEventListener("click", undo);
  byId("redo").addEventListener("click", redo);
  watch(["past", "future"], () => {
    byId("undo").toggleAttribute("disabled", state.past.length === 0);
    byId("redo").toggleAttribute("disabled", state.future.length === 0);
  });
  watch(["lasso"], () => {
    byId("move").ariaPressed = String(!state.lasso);
    byId("lasso").ariaPressed = String(state.lasso);
    document.body.classList.toggle("lassoing", state.lasso);
  });
  darkSetting.addEventListener("change", () => update({ theme: readTheme() }));
  addEventListener("keydown", followKey);
}
