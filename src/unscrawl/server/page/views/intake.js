// The ways in for a file: chosen, photographed, pasted or dropped.

import { button, find } from "../dom.js";
import { openFiles } from "../work/opening.js";

export function takeFiles() {
  for (const [opener, id] of Object.entries({ open: "file", photograph: "camera" })) {
    const input = find(id, HTMLInputElement);
    button(opener).onclick = () => input.click();
    input.onchange = () => {
      openFiles(input.files ?? []);
      input.value = "";
    };
  }
  button("photograph").hidden = !matchMedia("(any-pointer: coarse)").matches;

  document.onpaste = ({ clipboardData, target }) => {
    // Word puts a picture of the text beside the text itself.
    const isText = target instanceof HTMLTextAreaElement && clipboardData?.getData("text/plain");
    if (!isText) openFiles(clipboardData?.files ?? []);
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (!event.dataTransfer?.files.length && event.target instanceof HTMLTextAreaElement) return;
    event.preventDefault();
    openFiles(event.dataTransfer?.files ?? []);
  };
}
