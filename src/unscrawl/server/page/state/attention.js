// The lines that are being pointed at or corrected, and the doubts that go with them.

import { best, holds, middleOf, overlap } from "../geometry.js";
import { contentOf } from "./content.js";
import { current, state } from "./store.js";

/** @import { Box, Line } from "../types.d.ts" */

/** A new reading moves the boxes a little. @param {Box | null} box */
function lineNear(box) {
  const { byLines, lines } = contentOf(current());
  return box && byLines ? best(lines, (line) => overlap(line.box, box), 0.3) : undefined;
}

export const openLine = () => lineNear(state.correcting);

export const pointedLine = () => lineNear(state.pointed);

/** @param {(Line | undefined)[]} lines */
export const doubtsIn = (...lines) =>
  contentOf(current()).doubts.filter(({ box }) =>
    lines.some((line) => line && holds(line.box, middleOf(box))),
  );

/** Boxes round every doubt of a whole picture would hide its writing. */
export function markedDoubts() {
  const { doubts, byLines } = contentOf(current());
  return byLines && current().origin ? doubtsIn(openLine(), pointedLine()) : doubts;
}
