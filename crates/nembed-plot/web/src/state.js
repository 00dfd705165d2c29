// What the reader has chosen. Each part of the page watches the fields that it shows.

const MOST_UNDOS = 30;

export const darkSetting = matchMedia("(prefers-color-scheme: dark)");

/** The style sheet's colors, for the canvases. @returns {State["theme"]} */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const [ground, ink, muted, faint, accent] = ["ground", "ink", "muted", "faint", "accent"].map((name) =>
    style.getPropertyValue(`--${name}`).trim(),
  );
  return { dark: darkSetting.matches, ground, ink, muted, faint, accent, font: style.fontFamily };
}

/** @type {State} */
export const state = {
  variable: null,
  classes: null,
  given: null,
  naming: "classes",
  regions: [],
  ownLevel: 0,
  firstLevel: 0,
  levels: 1,
  beneath: null,
  past: [],
  future: [],
  filters: new Map(),
  span: null,
  shown: null,
  split: null,
  paths: true,
  against: null,
  selection: [],
  fade: true,
  focus: -1,
  hover: -1,
  active: 0,
  lasso: false,
  theme: readTheme(),
};

/** @type {[fields: (keyof State)[], react: () => void][]} */
const watchers = [];

/** Calls `react` now, and after any of `fields` changes. @param {(keyof State)[]} fields @param {() => void} react */
export function watch(fields, react) {
  watchers.push([fields, react]);
  react();
}

/** @param {Partial<State>} change */
export function update(change) {
  const before = { ...state };
  Object.assign(state, change);
  for (const [fields, react] of watchers) {
    if (fields.some((field) => before[field] !== state[field])) react();
  }
}

/** @param {Variable | null} variable */
export function colorBy(variable) {
  update({ variable });
}

/** @returns {Step} */
function currentStep() {
  const { selection, given, filters, against } = state;
  return { selection, given, filters, against };
}

/** Makes a change that `undo` can take back. @param {Partial<State>} change */
export function updateUndoably(change) {
  update({ ...change, past: [...state.past.slice(1 - MOST_UNDOS), currentStep()], future: [] });
}

/** @param {number[]} selection */
export function select(selection) {
  if (selection.length > 0) updateUndoably({ selection, fade: true, focus: -1 });
  else if (state.selection.length > 0) updateUndoably({ selection });
}

export function undo() {
  const { past, future } = state;
  if (past.length > 0) update({ ...past.at(-1), past: past.slice(0, -1), future: [...future, currentStep()] });
}

export function redo() {
  const { past, future } = state;
  if (future.length > 0) update({ ...future.at(-1), past: [...past, currentStep()], future: future.slice(0, -1) });
}

/** The page's label columns, and the reader's own names. @param {Dataset} data */
export function allLabels({ labels }) {
  return state.given ? [...labels, state.given] : labels;
}
