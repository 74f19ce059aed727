// Copying text.

/** Over plain HTTP, as from a phone on the same network, browsers offer only the old way. */
function copyByCommand(/** @type {string} */ text) {
  const focused = document.activeElement;
  // Safari copies only while something is selected.
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  field.className = "unseen";
  document.body.append(field);
  field.focus({ preventScroll: true });
  field.setSelectionRange(0, text.length);
  const isCopied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  return isCopied;
}

/** @param {string} text @returns {Promise<boolean>} Whether the browser allowed it. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text);
  }
}
