// Draws the sheet on the stage, and the marks on it.

import { find, pathOf, setAttributes, svg, urlOf } from "../dom.js";
import { padded, sizeOf } from "../geometry.js";
import { markedDoubts } from "../state/attention.js";
import { contentOf, LOW_CONFIDENCE } from "../state/content.js";
import { current, state, watch } from "../state/store.js";
import { stage, toStage } from "./camera.js";
import { MARK_MARGIN } from "./gestures.js";

/** @import { Box } from "../types.d.ts" */

/** @param {string} id */
const layer = (id) => find(id, SVGElement);

/** @param {Box} box @param {string} kind */
function mark(box, kind) {
  const margin = MARK_MARGIN / state.camera.scale;
  const roomy = padded(box, margin);
  const [width, height] = sizeOf(roomy);
  return svg("rect", { x: roomy[0], y: roomy[1], width, height, rx: margin, class: kind });
}

/** @param {Box} box */
const outline = (box) => `M${box[0]} ${box[1]}H${box[2]}V${box[3]}H${box[0]}Z`;

function drawSheet() {
  watch(
    () => [state.camera, current().turn],
    ({ x, y, scale }) => {
      layer("world").setAttribute("transform", toStage().toString());
      stage.style.backgroundPosition = `${x}px ${y}px`;
      stage.style.setProperty("--grid", `${24 * 2 ** (Math.log2(scale) % 1)}px`);
    },
  );
  watch(
    () => [state.pictures[current().id]],
    (picture) => {
      const [width, height] = picture?.size ?? [];
      const images =
        picture && width && height ? [{ href: urlOf(picture.image), width, height }] : [];
      layer("picture").replaceChildren(...images.map((image) => svg("image", image)));
    },
  );
  watch(
    () => [current().strokes, state.draft?.erased],
    (strokes, erased) => {
      const left = strokes.filter((stroke) => !erased?.includes(stroke));
      layer("ink").replaceChildren(...left.map((stroke) => svg("path", { d: pathOf(stroke) })));
    },
  );
  watch(
    () => [state.draft],
    (draft) => setAttributes(layer("wet"), { d: draft?.stroke ? pathOf(draft.stroke) : "" }),
  );
  watch(
    () => [state.draft?.crop ?? current().crop, state.pictures[current().id]],
    (crop, picture) => {
      const d = crop && picture ? outline([0, 0, ...picture.size]) + outline(crop) : "";
      setAttributes(layer("shade"), { d });
    },
  );
}

function drawMarks() {
  watch(
    () => [contentOf(current()), state.pointed, state.correcting, state.camera.scale],
    () =>
      layer("marks").replaceChildren(
        ...markedDoubts().map((s) => mark(s.box, s.pinned ? "pinned" : "")),
      ),
  );
  watch(
    () => [contentOf(current()), state.camera.scale],
    ({ lines, byLines, reading, edit }) => {
      const weak = lines.filter(
        (l) => byLines && l.read && !l.edit && l.confidence < LOW_CONFIDENCE,
      );
      const unread = (edit ? [] : (reading?.unread ?? [])).filter(
        (box) => !lines.some((line) => line.box === box && line.edit),
      );
      layer("line-marks").replaceChildren(
        ...weak.map(({ box }) => mark(box, "weak")),
        ...unread.map((box) => mark(box, "unread")),
      );
    },
  );
  watch(
    () => [state.pointed ?? state.correcting, state.camera.scale],
    (box) => layer("pointed").replaceChildren(...(box ? [mark(box, "")] : [])),
  );
}

export function showStage() {
  drawSheet();
  drawMarks();
}
