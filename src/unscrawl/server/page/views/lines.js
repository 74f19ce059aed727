// A page line by line, typeset, and the field in which a line is corrected.

import {
  button,
  find,
  html,
  math,
  part,
  percent,
  refill,
  setAttributes,
  setValue,
  viewBoxOf,
} from "../dom.js";
import { padded, sizeOf, turnedBox } from "../geometry.js";
import { openLine, pointedLine } from "../state/attention.js";
import { contentOf, LOW_CONFIDENCE } from "../state/content.js";
import { setAside, write } from "../state/edits.js";
import { statusOf } from "../state/readiness.js";
import { current, state, update, watch } from "../state/store.js";

/** @import { Line, TypesetLine } from "../types.d.ts" */

const list = part("lines");
const corrector = part("corrector");
const field = find("correction", HTMLTextAreaElement);

/** @param {Line} line @param {number} n */
function row({ box }, n) {
  const [point, leave] = [() => update({ pointed: box }), () => update({ pointed: null })];
  const opener = html("button", {
    id: `line-${n}`,
    onclick: () => update({ correcting: openLine()?.box === box ? null : box }),
    onpointerenter: point,
    onpointerleave: leave,
    onfocus: point,
    onblur: leave,
  });
  opener.append(html("span"), html("small"));
  return html("li", {}, opener);
}

/** @param {TypesetLine} line */
function typeset({ parts }) {
  return parts.map(({ text = "", mathml }) => {
    if (!mathml) return text;
    const formula = math(mathml);
    if (parts.length > 1) formula.removeAttribute("display");
    return formula;
  });
}

/** What each row was last filled with. @type {WeakMap<Element, string>} */
const filled = new WeakMap();

/** Until a line's new text is typeset, its row keeps the old. @param {Line} line @param {number} n */
function fill(line, n) {
  const item = list.children[n];
  const [words, note] = item.children[0].children;
  const set = state.typeset?.lines.get(line.text);
  const isWeak = !line.edit && line.confidence < LOW_CONFIDENCE;
  item.classList.toggle("doubtful", isWeak || Boolean(set?.error));
  item.classList.toggle("corrected", Boolean(line.edit));
  const remark = line.read ? `check, ${percent(line.confidence)}` : "not read";
  note.textContent = set?.error ?? (line.edit ? "corrected" : isWeak ? remark : "");
  if (set && filled.get(item) !== line.text) {
    words.replaceChildren(...typeset(set));
    filled.set(item, line.text);
  } else if (!set && (!filled.has(item) || state.typeset?.error)) {
    words.replaceChildren(line.text);
    filled.delete(item);
  }
}

function placeCorrector() {
  const line = openLine();
  corrector.hidden = !line;
  if (!line) return;
  const item = list.children[contentOf(current()).lines.indexOf(line)];
  setValue(field, line.text);
  button("uncorrect").hidden = !line.edit;
  const { turn } = current();
  const box = turnedBox(padded(line.box, 0.15 * Math.min(...sizeOf(line.box))), turn);
  const closeUp = find("close-up", SVGSVGElement);
  setAttributes(closeUp, { viewBox: viewBoxOf(box) });
  closeUp.style.setProperty("--shape", `${sizeOf(box)[0] / sizeOf(box)[1]}`);
  setAttributes(closeUp.children[0], { transform: `rotate(${turn})` });
  if (corrector.parentElement !== item) item.append(corrector);
}

function close() {
  corrector.parentElement?.querySelector("button")?.focus();
  update({ correcting: null });
}

export function showLines() {
  watch(
    () => [contentOf(current()).reading, contentOf(current()).byLines],
    (_, byLines) => {
      const focused = corrector.contains(document.activeElement) && document.activeElement;
      list.after(corrector);
      refill(list, byLines ? contentOf(current()).lines.map(row) : []);
      placeCorrector();
      if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    },
  );
  watch(
    () => [contentOf(current()), state.typeset, state.step, statusOf(current())],
    ({ byLines, lines }, _, step, status) => {
      list.hidden = !byLines || step !== null || status === "stopped";
      if (byLines) lines.forEach(fill);
    },
  );
  watch(() => [openLine()], placeCorrector);
  watch(
    () => [state.correcting],
    (box) => box && field.focus(),
  );
  watch(
    () => [pointedLine()],
    (pointed) => {
      const at = pointed ? contentOf(current()).lines.indexOf(pointed) : -1;
      for (const [n, item] of [...list.children].entries())
        item.classList.toggle("pointed", n === at);
    },
  );

  field.oninput = () => openLine() && write(field.value, openLine());
  field.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    close();
  };
  button("corrected").onclick = close;
  button("uncorrect").onclick = () => setAside(openLine());
}
