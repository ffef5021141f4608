// Words for the actions that only the browser has.

import { place, quoted, said, words } from "./action_parts.js";

/** @import { Description } from "./action_parts.js" */

/** @type {Record<string, string | undefined>} */
const DESTINATIONS = {
  DESTINATION_BACK: "Go back",
  DESTINATION_FORWARD: "Go forward",
  DESTINATION_RELOAD: "Reload",
  DESTINATION_ENTRY: "Go to the entry page",
};

/** @param {v1.BrowserAction} action */
function describeMoves({ navigate, newTab, listTabs, switchTab, closeTab }) {
  if (navigate) return said("globe", DESTINATIONS[navigate.to ?? ""] ?? "Go to", navigate.url);
  if (newTab) return said("globe", "New tab");
  if (listTabs) return said("globe", "List the tabs");
  if (switchTab) return said("globe", "Switch tab");
  return closeTab && said("globe", "Close tab");
}

/** @param {v1.BrowserAction} action @returns {Description | undefined} */
function describeInput({ fill, scrollTo, answerDialog, upload, runScript }) {
  if (fill) return said("text", "Fill", `${place(fill.target)} with ${quoted(fill.value)}`);
  if (scrollTo) return said("scroll", "Scroll to", place(scrollTo.target));
  if (upload)
    return said("file", "Upload", `${upload.paths?.join(", ")} to ${place(upload.target)}`);
  if (runScript) return { ...said("terminal", "Run a script"), content: runScript.source };
  if (!answerDialog) return undefined;
  const { accept, text } = answerDialog;
  return said("message", `${accept ? "Accept" : "Dismiss"} the dialog`, text && quoted(text));
}

/** @param {string} title @param {{root?: v1.Target, offset?: string}} extent */
const reading = (title, { root, offset }) =>
  said("list", title, words(place(root), offset && `from ${offset}`));

/** @param {v1.BrowserAction} action */
function describeReading(action) {
  const { screenshot, find, readPage, readText, readHtml, readConsole, readNetwork } = action;
  if (screenshot?.fullPage) return said("screen", "Screenshot", "of the whole page");
  if (find) return said("search", "Find", quoted(find.query));
  if (readPage)
    return reading(`Read the ${readPage.interactiveOnly ? "controls" : "tree"}`, readPage);
  if (readText) return reading("Read the text", readText);
  if (readHtml) return reading("Read the HTML", readHtml);
  if (readConsole) return reading("Read the console", readConsole);
  return readNetwork && reading("Read the requests", readNetwork);
}

/** @param {v1.BrowserAction} action */
export function describeBrowserOnly(action) {
  return describeMoves(action) ?? describeInput(action) ?? describeReading(action);
}
