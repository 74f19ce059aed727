// The one place that holds the state. It is replaced, never changed in place.

/** @import { Sheet, State } from "../types.d.ts" */

/** crypto.randomUUID is absent over plain HTTP. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(2)), (n) => n.toString(36)).join("-");

/** @returns {Sheet} */
export const blankSheet = () => ({
  id: newId(),
  name: "Drawing",
  origin: null,
  strokes: [],
  crop: null,
  turn: 0,
  ink: newId(),
  pins: [],
  edits: [],
});

const first = blankSheet();

/** @type {Readonly<State>} */
export let state = {
  sheets: [first],
  selected: first.id,
  past: [],
  future: [],
  run: null,
  uploads: [],
  files: {},
  pictures: {},
  answers: {},
  stopped: [],
  typeset: null,
  key: "",
  locked: false,
  tool: "pen",
  penOnly: false,
  camera: { x: 0, y: 0, scale: 1 },
  draft: null,
  pointed: null,
  correcting: null,
  offered: null,
  step: null,
  notice: null,
  failures: [],
};

/** @type {(() => void)[]} */
const watchers = [];
let telling = false;

/** @param {Partial<State>} changes */
export function update(changes) {
  state = { ...state, ...changes };
  if (telling) return; // A watcher made this change, and the loop below will tell of it.
  telling = true;
  try {
    for (let told; told !== state; ) {
      told = state;
      for (const watcher of watchers) watcher();
    }
  } finally {
    telling = false;
  }
}

/**
 * Calls `react` now, and again whenever one of the values that `pick` gives is another.
 * @template {readonly unknown[] | []} T
 * @param {() => T} pick @param {NoInfer<(...values: T) => void>} react
 */
export function watch(pick, react) {
  /** @type {T | undefined} */
  let seen;
  function check() {
    const values = pick();
    if (seen?.every((value, n) => value === values[n])) return;
    seen = values;
    react(...values);
  }
  watchers.push(check);
  check();
}

/** The sheet on the stage. */
export const current = () =>
  state.sheets.find(({ id }) => id === state.selected) ?? state.sheets[0];

/** A passing message. @param {string} text */
export const tell = (text) => update({ notice: { text } });

/** A message that stays until it is dismissed. @param {string} text */
export const complain = (text) => update({ failures: [...new Set([...state.failures, text])] });
