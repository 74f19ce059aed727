// What a sheet says: its latest reading, with what was typed and pinned laid over it.

import { best, holds, middleOf, overlap, turnedBox } from "../geometry.js";
import { located } from "./pins.js";
import { state } from "./store.js";

/** @import { Line, Reading, Sheet } from "../types.d.ts" */

export const LOW_CONFIDENCE = 0.3;
const DOUBTFUL_SYMBOL = 0.8;
const SAME_LINE = 0.6;

/** @type {WeakMap<Sheet, ReturnType<typeof laidOver>>} */
const known = new WeakMap();

/** The same object until the sheet or its reading changes. It may be of earlier ink. */
export function contentOf(/** @type {Sheet} */ sheet) {
  const reading =
    sheet.origin || sheet.strokes.length ? state.answers[sheet.id]?.reading : undefined;
  let content = known.get(sheet);
  if (!content || content.reading !== reading) {
    content = laidOver(sheet, reading);
    known.set(sheet, content);
  }
  return content;
}

/** @param {Sheet} sheet @param {Reading | undefined} reading */
function laidOver(sheet, reading) {
  const edit = sheet.edits.findLast(({ box, basis }) => !box && basis === sheet.ink);
  const lines = reading ? corrected(linesOf(reading, sheet.turn), sheet) : [];
  const typed = lines.filter((line) => line.edit);
  const pins = located(sheet.pins, reading?.symbols ?? []);
  const doubts = (edit ? [] : (reading?.symbols ?? []))
    .map((symbol) => ({ ...symbol, pinned: pins.get(symbol.position) === symbol.latex }))
    .filter((s) => s.pinned || (s.confidence < DOUBTFUL_SYMBOL && s.alternatives.length))
    .filter((symbol) => !typed.some((line) => holds(line.box, middleOf(symbol.box))));
  const inForce = [edit, ...typed.map((line) => line.edit)];
  return {
    reading,
    /** LaTeX that stands for the whole sheet. */
    edit,
    lines,
    isCorrected: typed.length > 0,
    /** Whether it is shown line by line, and not as one formula. */
    byLines: !edit && (lines.length > 1 || typed.length > 0),
    doubts,
    /** The edits that are not in force. */
    earlier: sheet.edits.filter((each) => each.text.trim() && !inForce.includes(each)),
  };
}

/** Writing that was not read is an empty line, which can be typed in. */
function linesOf(/** @type {Reading} */ reading, /** @type {number} */ turn) {
  /** @type {Line[]} */
  const lines = reading.lines.map(({ box, confidence, markdown }) => ({
    box,
    confidence,
    read: markdown,
    text: markdown,
  }));
  // A crop of one formula stays one, whatever scraps of its neighbours it has caught.
  for (const box of lines.length > 1 ? reading.unread : []) {
    const top = turnedBox(box, turn)[1];
    const next = lines.findIndex((line) => turnedBox(line.box, turn)[1] > top);
    lines.splice(next < 0 ? lines.length : next, 0, { box, confidence: 0, read: "", text: "" });
  }
  return lines;
}

/** A picture's ink never changes, so there a correction holds however its line is now read. */
function corrected(/** @type {Line[]} */ lines, /** @type {Sheet} */ sheet) {
  for (const edit of sheet.edits) {
    const { box, basis, text } = edit;
    const line = box && best(lines, (each) => overlap(each.box, box), SAME_LINE);
    if (line && basis !== null && (sheet.origin || basis === line.read)) {
      Object.assign(line, { edit, text });
    }
  }
  return lines;
}
