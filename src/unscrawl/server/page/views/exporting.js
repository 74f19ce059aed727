// Copying and downloading the whole document.

import { button, counted, find, html } from "../dom.js";
import { wholeDocument } from "../state/readiness.js";
import { state, tell, watch } from "../state/store.js";
import { post, serverError } from "../work/api.js";
import { copy } from "./clipboard.js";

const kind = find("kind", HTMLSelectElement);

const request = () => ({ lines: wholeDocument()?.lines, format: kind.value });

/** Safari copies only in the click itself, so a second click must find the file made. */
let made = { key: "", file: new Blob(), text: "" };

/** @param {(format: string) => Promise<string> | string} deliver It says what it did with `made`. */
async function withFile(deliver) {
  const body = request();
  const key = JSON.stringify(body);
  try {
    if (made.key !== key) {
      const file = await post("export", body);
      made = { key, file, text: await file.text() };
    }
  } catch (thrown) {
    return tell(serverError(thrown).message);
  }
  if (key !== JSON.stringify(request())) return tell("The document has changed. Try again.");
  const lacking = wholeDocument()?.lacking;
  const done = await deliver(body.format);
  tell(lacking ? `${done}. It lacks ${counted(lacking, "page")} not read.` : done);
}

/** @param {string} format */
function download(format) {
  const first = state.sheets.find(({ origin }) => origin)?.name ?? "";
  const name = `${first.replace(/(\.\w+)?(, page \d+)?$/, "") || "document"}.${format}`;
  // With a type of its own, a browser may change the extension.
  const href = URL.createObjectURL(new Blob([made.file], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloaded ${name}`;
}

/** @param {string} format */
const copyAll = async (format) =>
  (await copy(made.text)) ? `Copied the document as .${format}` : "Not copied. Press Copy again";

function render() {
  const isReady = Boolean(wholeDocument()?.lines.length);
  button("download").disabled = !isReady;
  button("copy-all").disabled = !isReady || kind.value === "docx";
}

export function showExporting() {
  watch(() => {
    const { sheets, selected, uploads, answers, stopped, typeset, step } = state;
    return [sheets, selected, uploads, answers, stopped, typeset, step];
  }, render);
  kind.onchange = render;
  button("download").onclick = () => withFile(download);
  button("copy-all").onclick = () => withFile(copyAll);
}
