// The tools above the stage.

import { button, part } from "../dom.js";
import { fit, stage, zoom } from "../stage/camera.js";
import { redo, undo } from "../state/history.js";
import { erase, setCrop, turnQuarter } from "../state/ink.js";
import { addDrawing, removeSheet } from "../state/sheets.js";
import { current, state, update, watch } from "../state/store.js";

const ZOOM_STEP = 1.25;

export function showToolbar() {
  const actions = {
    pen: () => update({ tool: "pen", penOnly: false }),
    eraser: () => update({ tool: "eraser" }),
    cropper: () => update({ tool: "pen" }),
    move: () => update({ tool: "move" }),
    undo,
    redo,
    clear: () => (current().origin ? removeSheet() : erase(current().strokes)),
    turn: turnQuarter,
    whole: () => setCrop(null),
    "zoom-out": () => zoom(1 / ZOOM_STEP),
    "zoom-in": () => zoom(ZOOM_STEP),
    fit,
    "add-drawing": () => {
      addDrawing();
      update({ tool: "pen" });
    },
  };
  for (const [id, action] of Object.entries(actions)) button(id).onclick = action;

  watch(
    () => [current(), state.pictures, state.tool, state.past, state.future],
    ({ id, origin, strokes, crop }, pictures, tool, past, future) => {
      part("desk").classList.toggle("picture", Boolean(origin));
      stage.classList.toggle("moving", tool === "move");
      for (const name of ["pen", "eraser"]) button(name).hidden = Boolean(origin);
      for (const name of ["cropper", "turn", "whole"]) button(name).hidden = !origin;
      for (const name of ["pen", "eraser", "move"]) button(name).ariaPressed = `${name === tool}`;
      button("cropper").ariaPressed = `${tool !== "move"}`;
      button("undo").disabled = !past.length;
      button("redo").disabled = !future.length;
      button("clear").disabled = !(origin || strokes.length);
      button("turn").disabled = !pictures[id];
      button("whole").disabled = !crop;
    },
  );
}
