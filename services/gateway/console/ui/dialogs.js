// Modal dialogs. Each belongs to its page, and goes when that does.

import { h } from "../lib/dom.js";
import { messageOf } from "../lib/format.js";
import { button, form, problemLine } from "./forms.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */

/** @param {string} title @param {HTMLElement} content */
function showModal(title, content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, content);
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Opens a dialog that only tells. @param {string} title @param {Child[]} children */
export function showDialog(title, ...children) {
  const close = button("Close", () => dialog.close());
  const content = h("div", "stack", h("h2", "", title), ...children, h("div", "row end", close));
  const dialog = showModal(title, content);
}

/**
 * Opens a modal form. Once `submit` has succeeded, it closes and `done` is called. An error that
 * comes after the person has closed it gets a dialog of its own.
 * @param {{title: string, confirm: HTMLElement, submit: () => Promise<unknown>,
 *   done?: () => unknown}} how
 * @param {Child[]} children
 * @returns {HTMLDialogElement}
 */
export function openDialog({ title, confirm, submit, done }, ...children) {
  const close = () => dialog.close();
  const buttons = h("div", "row end", button("Close", close), confirm);
  const finish = async () => {
    try {
      await submit();
    } catch (error) {
      if (dialog.open && dialog.isConnected) throw error;
      return showDialog(title, problemLine(messageOf(error)));
    }
    close();
    done?.();
  };
  const dialog = showModal(title, form("stack", finish, h("h2", "", title), ...children, buttons));
  return dialog;
}

/**
 * A button that runs one `task` at a time, and shows its error in a dialog.
 * @param {IconName} picture @param {string} label @param {() => Promise<unknown>} task
 */
export function taskButton(picture, label, task) {
  const element = button([icon(picture), label], async () => {
    if (element.ariaBusy) return;
    const page = document.querySelector("main")?.firstChild;
    element.ariaBusy = "true";
    try {
      await task();
    } catch (error) {
      if (page?.isConnected) showDialog(label, problemLine(messageOf(error)));
    }
    element.ariaBusy = null;
  });
  return element;
}
