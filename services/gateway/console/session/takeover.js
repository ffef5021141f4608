// Taking a session's controls, using them, and handing them back.

import { caller, may } from "../api/caller.js";
import { change } from "../api/client.js";
import { h } from "../lib/dom.js";
import { refreshNow } from "../lib/tasks.js";
import { field, form, problemLine, submitButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { InputQueue } from "./input_queue.js";
import { captureKeyboard, LEAVE_KEY } from "./keyboard_input.js";
import { capturePointer } from "./pointer_input.js";

/** @param {import("./timeline.js").Timeline} timeline */
export function mayTakeControls({ session, policies }) {
  const excluded =
    session.creator === caller.owner &&
    policies.some((policy) => policy.approvals?.some((rule) => rule.excludeRequester));
  const hasDesktop =
    session.state !== "SESSION_STATE_QUEUED" && session.spec?.mode !== "MODE_PREDICT";
  return may("ROLE_APPROVE") && hasDesktop && !excluded && !session.controller;
}

/** @param {string} name */
export function takeControlsForm(name) {
  const take = () => change("Planner/TakeControls")({ name }).then(refreshNow);
  return form("row", take, submitButton([icon("pointer"), "Take the controls"], ""));
}

/** @param {string} name @param {() => Promise<void>} [drain] Sends the input that is left. */
export function handBackForm(name, drain) {
  const note = h("textarea", { rows: 3, placeholder: "What you did, and what is left to do" });
  const handBack = change("Planner/ReturnControls");
  const submit = async () => {
    await drain?.();
    await handBack({ name, note: note.value });
    refreshNow();
  };
  return form("stack", submit, field("Note for the model", note), submitButton("Hand back"));
}

/**
 * What the person at the controls gets: a surface to lay over the screen, and a panel beside it.
 * @param {string} name @param {() => v1.Size} nativeSize
 */
export function takeover(name, nativeSize) {
  const problem = problemLine();
  const queue = new InputQueue(name, (text) => {
    problem.textContent = text;
  });
  const surface = h("div", "surface");
  const flushClick = capturePointer(surface, nativeSize, (action) => queue.push(action));
  /** @param {v1.Action} action */
  const send = (action) => {
    flushClick();
    queue.push(action);
  };
  const chord = h("input", { placeholder: "ctrl+w", required: true, spellcheck: "false" });
  const keyboard = captureKeyboard(send, () => chord.focus());
  surface.append(keyboard);
  surface.addEventListener("mousedown", (event) => event.preventDefault());
  surface.addEventListener("pointerdown", () => {
    problem.textContent = "";
    keyboard.focus({ preventScroll: true });
  });

  const pressChord = async () => {
    send({ pressKeys: { keys: chord.value.trim().split(/\s*\+\s*(?=.)/) } });
    chord.value = "";
  };
  const drain = async () => {
    flushClick();
    // Handing back would take away the line that says why.
    if (!(await queue.drain()))
      throw new Error("Your last input failed, so you still have the controls.");
  };
  const help = `Click, drag, scroll, type and paste on the screen. What you type is masked in the record. ${LEAVE_KEY} leaves the screen.`;
  const panel = h(
    "section",
    "stack",
    h("h3", "person", icon("person"), "You have the controls"),
    h("p", "muted", help),
    problem,
    form(
      "row bottom",
      pressChord,
      field("Keys that the browser keeps", chord),
      submitButton("Press", ""),
    ),
    handBackForm(name, drain),
  );
  return { surface, panel, keyboard };
}
