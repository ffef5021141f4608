// The sessions that match a filter, a page at a time.

import { call } from "../api/client.js";
import { h, keyedList, link } from "../lib/dom.js";
import { enumWords, routineName, titleOf } from "../lib/format.js";
import { labelPairs } from "../lib/labels.js";
import { refreshNow } from "../lib/tasks.js";
import { button } from "./forms.js";
import { refreshing } from "./states.js";
import { table } from "./table.js";

const PAGE_SIZE = 25;

/** Each is a link to the sessions that share it. @param {v1.Session} session */
export function labelChips(session) {
  return labelPairs(session.spec?.labels).map((label) =>
    link(`#/sessions?${new URLSearchParams({ label })}`, "chip", label),
  );
}

/** @param {v1.Session} session */
export function taskCell(session) {
  const { name, spec, retryOf, retriedBy, legalHold, routineDoubt } = session;
  const notes = [
    spec?.mode !== "MODE_AUTONOMOUS" && enumWords(spec?.mode, "MODE"),
    spec?.routine && `Routine ${routineName(spec.routine)}`,
    routineDoubt && "Handed over",
    retryOf && "A retry",
    retriedBy && "Retried",
    legalHold && "Legal hold",
  ].map((note) => note && h("span", "", note));
  const id = h("code", "", name?.replace("sessions/", ""));
  return h(
    "td",
    "",
    link(`#/${name}`, "task", titleOf(session)),
    h("div", "row tight muted", id, notes, labelChips(session)),
  );
}

/**
 * @param {AbortSignal} signal
 * @param {{filter: () => v1.SessionFilter, headings: string[], className: string,
 *   row: (session: v1.Session) => HTMLElement, empty: () => HTMLElement}} how
 */
export function sessionList(signal, { filter, headings, className, row, empty }) {
  /** The tokens that led to this page. @type {string[]} */
  let tokens = [];
  let nextToken = "";
  /** @param {string[]} trail */
  const turnTo = (trail) => {
    tokens = trail;
    nextToken = "";
    refreshNow();
  };
  const rows = h("tbody");
  const showRows = keyedList(rows, {
    key: (/** @type {v1.Session} */ session) => session.name,
    version: (one) => [one.lastSequence, one.resolution, one.retriedBy, one.legalHold],
    render: row,
  });
  const newer = button("Newer", () => turnTo(tokens.slice(0, -1)));
  const older = button("Older", () => nextToken && turnTo([...tokens, nextToken]));
  const pageNumber = h("span", "muted");
  const pager = h("div", "row end", pageNumber, newer, older);
  const list = h("div", "stack", table(headings, rows, className), pager);
  const view = refreshing(
    signal,
    (stale) => {
      const request = { filter: filter(), pageSize: PAGE_SIZE, pageToken: tokens.at(-1) };
      return call("Recorder/ListSessions", request, stale);
    },
    ({ sessions = [], nextPageToken = "" }) => {
      nextToken = nextPageToken;
      newer.disabled = tokens.length === 0;
      older.disabled = !nextToken;
      pager.hidden = newer.disabled && older.disabled;
      pageNumber.textContent = `Page ${tokens.length + 1}`;
      showRows(sessions);
      return sessions.length > 0 || tokens.length > 0 ? list : empty();
    },
  );
  return { view, restart: () => turnTo([]) };
}
