// Adding, choosing, moving and removing sheets.

import { CLOSED, commit } from "./history.js";
import { blankSheet, current, state, update } from "./store.js";

/** @import { Sheet, State, Upload } from "../types.d.ts" */

/** @param {Sheet} sheet */
export const isUnused = (sheet) => !(sheet.origin || sheet.strokes.length || sheet.edits.length);

/** @param {string} selected */
export function select(selected) {
  if (!state.draft) update({ ...CLOSED, selected, run: null });
}

export function addDrawing() {
  const sheet = blankSheet();
  commit({ ...CLOSED, sheets: [...state.sheets, sheet], selected: sheet.id });
}

/**
 * The pages take the place of an unused drawing.
 * @param {Upload} upload @param {number} count @param {Partial<State>} changes To make with it.
 */
export function addPages({ id: file, name, show }, count, changes) {
  const pages = Array.from({ length: count }, (_, n) => ({
    ...blankSheet(),
    id: pageId(file, n + 1),
    ink: pageId(file, n + 1), // The same in every tab that opens the file.
    name: count > 1 ? `${name}, page ${n + 1}` : name,
    origin: { file, page: n + 1, count },
  }));
  // A stroke that is being drawn must end on its own sheet.
  const kept = state.sheets.filter((s) => state.draft || !(s === current() && isUnused(s)));
  const turns = !state.draft && (show || !kept.includes(current()));
  const shown = turns ? { ...CLOSED, selected: pages[0].id } : {};
  commit({ ...changes, ...shown, sheets: [...kept, ...pages] });
}

/** @param {string} file @param {number} page */
export const pageId = (file, page) => `${file}#${page}`;

/** @param {number} by */
export function moveSheet(by) {
  const at = state.sheets.indexOf(current());
  commit({ sheets: state.sheets.toSpliced(at, 1).toSpliced(at + by, 0, current()) });
}

/** @param {Sheet[]} kept @param {number} near */
function keepOnly(kept, near = 0) {
  const sheets = kept.length ? kept : [blankSheet()];
  commit({ ...CLOSED, sheets, selected: sheets[Math.min(near, sheets.length - 1)].id });
}

export function removeSheet() {
  const at = state.sheets.indexOf(current());
  keepOnly(state.sheets.toSpliced(at, 1), at);
}

export function startAfresh() {
  update({ uploads: [], stopped: [], failures: [] });
  keepOnly([]);
}
