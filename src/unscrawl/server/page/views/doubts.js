// The doubtful symbols, and the choice among a symbol's alternatives.

import { html, part, percent, refill } from "../dom.js";
import { mappedBox, middleOf } from "../geometry.js";
import { stage, toStage } from "../stage/camera.js";
import { doubtsIn, openLine } from "../state/attention.js";
import { contentOf } from "../state/content.js";
import { addStroke } from "../state/ink.js";
import { pin } from "../state/pins.js";
import { current, state, update, watch } from "../state/store.js";

/** @import { Alternative, ReadSymbol, State } from "../types.d.ts" */

const GAP = 12;
const choices = part("choices");

/** @param {Alternative} option @param {Partial<HTMLButtonElement>} properties */
function symbolButton({ latex, confidence }, properties) {
  const shown = contentOf(current()).reading?.characters[latex] ?? latex;
  return html(
    "button",
    { title: latex, ...properties },
    shown,
    html("small", {}, percent(confidence)),
  );
}

/** On a page, only those of the line that is being corrected. */
function showChips() {
  const { doubts, byLines } = contentOf(current());
  const own = doubtsIn(openLine());
  for (const [id, symbols] of Object.entries({
    doubts: byLines ? [] : doubts,
    "line-doubts": own,
  })) {
    const chips = symbols.map((symbol) =>
      symbolButton(symbol, {
        id: `doubt-${symbol.position}`,
        ariaPressed: `${symbol.pinned}`,
        onclick: () => update({ offered: { symbol } }),
      }),
    );
    part(id).hidden = !chips.length;
    refill(part(id), [html("span", {}, "Check"), ...chips]);
  }
}

/** The focus goes to the symbol's chip, and the page stays where it is. */
function leave(/** @type {ReadSymbol} */ { position }) {
  document.getElementById(`doubt-${position}`)?.focus({ preventScroll: true });
  update({ offered: null });
}

/** @param {NonNullable<State["offered"]>} offered */
function options({ symbol, dot }) {
  const acting = (/** @type {() => void} */ action) => ({
    onclick() {
      leave(symbol);
      action();
    },
  });
  const isPinned = contentOf(current()).doubts.some(
    (s) => s.pinned && s.position === symbol.position,
  );
  const buttons = isPinned
    ? [
        html(
          "button",
          acting(() => pin(symbol, null)),
          "Unpin",
        ),
      ]
    : [symbol, ...symbol.alternatives].map((o) =>
        symbolButton(
          o,
          acting(() => pin(symbol, o.latex)),
        ),
      );
  if (dot)
    buttons.push(
      html(
        "button",
        acting(() => addStroke(dot)),
        "Draw a dot",
      ),
    );
  return buttons;
}

/** Under the symbol's ink, or over it where there is no room, and always on the stage. */
function place(/** @type {ReadSymbol} */ symbol) {
  const [box, room] = [mappedBox(toStage(), symbol.box), stage.getBoundingClientRect()];
  const { width, height } = choices.getBoundingClientRect();
  const top = box[3] + GAP + height < room.height ? box[3] + GAP : box[1] - GAP - height;
  const left = middleOf(box)[0] - width / 2;
  const [x, y] = [Math.min(left, room.width - width), Math.min(top, room.height - height)];
  choices.style.translate = `${Math.max(x, 0)}px ${Math.max(y, 0)}px`;
}

export function showDoubts() {
  watch(() => [contentOf(current()), openLine()], showChips);
  watch(
    () => [state.offered],
    (offered) => {
      const buttons = offered ? options(offered) : [];
      choices.hidden = !offered;
      choices.replaceChildren(...buttons);
      if (offered) place(offered.symbol);
      buttons[0]?.focus();
    },
  );
  watch(
    () => [state.camera],
    () => state.offered && place(state.offered.symbol),
  );
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && state.offered) leave(state.offered.symbol);
  });
}
