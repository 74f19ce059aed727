// Finding and making elements. Text only ever enters the page as text nodes.

/** @import { Box, Stroke } from "./types.d.ts" */

/** @template {Element} E @param {string} id @param {new () => E} type @returns {E} */
export function find(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new TypeError(`the page has no ${type.name} #${id}`);
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function html(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

/** @param {Element} element @param {Record<string, string | number>} attributes */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
}

/** @param {string} name @param {Record<string, string | number>} attributes @param {Node[]} children */
export function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/** The data of an SVG path. A stroke of one point is a dot. @param {Stroke} stroke */
export const pathOf = (stroke) => `M${stroke[0]}L${stroke.join(" ")}`;

/** @param {Box} box */
export const viewBoxOf = (box) => `${box[0]} ${box[1]} ${box[2] - box[0]} ${box[3] - box[1]}`;

/** @param {string} mathml From the server's own writer. */
export const math = (mathml) => new DOMParser().parseFromString(mathml, "text/xml").documentElement;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {WeakMap<Blob, string>} */
const urls = new WeakMap();

/** @param {Blob} blob */
export function urlOf(blob) {
  const url = urls.get(blob) ?? URL.createObjectURL(blob);
  urls.set(blob, url);
  return url;
}

/** Replaces the children, and keeps the focus on the one that has the same id. */
export function refill(/** @type {Element} */ parent, /** @type {Node[]} */ children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  parent.replaceChildren(...children);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Setting the same value would move the caret and empty the field's own undo. */
export function setValue(/** @type {HTMLTextAreaElement} */ field, /** @type {string} */ value) {
  if (field.value !== value) field.value = value;
}
