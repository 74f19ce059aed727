// From files to sheets. The server makes the pictures, so what is shown is what it reads.

import { keyOf } from "../state/readiness.js";
import { addPages, pageId } from "../state/sheets.js";
import { complain, newId, state, update } from "../state/store.js";
import { ask, serverError } from "./api.js";

/** @import { Box, Job, Point, Sheet, Upload } from "../types.d.ts" */
/**
 * @typedef {{ page: number, picture: string, thumbnail: string, size: Point, box: Box }} Preview
 * @typedef {{ count: number, pages: (Preview | { page: number, error: string })[] }} Previews
 */

/** Each request carries the whole file, so it asks for as many pages as the server allows. */
const PAGES_AT_ONCE = 8;
/** The server's limit, checked here before a film is copied, stored and sent. */
const MOST_MEGABYTES = 50;

/** @param {Iterable<File>} files */
export function openFiles(files) {
  for (const [n, file] of [...files].entries()) {
    if (file.size > MOST_MEGABYTES * 1e6) {
      complain(`${file.name}: larger than the limit of ${MOST_MEGABYTES} MB`);
      continue;
    }
    const upload = { id: newId(), name: file.name, show: n === 0 };
    update({ files: { ...state.files, [upload.id]: file }, uploads: [...state.uploads, upload] });
  }
}

/** @param {string} uri */
function blobOf(uri) {
  const bytes = Uint8Array.from(atob(uri.split(",")[1]), (byte) => byte.charCodeAt(0));
  return new Blob([bytes], { type: "image/jpeg" });
}

/** `state.pictures`, with these added. @param {string} file @param {Previews["pages"]} previews */
function withPictures(file, previews) {
  const pictures = { ...state.pictures };
  for (const preview of previews) {
    if ("error" in preview) continue;
    const { page, picture, thumbnail, size, box } = preview;
    pictures[pageId(file, page)] = {
      image: blobOf(picture),
      thumbnail: blobOf(thumbnail),
      size,
      box,
    };
  }
  return pictures;
}

/** @param {Upload} upload @returns {Job} */
export function openingJob(upload) {
  const { id, name } = upload;
  const others = () => state.uploads.filter((other) => other.id !== id);

  /** @param {AbortSignal} signal */
  async function run(signal) {
    // A copy, since a browser cannot read a file again once it has changed on the disk.
    const bytes = await state.files[id]?.arrayBuffer().catch(() => null);
    const file = new Blob(bytes ? [bytes] : []);
    try {
      /** @type {Previews} */
      const { count, pages } = await ask("pages", file, signal);
      const [files, pictures] = [{ ...state.files, [id]: file }, withPictures(id, pages)];
      addPages(upload, count, { files, pictures, uploads: others() });
    } catch (thrown) {
      const { message, isFinal } = serverError(thrown);
      update(isFinal ? { uploads: others() } : { stopped: [...state.stopped, id] });
      complain(`${name}: ${bytes ? message : "not a file that the browser can open"}`);
    }
  }
  return { key: `open ${id}`, run };
}

/** For the pages round a sheet that has no picture yet. @param {Sheet} sheet @returns {Job} */
export function picturesJob({ origin }) {
  const { file = "", page = 1 } = origin ?? {};
  const first = page - ((page - 1) % PAGES_AT_ONCE);

  /** @param {AbortSignal} signal */
  async function run(signal) {
    const path = `pages?first=${first}&most=${PAGES_AT_ONCE}`;
    /** @type {Previews["pages"]} */
    const pages = await ask(path, state.files[file] ?? new Blob(), signal).then(
      (answer) => answer.pages,
      (thrown) => {
        const error = serverError(thrown).message;
        return Array.from({ length: PAGES_AT_ONCE }, (_, n) => ({ page: first + n, error }));
      },
    );
    const [pictures, answers] = [withPictures(file, pages), { ...state.answers }];
    for (const sheet of state.sheets.filter(({ id }) => !pictures[id])) {
      const preview = pages.find((each) => pageId(file, each.page) === sheet.id);
      if (preview && "error" in preview) {
        answers[sheet.id] = { key: keyOf(sheet), ink: sheet.ink, error: preview.error };
      }
    }
    update({ pictures, answers });
  }
  return { key: `pictures ${file} ${first}`, run };
}
