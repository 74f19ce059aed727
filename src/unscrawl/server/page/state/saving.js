// Keeps the document in the browser's own storage, and the same in every tab.

import { CLOSED } from "./history.js";
import { isUnused } from "./sheets.js";
import { complain, state, update, watch } from "./store.js";

/** @import { State } from "../types.d.ts" */
/** @typedef {Map<string, unknown>} Records A value of undefined is one that has gone. */

const WHOLE = /** @type {const} */ (["sheets", "selected", "uploads", "stopped"]);
// Each entry of these is a record by itself, so that a stroke does not write every picture again.
const TABLES = /** @type {const} */ (["files", "pictures", "answers"]);
const STORE = "records";

/** What the storage holds. @type {Records} */
let saved = new Map();

/** Only what the document still uses: the rest is in memory for Undo alone. */
function records() {
  /** @type {Records} */
  const wanted = new Map(WHOLE.map((name) => [name, state[name]]));
  for (const { id } of state.uploads) wanted.set(`files/${id}`, state.files[id]);
  for (const { id, origin } of state.sheets) {
    if (origin) wanted.set(`files/${origin.file}`, state.files[origin.file]);
    wanted.set(`pictures/${id}`, state.pictures[id]);
    if (state.answers[id]?.reading) wanted.set(`answers/${id}`, state.answers[id]);
  }
  return wanted;
}

/** Takes in what the storage or another tab has. @param {Records} changes */
function adopt(changes) {
  /** @type {Record<string, any>} */
  const next = Object.fromEntries(TABLES.map((name) => [name, { ...state[name] }]));
  for (const [key, value] of changes) {
    const [name, id] = key.split("/");
    if (id) next[name][id] = value;
    else next[name] = value;
    saved.set(key, value);
  }
  // To undo past another tab's work would throw that work away.
  /** @type {Partial<State>} */
  const afresh = changes.has("sheets") ? { ...CLOSED, past: [], future: [], run: null } : {};
  update({ ...next, ...afresh });
}

/** What was done while the storage was being opened comes after what it held. */
function restore(/** @type {Records} */ stored) {
  const { sheets, selected, uploads } = state;
  adopt(stored);
  if (!stored.size) return;
  const early = sheets.filter((sheet) => !isUnused(sheet));
  if (early.length) update({ sheets: [...state.sheets, ...early], selected });
  if (uploads.length) update({ uploads: [...state.uploads, ...uploads] });
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function giveWarning() {
  complain("This browser cannot keep the document. Download it before you leave the page.");
  window.onbeforeunload = (event) => event.preventDefault();
}

/** @param {IDBDatabase} database @param {BroadcastChannel} tabs */
function save(database, tabs) {
  const [before, now] = [saved, records()];
  const keys = [...new Set([...before.keys(), ...now.keys()])];
  const changes = new Map(
    keys.filter((k) => before.get(k) !== now.get(k)).map((k) => [k, now.get(k)]),
  );
  if (!changes.size) return;
  saved = now;
  tabs.postMessage(changes);
  // What was not written is tried again with the next change.
  function failed() {
    for (const key of changes.keys()) saved.set(key, null);
    giveWarning();
  }
  try {
    const transaction = database.transaction(STORE, "readwrite");
    transaction.onabort = failed;
    for (const [key, value] of changes) {
      if (value === undefined) transaction.objectStore(STORE).delete(key);
      else transaction.objectStore(STORE).put(value, key);
    }
    transaction.commit(); // Now, since the next event may be a reload.
  } catch {
    failed();
  }
}

/** Brings back the last visit's document, and saves each change from then on. */
export async function keepSaved() {
  try {
    const opening = indexedDB.open("unscrawl", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const database = await outcome(opening);
    const store = database.transaction(STORE).objectStore(STORE);
    const [keys, values] = await Promise.all([
      outcome(store.getAllKeys()),
      outcome(store.getAll()),
    ]);
    restore(new Map(keys.map((key, n) => [String(key), values[n]])));
    const tabs = new BroadcastChannel("unscrawl");
    tabs.onmessage = ({ data }) => adopt(data);
    watch(
      () => [...WHOLE, ...TABLES].map((name) => state[name]),
      () => save(database, tabs),
    );
  } catch {
    giveWarning();
  }
}
