// Turns a person's keys into actions. Text comes through a text area, so that dead keys, input
// methods and pasting work. It is sent as text and never as keys, since only text is masked.

import { h } from "../lib/dom.js";
import { modifiersOf } from "./pointer_input.js";

export const LEAVE_KEY = "F8";
/** The names that a browser and the desktop share. */
const NAMED_KEY =
  /^(Enter|Tab|Backspace|Delete|Insert|Escape|Home|End|Page(Up|Down)|Arrow\w+|ContextMenu|F\d+)$/;

/** @param {KeyboardEvent} event @returns {string[] | undefined} Nothing for text, or a lone modifier. */
function chordOf(event) {
  const { key, ctrlKey, metaKey, altKey } = event;
  if (event.isComposing) return undefined;
  if (NAMED_KEY.test(key)) return [...modifiersOf(event), key];
  if ([...key].length > 1 || event.getModifierState("AltGraph")) return undefined;
  const command = ctrlKey || metaKey;
  if (command && !altKey && key.toLowerCase() === "v") return undefined;
  // On a Mac, Option with a key types a character.
  const shortcut = command || (altKey && !navigator.userAgent.includes("Mac"));
  return shortcut ? [...modifiersOf(event), key === " " ? "space" : key] : undefined;
}

/** @param {(action: v1.Action) => void} send @param {() => void} leave */
export function captureKeyboard(send, leave) {
  const sink = h("textarea", {
    class: "key-sink",
    "aria-label": `The desktop’s keyboard. ${LEAVE_KEY} leaves it.`,
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  const sendText = () => {
    if (sink.value) send({ typeText: { text: sink.value } });
    sink.value = "";
  };
  sink.addEventListener("keydown", (event) => {
    const keys = chordOf(event);
    if (!keys) return;
    event.preventDefault();
    if (event.key === LEAVE_KEY) leave();
    else send({ pressKeys: { keys } });
  });
  sink.addEventListener("input", (event) => {
    if (!(event instanceof InputEvent && event.isComposing)) sendText();
  });
  sink.addEventListener("compositionend", sendText);
  return sink;
}
