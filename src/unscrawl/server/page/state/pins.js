// Chosen alternatives. Each is tied to the box of its ink, since positions shift as ink is added.

import { best, boxRound, holds, middleOf, overlap, padded, sizeOf } from "../geometry.js";
import { commitSheet } from "./history.js";
import { current, state } from "./store.js";

/** @import { Box, Pin, ReadSymbol, Stroke } from "../types.d.ts" */

const SAME_INK = 0.5;

/** Without room, the boxes of a thin sign would seldom overlap. @param {Box} box */
const roomy = (box) => padded(box, 0.15 * Math.max(...sizeOf(box)));

/** @param {Box} a @param {Box} b */
const likeness = (a, b) => overlap(roomy(a), roomy(b));

/** The reader may give one box to several symbols. @param {ReadSymbol[]} symbols @param {Box} box */
const sharing = (symbols, box) => symbols.filter((symbol) => `${symbol.box}` === `${box}`);

/** @param {Omit<Pin, "latex">} pin @param {ReadSymbol[]} symbols @returns {ReadSymbol | undefined} */
function symbolOf({ box, nth }, symbols) {
  const likest = best(symbols, (each) => likeness(each.box, box), SAME_INK);
  return likest && sharing(symbols, likest.box)[nth];
}

/**
 * The pins whose ink is one of the symbols, by its position. The others wait for it.
 * @param {Pin[]} pins @param {ReadSymbol[]} symbols @returns {Map<number, string>}
 */
export function located(pins, symbols) {
  const found = new Map();
  for (const each of pins) {
    const symbol = symbolOf(each, symbols);
    if (symbol) found.set(symbol.position, each.latex);
  }
  return found;
}

/** @param {ReadSymbol} symbol @param {string | null} latex Null unpins it. */
export function pin({ box, position }, latex) {
  const { id, pins } = current();
  const symbols = state.answers[id]?.reading?.symbols ?? [];
  const nth = sharing(symbols, box).filter((other) => other.position < position).length;
  const own = symbolOf({ box, nth }, symbols);
  const others = pins.filter((other) => !own || symbolOf(other, symbols) !== own);
  commitSheet({ pins: latex ? [...others, { box, nth, latex }] : others });
}

/** What is written where pinned ink was erased is a new symbol. */
export function withoutPinsOn(/** @type {Pin[]} */ pins, /** @type {Stroke[]} */ erased) {
  const middles = erased.map((stroke) => middleOf(boxRound(stroke)));
  return pins.filter(({ box }) => !middles.some((middle) => holds(box, middle)));
}
