// The list of entries. Only the rows in view exist, so its cost does not grow with the session.

import { h, keyedList, onResize } from "../lib/dom.js";
import { clamp, millisOf, span } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { badge } from "../ui/status.js";

/** @import { Entry } from "./timeline.js" */

const ROW_HEIGHT = 32;
const SPARE_ROWS = 6;
const LONGEST_DETAIL = 200;

/** A plain "done" is the rule, and gets only its time. @param {Entry} entry */
function rowEnd({ status, result, event }) {
  if (status && status.label !== "Done") return badge(status);
  const duration = result?.duration ?? event.modelReplied?.duration;
  return duration && h("span", "took", span(millisOf(duration)));
}

/** @param {Entry[]} entries @param {(index: number) => void} choose @param {AbortSignal} signal */
export function entryList(entries, choose, signal) {
  const rows = h("div", "rows");
  rows.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
  const attributes = { class: "entries", role: "listbox", "aria-label": "Timeline", tabindex: 0 };
  const view = h("div", attributes, rows);
  /** @type {number | undefined} */
  let selected;

  /** @param {[number, Entry]} item */
  const render = ([index, entry]) => {
    const row = h(
      "div",
      {
        id: `entry-${index}`,
        class: entry.heading ? "entry heading" : "entry",
        role: "option",
        "aria-posinset": index + 1,
        onclick: () => choose(index),
      },
      icon(entry.icon),
      h("b", "", entry.title),
      " ",
      h("span", "detail", (entry.detail ?? entry.text)?.slice(0, LONGEST_DETAIL)),
      rowEnd(entry),
    );
    row.style.top = `${index * ROW_HEIGHT}px`;
    return row;
  };
  const showRows = keyedList(rows, {
    key: ([index]) => index,
    version: ([, entry]) => entry.status?.label,
    render,
  });

  function draw() {
    const first = Math.max(0, Math.floor(view.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const count = Math.ceil(view.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    showRows(entries.slice(first, first + count).map((entry, offset) => [first + offset, entry]));
    for (const row of rows.children) {
      row.ariaSelected = String(row.id === `entry-${selected}`);
      row.ariaSetSize = String(entries.length);
    }
  }
  view.addEventListener("scroll", draw);

  /** Scrolls the selected row into view, or while live the last. */
  function reveal() {
    const index = selected ?? entries.length;
    const lowest = (index + 2) * ROW_HEIGHT - view.clientHeight;
    view.scrollTop = clamp(view.scrollTop, lowest, (index - 1) * ROW_HEIGHT);
    draw();
  }
  onResize(view, signal, reveal);

  return {
    view,
    /** @param {number | undefined} index Undefined while live. */
    update(index) {
      const atEnd = view.scrollTop + view.clientHeight >= view.scrollHeight - ROW_HEIGHT;
      const moved = index !== selected || (index === undefined && atEnd);
      selected = index;
      rows.style.height = `${entries.length * ROW_HEIGHT}px`;
      view.setAttribute("aria-activedescendant", index === undefined ? "" : `entry-${index}`);
      if (moved) reveal();
      else draw();
    },
  };
}
