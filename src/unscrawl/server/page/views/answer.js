// The sheet as one formula: typeset, as LaTeX, and to copy.

import { button, counted, find, math, part, percent, setValue } from "../dom.js";
import { contentOf, LOW_CONFIDENCE } from "../state/content.js";
import { setAside, write } from "../state/edits.js";
import { copyable, freshTypeset, isBusy, statusOf } from "../state/readiness.js";
import { current, state, tell, update, watch } from "../state/store.js";
import { resume } from "../work/queue.js";
import { copy } from "./clipboard.js";

const latex = find("latex", HTMLTextAreaElement);
const step = find("step", HTMLInputElement);
const copies = [...part("copies").querySelectorAll("button")];
const welcome = part("status").textContent;

/** @returns {[message: string, isProblem?: boolean]} */
function statusLine() {
  const sheet = current();
  const [{ edit, byLines, lines, reading }, status] = [contentOf(sheet), statusOf(sheet)];
  const mistake = freshTypeset()?.error;
  if (state.locked) return ["Waiting for the server's key", true];
  if (mistake) return [mistake, true];
  if (edit) return ["Edited"];
  if (status === "empty") return [welcome];
  if (status === "waiting") return ["Reading…"];
  if (status === "stopped") return ["Cancelled before it was read", true];
  if (!reading) return [state.answers[sheet.id]?.error ?? "", true];
  if (state.step !== null) return [`Step ${state.step} of ${reading.drafts.length - 1}`];
  if (byLines) {
    const weak = lines.filter((line) => !line.edit && line.confidence < LOW_CONFIDENCE).length;
    const toCheck = weak ? `, ${weak} to check` : "";
    return [`${counted(lines.length, "line")}${toCheck}. Choose a line to correct it.`];
  }
  const confidence = `Confidence ${percent(reading.confidence)}`;
  if (reading.unread.length) return [`${confidence}: the ink in dashed boxes was not read`, true];
  const isLow = reading.confidence < LOW_CONFIDENCE;
  return [isLow ? `${confidence}: check this answer` : confidence, isLow];
}

/** The formats on show. While the server works they are the last ones, and dimmed. */
function shown() {
  const { edit, isCorrected, reading } = contentOf(current());
  if (edit || isCorrected) return state.typeset?.formats ?? {};
  return statusOf(current()) === "stopped" ? {} : (reading?.formats ?? {});
}

function render() {
  const { edit, byLines, isCorrected, reading } = contentOf(current());
  const [[message, isProblem], status, formats] = [statusLine(), statusOf(current()), copyable()];
  part("answer").ariaBusy = `${isBusy()}`;
  part("status").textContent = message;
  part("status").classList.toggle("problem", Boolean(isProblem));
  const isStuck = !edit && (status === "failed" || status === "stopped");
  button("retry").hidden = !(isStuck || freshTypeset()?.unanswered);
  button("unedit").hidden = !edit || status === "empty";
  part("typeset").hidden = byLines && state.step === null;
  setValue(latex, edit?.text ?? shown().latex ?? "");
  const steps = edit || isCorrected || status !== "read" ? 0 : (reading?.drafts.length ?? 0);
  part("replay").hidden = steps < 2;
  step.max = `${steps - 1}`;
  step.valueAsNumber = state.step ?? steps - 1;
  for (const each of copies) each.disabled = !formats[each.value];
}

export function showAnswer() {
  watch(() => {
    const { answers, stopped, typeset, step, locked } = state;
    return [current(), answers, stopped, typeset, step, locked];
  }, render);
  watch(
    () => {
      const { reading } = contentOf(current());
      return [
        state.step === null ? shown().mathml : reading?.drafts[state.step],
        state.answers[current().id],
      ];
    },
    (mathml) => part("typeset").replaceChildren(mathml ? math(mathml) : ""),
  );
  watch(
    () => [contentOf(current()).byLines],
    (byLines) => {
      part("answer").classList.toggle("by-lines", byLines);
      find("formula", HTMLDetailsElement).open = !byLines;
    },
  );

  latex.oninput = () => write(latex.value);
  step.oninput = () => update({ step: step.value === step.max ? null : step.valueAsNumber });
  button("retry").onclick = resume;
  button("unedit").onclick = () => setAside();
  for (const each of copies) {
    each.onclick = async () => {
      const isCopied = await copy(copyable()[each.value] ?? "");
      tell(isCopied ? `Copied ${each.textContent}` : "The browser did not allow copying.");
    };
  }
}
