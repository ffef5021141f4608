// What an action saw, as lines of plain text.

import { counted, enumWords } from "../lib/format.js";

/** @param {v1.BrowserState} browser What there is to say beyond the page's address. */
export function browserNews({ dialog, tabs = [], openedTabs = [], downloads = [] }) {
  const tabLines = tabs.map(({ id = "", title, url, active }) =>
    [id, title, url, active && "active", openedTabs.includes(id) && "new"]
      .filter(Boolean)
      .join(" · "),
  );
  const downloadLines = downloads.map(({ state, url, path, sizeBytes, error }) => {
    const outcome = path ? `${path}, ${counted(Number(sizeBytes ?? 0), "byte")}` : error;
    return `Download ${enumWords(state, "DOWNLOAD_STATE").toLowerCase()}: ${url}${outcome ? ` → ${outcome}` : ""}`;
  });
  return [
    ...(dialog ? [`Open dialog (${dialog.type}): ${dialog.message ?? ""}`] : []),
    ...downloadLines,
    ...(tabs.length > 1 ? tabLines : []),
  ].join("\n");
}

/** @param {v1.Observation} observation One phrase a line. */
export function wordsSeen({ words = [] }) {
  const gapBefore = (/** @type {number} */ index) =>
    words[index - 1]?.line === words[index]?.line ? " " : "\n";
  return words.map(({ text }, index) => `${index === 0 ? "" : gapBefore(index)}${text}`).join("");
}
