// How far each sheet has come, and so what may be copied. Nothing here gives stale text.

import { contentOf } from "./content.js";
import { current, state } from "./store.js";

/** @import { Formats, Sheet } from "../types.d.ts" */

/** Another whenever the sheet would be read differently. @param {Sheet} sheet */
export const keyOf = (sheet) => `${sheet.ink} ${JSON.stringify(sheet.pins)}`;

/** @param {Sheet} sheet @returns {"empty" | "waiting" | "stopped" | "blank" | "failed" | "read"} */
export function statusOf(sheet) {
  if (!(sheet.origin || sheet.strokes.length)) return "empty";
  const [key, answer] = [keyOf(sheet), state.answers[sheet.id]];
  if (answer?.key !== key) return state.stopped.includes(key) ? "stopped" : "waiting";
  if (answer.reading) return "read";
  return answer.blank ? "blank" : "failed";
}

export const waitingUploads = () => state.uploads.filter(({ id }) => !state.stopped.includes(id));

/** What the server has to typeset for the sheet on the stage, if its reading does not do. */
export function toTypeset() {
  const { edit, byLines, lines } = contentOf(current());
  if (edit) return { latex: edit.text };
  return byLines ? { lines: lines.map(({ text }) => text) } : null;
}

export const freshTypeset = () =>
  state.typeset?.key === JSON.stringify(toTypeset()) ? state.typeset : null;

/** Whether what is shown of the sheet on the stage is about to change. */
export const isBusy = () =>
  (statusOf(current()) === "waiting" && !contentOf(current()).edit) ||
  Boolean(toTypeset() && !freshTypeset());

/** The sheet on the stage in each format that can be copied now. @returns {Formats} */
export function copyable() {
  const { edit, isCorrected, reading } = contentOf(current());
  if (isBusy() || state.step !== null) return {};
  if (edit) return edit.text.trim() ? { ...freshTypeset()?.formats, latex: edit.text } : {};
  if (statusOf(current()) !== "read") return {};
  return (isCorrected ? freshTypeset()?.formats : reading?.formats) ?? {};
}

/** The Markdown of every line, and how many pages it lacks. Null while it is about to change. */
export function wholeDocument() {
  if (isBusy() || state.step !== null || waitingUploads().length) return null;
  /** @type {string[]} */
  const texts = [];
  let lacking = state.uploads.length;
  for (const sheet of state.sheets) {
    const [{ edit, lines }, status] = [contentOf(sheet), statusOf(sheet)];
    if (edit) texts.push(edit.text.trim() && `$$${edit.text} $$`);
    else if (status === "waiting") return null;
    else if (status === "read") texts.push(...lines.map(({ text }) => text));
    else if (status === "stopped" || status === "failed") lacking += 1;
  }
  return { lines: texts.filter((text) => text.trim()), lacking };
}
