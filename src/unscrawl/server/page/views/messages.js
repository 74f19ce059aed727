// Notices, failures, and the request for the server's key.

import { button, find, html, part } from "../dom.js";
import { state, update, watch } from "../state/store.js";

export function showMessages() {
  watch(
    () => [state.notice],
    (notice) => part("notice").replaceChildren(notice ? html("p", {}, notice.text) : ""),
  );
  watch(
    () => [state.failures],
    (failures) => {
      part("failures").hidden = !failures.length;
      part("failure-list").replaceChildren(...failures.map((text) => html("li", {}, text)));
    },
  );
  button("dismiss").onclick = () => update({ failures: [] });

  const key = find("key", HTMLInputElement);
  watch(
    () => [state.locked],
    (locked) => {
      part("unlock").hidden = !locked;
      part("key-prompt").textContent = state.key
        ? "That is not the key"
        : "This server needs its key";
      if (!locked) return;
      key.focus();
      key.select();
    },
  );
  part("unlock").onsubmit = (event) => {
    event.preventDefault();
    update({ key: key.value, locked: false });
  };
}
