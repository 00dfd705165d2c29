// Makes sure that no names are lost: the browser keeps them, or else the page warns before it closes.

import { button, element, fill } from "./dom.js";
import { groupsOf, withNames } from "./given.js";
import { state, update, updateUndoably, watch } from "./state.js";
import { keep, readKept } from "./storage.js";

/** Whether `given` has a name for some sample that it does not have now. @param {Classes | null} given */
function hasMore(given) {
  const own = state.given;
  return given?.codes.some(
    (code, sample) => code < given.classes.length && given.classes[code] !== own?.classes[own.codes[sample]],
  );
}

/**
 * Restores the names that the browser has for this page, and stores each change. Returns a note on that.
 * @param {Dataset} data @param {() => boolean} areSaved Whether the names as they are have gone into a file.
 */
export async function keepNames(data, areSaved) {
  const [note, offer] = [element("p", "muted"), element("div", "stack")];
  const [map, key] = [`${data.mapKey}/`, `${data.mapKey}/${data.givenKey}`];
  let [kept, time] = [state.given, 0];
  const restore = async () => {
    const records = await readKept(map).catch(() => []);
    const own = records.find((record) => record.key === key);
    if (own && own.time > time) {
      [kept, time] = [own.given, own.time];
      update({ given: own.given });
    }
    return records;
  };
  // An earlier page of this map may have names that never reached the file from which this one was made.
  const [latest] = await restore();
  if (latest?.key !== key && hasMore(latest?.given)) {
    const add = () => {
      updateUndoably({ given: withNames(data, groupsOf(latest.given)) });
      fill(offer);
    };
    const sentence = "This browser has other names from an earlier page of this map.";
    fill(offer, element("div", "row", element("p", "name", sentence), button("", add, "Add them")));
  }
  // The page may be open in two tabs.
  addEventListener("focus", restore);
  addEventListener("beforeunload", (event) => state.given !== kept && !areSaved() && event.preventDefault());
  watch(["given"], async () => {
    const { given } = state;
    note.hidden = !given;
    fill(note, "This browser keeps them. Save a file to use them elsewhere.");
    if (given === kept) return;
    note.ariaBusy = "true";
    try {
      await keep({ key, time: (time = Date.now()), given });
      kept = given;
    } catch {
      fill(note, element("b", "", "This browser cannot keep them here, so save a file before you leave."));
    }
    if (given === state.given) note.ariaBusy = "false";
  });
  return [note, offer];
}
