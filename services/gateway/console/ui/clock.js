// Times that count by themselves, so that nothing has to be drawn again for them.

import { h } from "../lib/dom.js";
import { roughSpan } from "../lib/format.js";

/** @param {number} millis */
function ago(millis) {
  const minutes = Math.floor(millis / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${roughSpan(millis)} ago`;
}

/** @param {HTMLTimeElement} element */
function tick(element) {
  const passed = Date.now() - Date.parse(element.dateTime);
  const counts = element.dataset.counts;
  const text = counts === "ago" ? ago(passed) : roughSpan(counts === "up" ? passed : -passed);
  if (element.textContent !== text) element.textContent = text;
}

/** @param {"ago" | "up" | "down"} counts @param {string | undefined} time */
export function clock(counts, time = "") {
  const title = new Date(time).toLocaleString();
  const element = h("time", { datetime: time, "data-counts": counts, title });
  tick(element);
  return element;
}

export function keepClocksRunning() {
  setInterval(() => {
    for (const element of document.querySelectorAll("time")) tick(element);
  }, 1000);
}
