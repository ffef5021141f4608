// Buttons, fields, forms and dialogs.

import { h } from "../lib/dom.js";
import { messageOf } from "../lib/format.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */

/** @param {Child} label @param {() => unknown} press @param {string} [kind] */
export function button(label, press, kind = "") {
  return h("button", { type: "button", class: `button ${kind}`, onclick: () => press() }, label);
}

/** @param {IconName} picture @param {string} label @param {() => unknown} press */
export function iconButton(picture, label, press) {
  const element = button(icon(picture), press, "quiet square");
  element.title = element.ariaLabel = label;
  return element;
}

/** @param {Child} label @param {string} [kind] @param {string} [value] */
export function submitButton(label, kind = "primary", value = "") {
  return h("button", { class: `button ${kind}`, value }, label);
}

let fields = 0;

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  const note = hint && h("small", { id: `${control.id}-hint` }, hint);
  return h("div", "field", h("label", { for: control.id }, label), control, note);
}

/** @param {string} label @param {boolean} [checked] */
export function checkbox(label, checked = false) {
  const input = h("input", { type: "checkbox", checked });
  return { input, view: h("label", "checkbox", input, label) };
}

/** @param {[value: string, label: string][]} choices */
export function select(choices) {
  return h("select", "", ...choices.map(([value, label]) => h("option", { value }, label)));
}

/**
 * A form that runs one submission at a time, and shows its error above the last child.
 * @param {string} className
 * @param {(choice: string) => Promise<unknown>} submit Gets the value of the pressed button.
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const element = h("form", className, ...children);
  element.lastChild?.before(problem);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    problem.textContent = "";
    try {
      await submit(event.submitter?.getAttribute("value") ?? "");
    } catch (error) {
      problem.textContent = messageOf(error);
    }
    element.ariaBusy = null;
  });
  return element;
}

/** @param {string} title @param {HTMLElement} content */
function showModal(title, content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, content);
  // In the page, so that it goes when the page does.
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
 * Opens a modal form. Once `submit` has succeeded, it closes and `done` is called.
 * @param {{title: string, confirm: HTMLElement, submit: () => Promise<unknown>,
 *   done?: () => unknown}} how
 * @param {Child[]} children
 * @returns {HTMLDialogElement}
 */
export function openDialog({ title, confirm, submit, done }, ...children) {
  const close = () => dialog.close();
  const buttons = h("div", "row end", button("Close", close), confirm);
  const finish = () => submit().then(close).then(done);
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
      const problem = h("p", { class: "problem", role: "alert" }, messageOf(error));
      if (page?.isConnected) showDialog(label, problem);
    }
    element.ariaBusy = null;
  });
  return element;
}
