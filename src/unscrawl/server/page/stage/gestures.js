// What one pointer does with each tool. Until it lifts, the effect is only a draft.

import { areaOf, best, boxRound, common, holds, padded, passes } from "../geometry.js";
import { markedDoubts } from "../state/attention.js";
import { contentOf } from "../state/content.js";
import { addStroke, erase, setCrop } from "../state/ink.js";
import { current, state, update } from "../state/store.js";
import { extent, move, placeOf, pointOf } from "./camera.js";

/** @import { Point, Stroke } from "../types.d.ts" */
/**
 * @typedef {object} Gesture
 * @property {(events: PointerEvent[]) => void} extend
 * @property {(isTap: boolean) => void} finish
 */

// In pixels of the screen.
export const MARK_MARGIN = 5;
const ERASER_REACH = 12;
const LEAST_CROP = 6;

/** @param {Point} point */
export function lineAt(point) {
  const { byLines, lines } = contentOf(current());
  return byLines ? lines.find(({ box }) => holds(box, point)) : undefined;
}

/**
 * Opens the alternatives of the symbol there, or closes those that are open.
 * @param {Point} point @param {Stroke} [dot] @returns Whether it did either.
 */
function offerAt(point, dot) {
  const margin = MARK_MARGIN / state.camera.scale;
  const hit = markedDoubts().filter(({ box }) => holds(padded(box, margin), point));
  const symbol = best(hit, ({ box }) => -areaOf(box), -Infinity); // A root holds other symbols.
  if (!(symbol || state.offered)) return false;
  update({ offered: symbol ? { symbol, dot } : null });
  return true;
}

/** @param {Point} point */
function tap(point) {
  const line = offerAt(point) ? undefined : lineAt(point);
  if (line) update({ correcting: line.box });
}

/** @param {PointerEvent} first @returns {Gesture} */
function pen(first) {
  const stroke = [pointOf(first)];
  update({ draft: { stroke } });
  return {
    extend(events) {
      stroke.push(...events.map(pointOf));
      update({ draft: { stroke } });
    },
    finish(isTap) {
      if (!(isTap && offerAt(stroke[0], stroke))) addStroke(stroke);
    },
  };
}

/** It sweeps the whole way between events, which a quick hand leaves far apart. */
function eraser(/** @type {PointerEvent} */ first) {
  let last = pointOf(first);
  /** @type {Set<Stroke>} */
  const erased = new Set();
  /** @param {PointerEvent[]} events */
  function extend(events) {
    const reach = ERASER_REACH / state.camera.scale;
    for (const point of events.map(pointOf)) {
      for (const stroke of current().strokes) {
        if (passes(stroke, last, point, reach)) erased.add(stroke);
      }
      last = point;
    }
    if (erased.size !== state.draft?.erased?.length) update({ draft: { erased: [...erased] } });
  }
  extend([first]);
  return { extend, finish: () => erased.size && erase([...erased]) };
}

/** @param {PointerEvent} first @returns {Gesture} */
function crop(first) {
  const start = pointOf(first);
  let box = boxRound([start]);
  const isLarge = () => areaOf(padded(box, -LEAST_CROP / 2 / state.camera.scale)) > 0;
  return {
    extend(events) {
      box = common(boxRound([start, pointOf(events.at(-1) ?? first)]), extent() ?? box);
      update({ draft: isLarge() ? { crop: box } : {} });
    },
    finish(isTap) {
      if (isTap) tap(start);
      else if (isLarge() && extent()) setCrop(box);
    },
  };
}

/** @param {PointerEvent} first @returns {Gesture} */
function drag(first) {
  let last = first;
  return {
    ...rest(first),
    extend(events) {
      const from = placeOf(last);
      last = events.at(-1) ?? last;
      move(from, placeOf(last));
    },
  };
}

/** A finger that may be a palm can tap, and no more. @param {PointerEvent} first @returns {Gesture} */
function rest(first) {
  const start = pointOf(first);
  return { extend() {}, finish: (isTap) => isTap && tap(start) };
}

/** The gesture that a pointer begins, if any. @param {PointerEvent} event @returns {Gesture | null} */
export function begin(event) {
  const [MAIN, MIDDLE, ERASER_END] = [0, 1, 5];
  if (![MAIN, MIDDLE, ERASER_END].includes(event.button)) return null;
  if (event.button === MIDDLE || (event.button === MAIN && state.tool === "move"))
    return drag(event);
  if (current().origin) return crop(event);
  if (event.pointerType === "touch" && state.penOnly) return rest(event);
  return event.button === ERASER_END || state.tool === "eraser" ? eraser(event) : pen(event);
}
