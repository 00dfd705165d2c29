// The panel of the reader's names, and the field in which a selection gets one.

import { legendEntries } from "./coloring.js";
import { button, byId, counted, element, fill, formatCount, labeled, userText } from "./dom.js";
import { groupsOf, renamed, withNames } from "./given.js";
import { keepNames } from "./keeping.js";
import { readNames } from "./loading.js";
import { select, state, update, updateUndoably, watch } from "./state.js";
import { saveNames } from "./tables.js";

const LONGEST_NAME = 80;
const MOST_LISTED = 500;

/** A field, and a button that hands its text to `take`. @param {string} label @param {string} verb @param {(name: string) => void} take */
function nameField(label, verb, take) {
  const input = Object.assign(element("input", ""), { type: "text", maxLength: LONGEST_NAME });
  input.placeholder = input.ariaLabel = label;
  const give = () => {
    const name = input.value.trim();
    if (!name) return input.focus();
    input.value = "";
    input.blur();
    take(name);
  };
  // A sandboxed frame, as in a notebook, does not let a form be submitted.
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && give());
  return { input, row: element("div", "row", input, button("", give, verb)) };
}

/** The field in which the selection is named. @param {Dataset} data */
export function namingForm(data) {
  const give = (/** @type {string | null} */ name) =>
    updateUndoably({ given: withNames(data, new Map([[name, state.selection]])), selection: [] });
  const { row } = nameField("A name for these", "Name", give);
  const unname = row.appendChild(button("", () => give(null), "Unname"));
  watch(["selection", "given"], () => {
    const { given, selection } = state;
    unname.hidden = !given || selection.every((sample) => given.codes[sample] === given.classes.length);
  });
  return row;
}

/** @param {Dataset} data @param {Classes} given @param {{ name: string, size: number }} entry */
function nameRow(data, given, { name, size }) {
  const change = (/** @type {string | null} */ to) => updateUndoably({ given: renamed(data, given, name, to) });
  const edit = () => {
    const field = nameField(`A new name for ${name}`, "OK", change);
    field.input.value = name;
    field.input.addEventListener("keydown", ({ key }) => key === "Escape" && field.row.replaceWith(row));
    row.replaceWith(field.row);
    field.input.focus();
    field.input.select();
  };
  const choose = () => select(groupsOf(given).get(name) ?? []);
  const row = element(
    "div",
    "entry",
    button("row", choose, userText(name), element("span", "number muted", formatCount(size))),
    labeled(button("plain", edit, "Rename"), `Rename ${name}`),
    labeled(
      button("plain", () => change(null), "×"),
      `Remove ${name}`,
    ),
  );
  return row;
}

/** A button that adds the names in a file, and says in `outcome` how that went. @param {Dataset} data @param {HTMLElement} outcome */
function loadButton(data, outcome) {
  const input = Object.assign(element("input", ""), { type: "file", accept: ".csv,.tsv,.txt", hidden: true });
  input.addEventListener("change", async () => {
    const [file] = input.files ?? [];
    const { groups, known, unknown } = readNames(data, await file.text());
    input.value = "";
    if (known > 0) updateUndoably({ given: withNames(data, groups) });
    const others = unknown > 0 ? ` It also names ${counted(unknown, "sample")} that this page lacks.` : "";
    const advice = " It needs a heading, the samples in its first column and their names in its last.";
    fill(outcome, `${file.name} names ${counted(known, "sample")} of this page.`, known > 0 ? others : advice);
  });
  return [input, button("", () => input.click(), "Load names")];
}

/** @param {Dataset} data */
export async function showGivenNames(data) {
  let [saved, last] = [state.given, state.given];
  const [list, outcome] = [element("div", "list classes"), element("p", "muted")];
  outcome.role = "status";
  const save = button("", () => state.given && saveNames(data, (saved = state.given)), "Save names");
  watch(["given"], () => {
    const { given } = state;
    if (last && state.variable === last) update({ variable: given ?? data.labels[0] ?? null });
    last = given;
    save.hidden = list.hidden = !given;
    fill(outcome);
    if (!given) return;
    const entries = legendEntries(data, given, MOST_LISTED).entries.filter(({ code }) => code < given.classes.length);
    fill(list, ...entries.map((entry) => nameRow(data, given, entry)));
  });
  const heading = element("div", "row wraps", element("h2", "lead", "Your names"), ...loadButton(data, outcome), save);
  fill(byId("given"), heading, list, outcome, ...(await keepNames(data, () => state.given === saved)));
}
