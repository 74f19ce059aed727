// Changes to the work, which can be undone and redone.

import { current, state, update } from "./store.js";

/** @import { Sheet, State, Work } from "../types.d.ts" */

/** What points into a reading, and so must go when another takes its place. */
export const CLOSED = { offered: null, step: null, pointed: null, correcting: null };

/** @returns {Work} */
const work = () => ({ sheets: state.sheets, selected: state.selected });

/** @param {Partial<State>} changes @param {string | null} run Changes of one run undo as one. */
export function commit(changes, run = null) {
  const past = run && run === state.run ? state.past : [...state.past, work()];
  update({ offered: null, step: null, ...changes, past, future: [], run });
}

/** Changes the sheet on the stage. @param {Partial<Sheet>} changes @param {string | null} run */
export function commitSheet(changes, run = null) {
  const sheet = current();
  const sheets = state.sheets.map((each) => (each === sheet ? { ...sheet, ...changes } : each));
  commit({ sheets }, run);
}

/** @param {"past" | "future"} from @param {"past" | "future"} to */
function travel(from, to) {
  if (!state[from].length || state.draft) return;
  const stacks = { [from]: state[from].slice(0, -1), [to]: [...state[to], work()] };
  update({ ...CLOSED, ...state[from].at(-1), ...stacks, run: null });
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");
