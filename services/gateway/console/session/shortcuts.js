// The keys that move through a timeline.

import { h } from "../lib/dom.js";
import { showDialog } from "../ui/dialogs.js";

/**
 * @typedef {object} Moves
 * @property {(by: number) => void} step
 * @property {(direction: 1 | -1) => void} seekTrouble
 * @property {(side: import("./replay_pane.js").Side) => void} showSide
 * @property {() => void} goLive
 */

const HELP = [
  ["← →", "The entry before or after. Also ↑ ↓, or K J."],
  ["PgUp PgDn", "Ten entries back or on"],
  ["Home End", "The first or the last entry"],
  ["P N", "The problem before or after"],
  ["B A S", "The screen before, after, or both side by side"],
  ["L", "The live view"],
];

export function showShortcuts() {
  const rows = HELP.flatMap(([keys = "", effect]) => [
    h(
      "dt",
      "row tight",
      keys.split(" ").map((key) => h("kbd", "", key)),
    ),
    h("dd", "", effect),
  ]);
  showDialog("Keys", h("dl", "facts", rows));
}

/** @param {Moves} moves @param {AbortSignal} signal */
export function bindShortcuts({ step, seekTrouble, showSide, goLive }, signal) {
  /** @type {Record<string, number>} */
  const distances = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -1,
    ArrowDown: 1,
    k: -1,
    j: 1,
    PageUp: -10,
    PageDown: 10,
    Home: -Infinity,
    End: Infinity,
  };
  /** @type {Record<string, () => void>} */
  const commands = {
    p: () => seekTrouble(-1),
    n: () => seekTrouble(1),
    b: () => showSide("Before"),
    a: () => showSide("After"),
    s: () => showSide("Both"),
    l: goLive,
    "?": showShortcuts,
  };
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const ownKeys = "input, textarea, select, pre, dialog, .result, .live:has(.surface)";
    if (ctrlKey || metaKey || altKey || (target instanceof Element && target.closest(ownKeys)))
      return;
    const distance = distances[key];
    const command = distance ? () => step(distance) : commands[key];
    if (!command) return;
    event.preventDefault();
    command();
  };
  document.addEventListener("keydown", press, { signal });
}
