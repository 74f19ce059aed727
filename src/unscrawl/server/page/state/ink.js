// Changes to what there is to read on the sheet on the stage.

import { commitSheet } from "./history.js";
import { withoutPinsOn } from "./pins.js";
import { current, newId, state, update } from "./store.js";

/** @import { Box, Sheet, Stroke } from "../types.d.ts" */

/** @param {Partial<Sheet>} changes */
const change = (changes) => commitSheet({ ...changes, ink: newId() });

/** @param {Stroke} stroke */
export const addStroke = (stroke) => change({ strokes: [...current().strokes, stroke] });

/** @param {Stroke[]} erased */
export function erase(erased) {
  const { id, strokes, pins } = current();
  const gone = new Set(erased);
  change({ strokes: strokes.filter((s) => !gone.has(s)), pins: withoutPinsOn(pins, erased) });
  // The old answer would otherwise be shown again while the next stroke is read.
  if (!current().strokes.length) update({ answers: { ...state.answers, [id]: undefined } });
}

/** @param {Box | null} crop */
export const setCrop = (crop) => change({ crop });

export const turnQuarter = () => change({ turn: (current().turn + 90) % 360 });
