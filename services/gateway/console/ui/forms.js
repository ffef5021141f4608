// Buttons, fields and forms.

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

/** A line for what has gone wrong. It takes no room while it is empty. */
export function problemLine(text = "") {
  return h("p", { class: "problem", role: "alert" }, text);
}

/**
 * A form that runs one submission at a time, and shows its error above the last child.
 * @param {string} className
 * @param {(choice: string) => Promise<unknown>} submit Gets the value of the pressed button.
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const problem = problemLine();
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
