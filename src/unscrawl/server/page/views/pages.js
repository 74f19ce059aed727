// The thumbnails, and how far reading has come.

import {
  button,
  counted,
  find,
  html,
  part,
  pathOf,
  refill,
  svg,
  urlOf,
  viewBoxOf,
} from "../dom.js";
import { boxRound, padded } from "../geometry.js";
import { statusOf, waitingUploads } from "../state/readiness.js";
import { moveSheet, removeSheet, select, startAfresh } from "../state/sheets.js";
import { current, state, watch } from "../state/store.js";
import { cancel, resume } from "../work/queue.js";

/** @import { Picture, Sheet } from "../types.d.ts" */

const SAID = {
  empty: "",
  read: "",
  waiting: "waiting",
  stopped: "not read",
  blank: "blank",
  failed: "failed",
};

/** @param {Sheet} sheet @param {Picture | undefined} picture */
function miniature({ strokes, turn, edits }, picture) {
  if (picture) {
    const image = html("img", { src: urlOf(picture.thumbnail), alt: "" });
    image.style.rotate = `${turn}deg`;
    return image;
  }
  if (!strokes.length) return html("span", {}, edits.at(-1)?.text.slice(0, 40) ?? "");
  const viewBox = viewBoxOf(padded(boxRound(strokes.flat()), 8));
  return svg("svg", { viewBox }, svg("path", { d: strokes.map(pathOf).join("") }));
}

/** @type {WeakMap<Sheet, { picture?: Picture, element: HTMLButtonElement }>} */
const made = new WeakMap();

/** @param {Sheet} sheet @param {number} n */
function thumbnail(sheet, n) {
  const [picture, status] = [state.pictures[sheet.id], statusOf(sheet)];
  let known = made.get(sheet);
  if (!known || known.picture !== picture) {
    const properties = {
      id: `sheet-${sheet.id}`,
      title: sheet.name,
      onclick: () => select(sheet.id),
    };
    known = {
      picture,
      element: html("button", properties, miniature(sheet, picture), html("small")),
    };
    made.set(sheet, known);
  }
  const { element } = known;
  element.className = status;
  element.ariaLabel = [`${n + 1}: ${sheet.name}`, SAID[status]].filter(Boolean).join(", ");
  element.ariaCurrent = `${sheet === current()}`;
  element.lastElementChild?.replaceChildren(`${n + 1} ${SAID[status]}`);
  return element;
}

function showProgress() {
  const statuses = state.sheets.map(statusOf);
  const count = (/** @type {string} */ status) => statuses.filter((s) => s === status).length;
  const opening = waitingUploads().length;
  const total = state.sheets.length + state.uploads.length;
  const waiting = count("waiting") + opening;
  const left = count("stopped") + count("failed") + state.uploads.length - opening;
  const done = total - waiting - left;
  Object.assign(find("progress", HTMLProgressElement), {
    max: total,
    value: done,
    hidden: !waiting,
  });
  const rest = left ? `, ${left} not read` : "";
  part("tally").textContent = waiting ? `${done} of ${total} read` : counted(total, "page") + rest;
  button("cancel").hidden = !waiting;
  button("resume").hidden = Boolean(waiting || !left);
}

export function showPages() {
  const actions = {
    cancel,
    resume,
    earlier: () => moveSheet(-1),
    later: () => moveSheet(1),
    remove: removeSheet,
    afresh: startAfresh,
  };
  for (const [id, action] of Object.entries(actions)) button(id).onclick = action;

  watch(
    () => [state.sheets, current(), state.uploads, state.pictures, state.answers, state.stopped],
    (sheets, sheet, uploads) => {
      part("pages").hidden = !(sheets.length > 1 || sheet.origin || uploads.length);
      const [strip, thumbnails] = [part("thumbnails"), sheets.map(thumbnail)];
      // A button that is put back between a press and its release loses the click.
      const isSame = thumbnails.every((element, n) => element === strip.children[n]);
      if (!isSame || strip.children.length !== sheets.length) refill(strip, thumbnails);
      button("earlier").disabled = sheet === sheets[0];
      button("later").disabled = sheet === sheets.at(-1);
      showProgress();
    },
  );
  watch(
    () => [current().id],
    (id) => document.getElementById(`sheet-${id}`)?.scrollIntoView({ block: "nearest" }),
  );
}
