// Runs the requests that the state calls for, and aborts those that it no longer does.

import { keyOf, statusOf, waitingUploads } from "../state/readiness.js";
import { current, state, update, watch } from "../state/store.js";
import { openingJob, picturesJob } from "./opening.js";
import { readingJob } from "./reading.js";
import { typesettingJob } from "./typesetting.js";

/** @import { Job, Sheet } from "../types.d.ts" */

/** @type {Map<string, AbortController>} */
const running = new Map();

const waitingSheets = () => state.sheets.filter((sheet) => statusOf(sheet) === "waiting");

/** @param {Sheet} sheet */
const lacksPicture = (sheet) => Boolean(sheet.origin && !state.pictures[sheet.id]);

/** The sheet on the stage never waits for the others, which go one at a time. @returns {Job[]} */
function wanted() {
  const waiting = waitingSheets();
  const sheets = [
    waiting.find((sheet) => sheet === current()),
    waiting.find(lacksPicture),
    // Not the drawing on the stage, or each stroke would interrupt another page.
    waiting.find((sheet) => (sheet.origin ? !lacksPicture(sheet) : sheet !== current())),
  ].filter((sheet) => sheet !== undefined);
  return [
    ...waitingUploads().slice(0, 1).map(openingJob),
    ...sheets.map((sheet) => (lacksPicture(sheet) ? picturesJob(sheet) : readingJob(sheet))),
    ...typesettingJob(),
  ];
}

function schedule() {
  const jobs = wanted();
  for (const [key, controller] of running) {
    if (jobs.some((job) => job.key === key)) continue;
    controller.abort();
    running.delete(key);
  }
  for (const { key, run } of jobs) {
    if (running.has(key)) continue;
    const controller = new AbortController();
    running.set(key, controller);
    run(controller.signal).catch((error) => {
      if (error !== controller.signal.reason) reportError(error);
    });
  }
}

export function runQueue() {
  watch(() => {
    const { sheets, selected, uploads, pictures, answers, stopped, typeset } = state;
    return [sheets, selected, uploads, pictures, answers, stopped, typeset];
  }, schedule);
}

export function cancel() {
  const keys = [...waitingSheets().map(keyOf), ...waitingUploads().map(({ id }) => id)];
  update({ stopped: [...state.stopped, ...keys] });
}

/** Goes on with what was cancelled, and tries again what failed. */
export function resume() {
  const answered = Object.entries(state.answers).filter(([, a]) => a?.reading || a?.blank);
  update({ stopped: [], answers: Object.fromEntries(answered), typeset: null });
}
