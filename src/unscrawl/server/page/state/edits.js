// What is typed. An edit that no longer applies is kept, and only `discard` drops one.

import { best, overlap } from "../geometry.js";
import { contentOf } from "./content.js";
import { commitSheet } from "./history.js";
import { current, newId } from "./store.js";

/** @import { Edit, Line } from "../types.d.ts" */

/** The edit in force at a line, or with none for the whole sheet, and what one there stands on. */
function placeOf(/** @type {Line | undefined} */ line) {
  const sheet = current();
  return line
    ? { edit: line.edit, box: line.box, basis: line.read }
    : { edit: contentOf(sheet).edit, box: null, basis: sheet.ink };
}

/** @param {Edit | undefined} edit */
const withAside = (edit) => current().edits.map((e) => (e === edit ? { ...e, basis: null } : e));

/** @param {string} text @param {Line} [line] */
export function write(text, line) {
  const { edit, ...place } = placeOf(line);
  const id = edit?.id ?? newId();
  const others = current().edits.filter((other) => other !== edit);
  commitSheet({ edits: [...others, { id, text, ...place }] }, id);
}

/** Go back to the reading. @param {Line} [line] */
export const setAside = (line) => commitSheet({ edits: withAside(placeOf(line).edit) });

/** The line that is now where a correction was made. @param {Edit} edit */
export const lineUnder = ({ box }) =>
  box ? best(contentOf(current()).lines, (line) => overlap(line.box, box), 0) : undefined;

/** What it takes the place of is set aside in turn. @param {Edit} earlier */
export function restore(earlier) {
  const { edit, ...place } = placeOf(lineUnder(earlier));
  const others = withAside(edit).filter((other) => other !== earlier);
  commitSheet({ edits: [...others, { ...earlier, ...place }] });
}

/** @param {Edit} edit */
export const discard = (edit) =>
  commitSheet({ edits: current().edits.filter((other) => other !== edit) });
