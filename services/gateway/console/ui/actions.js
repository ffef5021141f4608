// Puts an action into words.

import { counted, enumWords, millisOf, span, textOf } from "../lib/format.js";
import { place, quoted, said, words } from "./action_parts.js";
import { describeBrowserOnly } from "./browser_actions.js";

/** @import { Description } from "./action_parts.js" */

/** @param {string[] | undefined} keys */
const chord = (keys) => (keys ?? []).join("+");

/** @param {string[] | undefined} modifiers */
const holding = (modifiers) => (modifiers?.length ? `with ${chord(modifiers)}` : "");

/** @param {v1.Button | undefined} button @param {string} verb @param {number} [count] */
function pointerVerb(button, verb, count = 1) {
  const which = button === "BUTTON_LEFT" ? "" : enumWords(button, "BUTTON");
  const text = words(["", "", "double", "triple"][count], which, verb).toLowerCase();
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {v1.Action} action */
function describePointer({ click, move, buttonDown, buttonUp, drag, scroll, cursorPosition }) {
  if (click) {
    const detail = words(place(click.target), holding(click.modifiers));
    return said("pointer", pointerVerb(click.button, "click", click.count), detail);
  }
  if (drag) {
    const ends = `${place(drag.path?.[0])} → ${place(drag.path?.at(-1))}`;
    return said("drag", pointerVerb(drag.button, "drag"), words(ends, holding(drag.modifiers)));
  }
  if (scroll) {
    const { down = 0, right = 0, target, modifiers } = scroll;
    const detail = words(
      down !== 0 && `${down > 0 ? "down" : "up"} ${Math.abs(down)}`,
      right !== 0 && `${right > 0 ? "right" : "left"} ${Math.abs(right)}`,
      target && `at ${place(target)}`,
      holding(modifiers),
    );
    return said("scroll", "Scroll", detail);
  }
  if (move) return said("pointer", "Move", place(move.target));
  if (buttonDown) return said("pointer", pointerVerb(buttonDown.button, "button down"));
  if (buttonUp) return said("pointer", pointerVerb(buttonUp.button, "button up"));
  return cursorPosition && said("pointer", "Find the pointer");
}

/** @param {v1.Action} action */
function describeKeys({ pressKeys, keyDown, keyUp, typeText }) {
  if (pressKeys) {
    const { keys, repeat = 1, hold } = pressKeys;
    const held = millisOf(hold) > 0 && `for ${span(millisOf(hold))}`;
    return said("keyboard", "Press", words(chord(keys), repeat > 1 && `× ${repeat}`, held));
  }
  if (keyDown) return said("keyboard", "Hold", chord(keyDown.keys));
  if (keyUp) return said("keyboard", "Release", chord(keyUp.keys));
  if (typeText?.maskedCharacters) {
    return said("text", "Type", `${counted(typeText.maskedCharacters, "character")}, masked`);
  }
  return typeText && said("text", "Type", quoted(typeText.text));
}

/** @param {v1.Action} action */
function describeDesktop({ wait, expect, screenshot, zoom, launch }) {
  if (expect) return said("clock", "Wait", "for the recorded screen");
  if (wait) return said("clock", "Wait", span(millisOf(wait.duration)));
  if (launch) return said("play", "Launch", launch.command?.join(" "));
  if (zoom) {
    const { x = 0, y = 0, width, height } = zoom.region ?? {};
    return said("search", "Zoom", `${width} × ${height} at ${x}, ${y}`);
  }
  return screenshot && said("screen", "Screenshot");
}

/** @param {v1.Action} action @returns {Description | undefined} */
function describeOffScreen(action) {
  const { shell, viewFile, createFile, replaceInFile, insertInFile, putFile, getFile } = action;
  if (shell) return said("terminal", "Shell", shell.command || "restart");
  if (viewFile) return said("file", "View", viewFile.path);
  if (putFile) return said("file", "Put file", putFile.path);
  if (getFile) return said("file", "Keep file", getFile.path);
  if (createFile) {
    return { ...said("file", "Write", createFile.path), content: textOf(createFile.content) };
  }
  if (insertInFile) {
    const detail = `${insertInFile.path} after line ${insertInFile.afterLine ?? 0}`;
    return { ...said("file", "Insert", detail), content: textOf(insertInFile.text) };
  }
  if (!replaceInFile) return undefined;
  const { path, oldText, newText } = replaceInFile;
  const content = `${textOf(oldText).replace(/^/gm, "- ")}\n${textOf(newText).replace(/^/gm, "+ ")}`;
  return { ...said("file", "Edit", path), content };
}

/** @param {v1.Action} action @returns {Description | undefined} */
function describeClipboard({ readClipboard, writeClipboard, paste }) {
  if (paste) {
    const what = paste.text === undefined ? "the clipboard" : quoted(paste.text);
    return said("clipboard", "Paste", words(what, holding(paste.keys)));
  }
  if (readClipboard) return { ...said("clipboard", "Read the clipboard"), offScreen: true };
  if (!writeClipboard) return undefined;
  return {
    ...said("clipboard", "Set the clipboard", quoted(writeClipboard.text)),
    offScreen: true,
  };
}

/** @param {v1.Action} action */
function describeLook({ observe, preview }) {
  if (preview) return said("search", "Preview", preview.actions?.map(inFull).join("; "));
  if (!observe) return undefined;
  const grid = observe.grid && `${observe.grid.rows} rows × ${observe.grid.columns} columns`;
  return said("search", "Observe", [observe.words && "words", grid].filter(Boolean).join(", "));
}

/** What the browser has in common with the desktop has the same fields. @param {v1.Action} action */
function describeOnScreen(action) {
  return describePointer(action) ?? describeKeys(action) ?? describeDesktop(action);
}

/** @param {v1.BrowserAction} action @returns {Description | undefined} */
function describeBrowser(action) {
  const { screenshot, ...shared } = action;
  const told =
    describeBrowserOnly(action) ?? describeOnScreen(screenshot ? { screenshot: {} } : shared);
  return told && { ...told, detail: words(told.detail, action.tabId && `(${action.tabId})`) };
}

/** @param {v1.Action} action @returns {Description} */
export function describe(action) {
  const offScreen = describeOffScreen(action);
  if (offScreen) return { ...offScreen, offScreen: true };
  const told = action.browser
    ? describeBrowser(action.browser)
    : (describeOnScreen(action) ?? describeClipboard(action) ?? describeLook(action));
  return told ?? said("question", "Action", JSON.stringify(action));
}

/** @param {v1.Action} action @returns {string} */
export function inFull(action) {
  const { title, detail } = describe(action);
  return words(title, detail);
}

/** Whether the picture that it returns shows only a part, or more. @param {v1.Action | undefined} action */
export function picturesOtherArea({ zoom, browser } = {}) {
  return !!(zoom || browser?.zoom || browser?.screenshot?.fullPage);
}
