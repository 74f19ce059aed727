// Has the server typeset what was typed, and the lines of a page.

import { freshTypeset, toTypeset } from "../state/readiness.js";
import { update } from "../state/store.js";
import { ask, serverError } from "./api.js";

/** @import { Job, Typeset } from "../types.d.ts" */

/**
 * @param {NonNullable<ReturnType<typeof toTypeset>>} body @param {AbortSignal} signal
 * @returns {Promise<Omit<Typeset, "key">>}
 */
async function typeset(body, signal) {
  try {
    if (!body.lines) return { formats: await ask("convert", body, signal), lines: new Map() };
    const { formats, lines } = await ask("typeset", body, signal);
    return { formats, lines: new Map(body.lines.map((text, n) => [text, lines[n]])) };
  } catch (thrown) {
    const { message, isFinal } = serverError(thrown);
    return { formats: {}, lines: new Map(), error: message, unanswered: !isFinal };
  }
}

/** One job, or none. @returns {Job[]} */
export function typesettingJob() {
  const body = toTypeset();
  if (!body || freshTypeset()) return [];
  const key = JSON.stringify(body);
  return [
    { key, run: async (signal) => update({ typeset: { key, ...(await typeset(body, signal)) } }) },
  ];
}
