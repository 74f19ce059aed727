// The way back to edits that a new reading has taken the place of.

import { html, part } from "../dom.js";
import { contentOf } from "../state/content.js";
import { discard, lineUnder, restore } from "../state/edits.js";
import { current, watch } from "../state/store.js";

/** @import { Edit } from "../types.d.ts" */

/** @param {Edit} edit */
function row(edit) {
  const isGone = Boolean(edit.box && !lineUnder(edit));
  const title = isGone ? "Its line is not in this reading" : "";
  return html(
    "div",
    { className: "bar" },
    html("span", {}, "You typed"),
    html("code", { className: "gap" }, edit.text),
    html("button", { onclick: () => restore(edit), disabled: isGone, title }, "Restore"),
    html("button", { onclick: () => discard(edit) }, "Discard"),
  );
}

export function showEarlierEdits() {
  watch(
    () => [contentOf(current())],
    ({ earlier }) => {
      part("edits").hidden = !earlier.length;
      part("edits").replaceChildren(...earlier.map(row).toReversed());
    },
  );
}
