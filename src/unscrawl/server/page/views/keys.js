// Keyboard shortcuts. A button names its own in `aria-keyshortcuts`.

import { pan } from "../stage/camera.js";
import { state } from "../state/store.js";

const STEP = 60;
/** @type {Partial<Record<string, [number, number]>>} */
const ARROWS = {
  ArrowLeft: [STEP, 0],
  ArrowRight: [-STEP, 0],
  ArrowUp: [0, STEP],
  ArrowDown: [0, -STEP],
};

/** @param {KeyboardEvent} event */
function shortcutOf({ key, ctrlKey, metaKey, shiftKey }) {
  const name = key === "+" ? "Plus" : key.toLowerCase();
  return ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}${name}` : name;
}

export function handleKeys() {
  document.addEventListener("keydown", (event) => {
    const target = event.target instanceof Element ? event.target : document.body;
    if (target.matches("textarea, select, #key") || event.altKey || state.draft) return;
    // Elsewhere the arrows scroll the page, or move a slider.
    const arrow = target.closest("#input") && !target.matches("input") && ARROWS[event.key];
    const named = `button[aria-keyshortcuts~="${CSS.escape(shortcutOf(event))}"]:not([hidden])`;
    const control = document.querySelector(named);
    if (arrow) pan(...arrow);
    else if (control instanceof HTMLElement) control.click();
    else return;
    event.preventDefault();
  });
}
