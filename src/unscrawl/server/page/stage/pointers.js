// Decides which pointer has the stage: a pen before any touch, and two fingers before one.

import { boxRound, distance, middleOf } from "../geometry.js";
import { state, update } from "../state/store.js";
import { move, pan, placeOf, pointOf, stage, zoom } from "./camera.js";
import { begin, lineAt } from "./gestures.js";

/** @import { Point } from "../types.d.ts" */
/** @import { Gesture } from "./gestures.js" */

// In pixels of the screen, from where the pointer landed.
const [TAP, FINGER_TAP] = [4, 8];
/** A finger that has come further is writing, and a second touch must not end that. */
const PINCH_START = 30;
const PEN_NEAR_MS = 400;
const PIXELS_A_WHEEL_LINE = 20;

/** @type {{ first: PointerEvent, last: PointerEvent, reach: number, gesture: Gesture } | null} */
let single = null;
/** The two fingers of a pinch. @type {Map<number, Point>} */
const fingers = new Map();
let penSeenAt = -Infinity;

function release() {
  single = null;
  update({ draft: null });
}

/** @param {PointerEvent} event */
function down(event) {
  const isOnlyTouched = single?.first.pointerType === "touch";
  if (event.pointerType === "pen") {
    penSeenAt = event.timeStamp;
    fingers.clear();
    if (isOnlyTouched) release();
    update({ penOnly: true });
  } else if (event.pointerType === "touch") {
    if (event.timeStamp - penSeenAt < PEN_NEAR_MS) return;
    if (single && isOnlyTouched && single.reach < PINCH_START) {
      for (const finger of [single.last, event]) fingers.set(finger.pointerId, placeOf(finger));
      return release();
    }
  }
  const gesture = single || fingers.size ? null : begin(event);
  if (!gesture) return;
  stage.setPointerCapture(event.pointerId);
  single = { first: event, last: event, reach: 0, gesture };
}

/** @param {PointerEvent} event */
function pinch(event) {
  const before = [...fingers.values()];
  const after = [...fingers.set(event.pointerId, placeOf(event)).values()];
  const spread = (/** @type {Point[]} */ [a, b]) => Math.max(distance(a, b), 1);
  move(middleOf(boxRound(before)), middleOf(boxRound(after)), spread(after) / spread(before));
}

/** @param {PointerEvent} event */
function moved(event) {
  if (event.pointerType === "pen") penSeenAt = event.timeStamp;
  if (fingers.has(event.pointerId)) {
    pinch(event);
  } else if (single?.first.pointerId === event.pointerId) {
    const events = event.getCoalescedEvents?.() ?? []; // Absent over plain HTTP.
    single.last = event;
    single.reach = Math.max(single.reach, distance(placeOf(single.first), placeOf(event)));
    single.gesture.extend(events.length ? events : [event]);
  } else if (!single) {
    const pointed = lineAt(pointOf(event))?.box ?? null;
    if (pointed !== state.pointed) update({ pointed });
  }
}

/** @param {PointerEvent} event */
function up(event) {
  if (fingers.has(event.pointerId)) fingers.clear();
  if (single?.first.pointerId !== event.pointerId) return;
  const { reach, gesture } = single;
  const isTouch = event.pointerType === "touch";
  release();
  // The system cancels a touch that it takes for a palm.
  if (isTouch && event.type === "pointercancel" && reach < PINCH_START) return;
  gesture.finish(reach < (isTouch ? FINGER_TAP : TAP));
}

/** A pinch on a touchpad comes as the wheel with Ctrl. @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  const unit = event.deltaMode ? PIXELS_A_WHEEL_LINE : 1;
  const [dx, dy] = [unit * event.deltaX, unit * event.deltaY];
  if (event.ctrlKey || event.metaKey)
    zoom(2 ** (-Math.max(-40, Math.min(40, dy)) / 100), placeOf(event));
  else if (event.shiftKey) pan(-dx - dy, 0);
  else pan(-dx, -dy);
}

export function handlePointers() {
  stage.onpointerdown = down;
  stage.onpointermove = moved;
  stage.onpointerup = stage.onpointercancel = up;
  stage.onpointerleave = () => update({ pointed: null });
  stage.oncontextmenu = (event) => event.preventDefault(); // A long press would end the stroke.
  stage.addEventListener("wheel", wheel, { passive: false });
}
