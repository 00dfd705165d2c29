// Keeps the reader's names in the browser, from one visit to the next.

/**
 * The names of one page. Its key is that of the map, then that of the names that the page came with.
 * @typedef {{ key: string, time: number, given: Classes | null }} Kept
 */

const STORE = "names";

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** It fails in a sandboxed frame, as in a notebook. @param {IDBTransactionMode} mode */
async function openStore(mode) {
  if (!database) {
    const request = indexedDB.open("nembed");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "key" });
    database = resultOf(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/** The records whose keys start with `prefix`, the latest first. @param {string} prefix */
export async function readKept(prefix) {
  /** @type {Kept[]} */
  const records = await resultOf((await openStore("readonly")).getAll(IDBKeyRange.bound(prefix, `${prefix}\uffff`)));
  return records.sort((a, b) => b.time - a.time);
}

/** Resolves once `record` is on the disk. @param {Kept} record */
export async function keep(record) {
  const store = await openStore("readwrite");
  store.put(record);
  await new Promise((resolve, reject) => Object.assign(store.transaction, { oncomplete: resolve, onabort: reject }));
}
