// Has the server read a sheet, with its pins.

import { mappedBox, spanning } from "../geometry.js";
import { located } from "../state/pins.js";
import { keyOf } from "../state/readiness.js";
import { state, tell, update } from "../state/store.js";
import { ask, serverError } from "./api.js";

/** @import { Box, Job, Reading, Sheet } from "../types.d.ts" */

/** What to send, and the map from the sheet's coordinates to its own. @param {Sheet} sheet */
function sourceOf({ id, origin, strokes }) {
  const [picture, file] = [state.pictures[id], origin && state.files[origin.file]];
  if (!(origin && picture && file)) return { content: strokes, toSource: new DOMMatrix() };
  // The whole of a long file would otherwise be sent again for each of its pages.
  if (origin.count > 1) return { content: picture.image, toSource: new DOMMatrix() };
  const toSource = spanning(picture.box).multiply(spanning([0, 0, ...picture.size]).inverse());
  return { content: file, toSource };
}

/**
 * @param {Sheet} sheet @param {AbortSignal} signal @param {Record<string, string>} options
 * @returns {Promise<Reading>} With its boxes in the sheet's coordinates.
 */
async function request(sheet, signal, options = {}) {
  const { content, toSource } = sourceOf(sheet);
  const query = new URLSearchParams({ details: "true", ...options });
  if (sheet.crop) query.set("region", mappedBox(toSource, sheet.crop).join());
  if (sheet.turn) query.set("turn", `${sheet.turn}`);
  /** @type {Reading} */
  const reading = await ask(`read?${query}`, content, signal);
  const onSheet = (/** @type {Box} */ box) => mappedBox(toSource.inverse(), box);
  for (const found of [...reading.symbols, ...reading.lines]) found.box = onSheet(found.box);
  return { ...reading, unread: reading.unread.map(onSheet) };
}

/** Pins go by position, which only a reading of the same ink can tell. */
async function read(/** @type {Sheet} */ sheet, /** @type {AbortSignal} */ signal) {
  const last = state.answers[sheet.id];
  const known = last?.ink === sheet.ink ? last.reading : undefined;
  const plain = known ?? (await request(sheet, signal));
  // Diffusion lets a pin change what comes before it, but on a page would change other lines too.
  /** @type {Record<string, string>} */
  const options = plain.lines.length > 1 ? {} : { decoding: "mask-predict" };
  for (const pins = [...located(sheet.pins, plain.symbols)]; pins.length; pins.pop()) {
    try {
      return await request(sheet, signal, {
        ...options,
        pins: JSON.stringify(Object.fromEntries(pins)),
      });
    } catch (thrown) {
      if (!serverError(thrown).isFinal) throw thrown;
      tell("A symbol that you chose does not fit this reading.");
    }
  }
  return known ? request(sheet, signal) : plain;
}

/** @param {Sheet} sheet @returns {Job} */
export function readingJob(sheet) {
  const key = keyOf(sheet);

  /** @param {AbortSignal} signal */
  async function run(signal) {
    const outcome = await read(sheet, signal).then(
      (reading) => ({ reading }),
      (thrown) => ({ error: serverError(thrown).message, blank: thrown.isBlank }),
    );
    update({ answers: { ...state.answers, [sheet.id]: { key, ink: sheet.ink, ...outcome } } });
  }
  return { key, run };
}
