// Which part of the sheet the stage shows.

import { find } from "../dom.js";
import { boxRound, holds, mapped, mappedBox, middleOf, sizeOf, turnedBox } from "../geometry.js";
import { current, state, update, watch } from "../state/store.js";

/** @import { Box, Point } from "../types.d.ts" */

const MARGIN = 12;
const [LEAST_SCALE, MOST_SCALE] = [0.02, 20];

export const stage = find("stage", SVGSVGElement);

/** @returns {Box} */
function frame() {
  const { width, height } = stage.getBoundingClientRect();
  return [0, 0, width, height];
}

/** From the sheet's coordinates to the stage's pixels. */
export function toStage() {
  const { x, y, scale } = state.camera;
  return new DOMMatrix().translate(x, y).scale(scale).rotate(current().turn);
}

/** In the stage's pixels. @param {MouseEvent} event @returns {Point} */
export function placeOf({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** In the sheet's coordinates. @param {MouseEvent} event @returns {Point} */
export function pointOf(event) {
  const [x, y] = mapped(toStage().inverse(), placeOf(event));
  return [Math.round(10 * x) / 10, Math.round(10 * y) / 10];
}

/** The box round all that is on the sheet. @returns {Box | null} */
export function extent() {
  const { id, strokes } = current();
  const picture = state.pictures[id];
  if (picture) return [0, 0, ...picture.size];
  return strokes.length ? boxRound(strokes.flat()) : null;
}

/** Zooms by `factor`, and brings what is at `from` on the stage to `to`. */
export function move(/** @type {Point} */ from, /** @type {Point} */ to, factor = 1) {
  const { x, y, scale: before } = state.camera;
  const scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, before * factor));
  const grown = scale / before;
  update({ camera: { x: to[0] + (x - from[0]) * grown, y: to[1] + (y - from[1]) * grown, scale } });
}

/** @param {number} dx @param {number} dy */
export const pan = (dx, dy) => move([0, 0], [dx, dy]);

/** @param {number} factor @param {Point} about */
export const zoom = (factor, about = middleOf(frame())) => move(about, about, factor);

/** Shows all of it. Ink is never made larger than it was drawn. */
export function fit() {
  const all = extent();
  if (!all) return update({ camera: { x: 0, y: 0, scale: 1 } });
  const box = turnedBox(all, current().turn);
  const scales = sizeOf(frame()).map((room, n) => Math.max(room - 2 * MARGIN, 1) / sizeOf(box)[n]);
  const scale = Math.min(...scales, current().origin ? 3 : 1);
  const [x, y] = middleOf(frame()).map((middle, n) => middle - scale * middleOf(box)[n]);
  update({ camera: { x, y, scale } });
}

/** A drawing stays where it is for as long as all of it can be seen. */
function keepInReach() {
  const all = extent();
  const [left, top, right, bottom] = all ? mappedBox(toStage(), all) : frame();
  const isSeen = holds(frame(), [left, top]) && holds(frame(), [right, bottom]);
  if (current().origin || !isSeen) fit();
}

export function followSheet() {
  watch(
    () => [current().id, current().turn, Boolean(state.pictures[current().id])],
    () => {
      update({ camera: { x: 0, y: 0, scale: 1 } });
      keepInReach();
    },
  );
  new ResizeObserver(keepInReach).observe(stage);
}
