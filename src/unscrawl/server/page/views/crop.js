// The sliders that crop a picture without a pointer.

import { part } from "../dom.js";
import { areaOf, mappedBox, spanning, turnedBox } from "../geometry.js";
import { extent } from "../stage/camera.js";
import { setCrop } from "../state/ink.js";
import { current, state, watch } from "../state/store.js";

/** @import { Box } from "../types.d.ts" */

const sliders = [...part("crop").querySelectorAll("input")];

/** From the sheet's coordinates to per cent of the picture as it is turned. @param {Box} all */
function toPercent(all) {
  const { turn } = current();
  const toShares = spanning(turnedBox(all, turn)).inverse();
  return new DOMMatrix().scale(100).multiply(toShares).rotate(turn);
}

function showEdges() {
  const all = extent();
  part("crop").hidden = !current().origin;
  if (!(all && current().origin)) return;
  const edges = mappedBox(toPercent(all), current().crop ?? all);
  for (const [n, slider] of sliders.entries()) slider.valueAsNumber = edges[n];
}

export function showCrop() {
  watch(() => [current(), state.pictures], showEdges);
  part("crop").onchange = () => {
    const [all, edges] = [extent(), /** @type {Box} */ (sliders.map((s) => s.valueAsNumber))];
    if (!(all && areaOf(edges))) showEdges();
    else setCrop(areaOf(edges) === 100 * 100 ? null : mappedBox(toPercent(all).inverse(), edges));
  };
}
