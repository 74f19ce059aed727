// Requests to the server.

import { state, update, watch } from "../state/store.js";

export class ServerError extends Error {
  /** @param {string} message @param {number} status 0 if there was no answer. */
  constructor(message, status) {
    super(message);
    /** Whether the server judged what was sent, so that to send it again is of no use. */
    this.isFinal = [400, 413, 422].includes(status);
    this.isBlank = status === 422;
  }
}

/** Anything else, such as an abort, goes on up. @param {unknown} error */
export function serverError(error) {
  if (error instanceof ServerError) return error;
  throw error;
}

let unlocked = Promise.withResolvers();
watch(
  () => [state.locked],
  (locked) => {
    if (locked) unlocked = Promise.withResolvers();
    else unlocked.resolve(null);
  },
);

/** A header holds bytes, and a key may be any text. @param {string} text */
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/**
 * If the server wants a key, this waits until one is entered and then goes on.
 * @param {string} path @param {Blob | object} content An object is sent as JSON.
 * @param {AbortSignal} [signal] @returns {Promise<Blob>}
 */
export async function post(path, content, signal) {
  const isFile = content instanceof Blob;
  const body = isFile ? content : JSON.stringify(content);
  const { key } = state;
  const headers = {
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
    app_key: asHeader(key),
  };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { method: "POST", body, headers, signal });
    answer = await response.blob();
  } catch {
    signal?.throwIfAborted();
    throw new ServerError("The server does not answer.", 0);
  }
  if (response.ok) return answer;
  if (response.status !== 401) throw new ServerError(await reason(answer), response.status);
  if (key === state.key) update({ locked: true });
  await unlocked.promise;
  return post(path, content, signal);
}

/** A proxy's error is not in our form. @param {Blob} answer @returns {Promise<string>} */
const reason = (answer) =>
  answer
    .text()
    .then((text) => JSON.parse(text).error)
    .catch(() => "The server failed.");

/** As `post`, for JSON. @param {string} path @param {Blob | object} content @param {AbortSignal} signal */
export async function ask(path, content, signal) {
  const text = await (
    await post(path, content, signal).finally(() => signal.throwIfAborted())
  ).text();
  signal.throwIfAborted();
  return JSON.parse(text);
}
