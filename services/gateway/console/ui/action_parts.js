// What the descriptions of the desktop's and the browser's actions are made of.

/** @import { IconName } from "./icons.js" */
/**
 * @typedef {object} Description
 * @property {IconName} icon
 * @property {string} title
 * @property {string} detail Its arguments, in full.
 * @property {string} [content] What it writes to a file, or the script that it runs.
 * @property {boolean} [offScreen] It works on the shell, on files or on the clipboard.
 */

/** @param {IconName} icon @param {string} title @param {string} [detail] @returns {Description} */
export const said = (icon, title, detail = "") => ({ icon, title, detail });

/** @param {(string | false | undefined)[]} parts */
export const words = (...parts) => parts.filter(Boolean).join(" ");

/** So that a line break, which presses Return, can be seen. @param {string | undefined} text */
export const quoted = (text) => JSON.stringify(text ?? "");

/** @param {v1.Target | undefined} target */
export function place({ point, cell, text, ref, selector, match } = {}) {
  if (point) return `${point.x ?? 0}, ${point.y ?? 0}`;
  if (cell) return `cell ${cell}`;
  return words(text ? quoted(text) : (ref ?? selector), !!match && `(match ${match})`);
}
