// What a page shows in place of its content, or above it when that has gone stale.

import { ApiError } from "../api/client.js";
import { fill, h, link } from "../lib/dom.js";
import { messageOf } from "../lib/format.js";
import { poll } from "../lib/tasks.js";
import { button, problemLine } from "./forms.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */

/** @param {IconName} picture @param {string} title @param {string} text @param {Child} [action] */
export function emptyState(picture, title, text, action) {
  return h("div", "state", icon(picture), h("h2", "", title), h("p", "", text), action);
}

/** @param {string} title @param {string} text */
export function notFoundState(title, text) {
  return emptyState("search", title, text, link("#/sessions", "button", "Go to the sessions"));
}

export function loadingState(text = "Loading…") {
  return h("div", { class: "state", role: "status" }, h("span", "spinner"), h("p", "", text));
}

/** @param {string} title @param {unknown} error @param {() => unknown} [retry] */
export function failureState(title, error, retry) {
  const state = emptyState("alert", title, messageOf(error), retry && button("Try again", retry));
  state.setAttribute("role", "alert");
  return state;
}

/**
 * Content that refreshes itself. After a failure the last content stays, under a warning.
 * @template Value
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<Value>} load
 * @param {(value: Value) => HTMLElement} show May return the same element again, updated.
 */
export function refreshing(signal, load, show) {
  const problem = problemLine();
  const content = h("div", "", loadingState());
  let loaded = false;
  poll(signal, {
    load,
    show(value) {
      loaded = true;
      problem.textContent = "";
      const view = show(value);
      if (content.firstChild !== view) fill(content, view);
    },
    fail(error) {
      // What was loaded before does not answer a question that is itself at fault.
      loaded &&= error instanceof ApiError && error.status !== "INVALID_ARGUMENT";
      problem.textContent = loaded ? `This may be out of date. ${messageOf(error)}` : "";
      if (!loaded) fill(content, failureState("This could not be loaded", error));
    },
  });
  return h("div", "stack", problem, content);
}
