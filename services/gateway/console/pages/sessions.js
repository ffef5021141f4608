// The list of sessions. Its filters are in the address, so that a view can be shared.

import { may } from "../api/caller.js";
import { call } from "../api/client.js";
import { h, keyedList, link } from "../lib/dom.js";
import { dollars, enumWords, labelPairs, messageOf, parseLabels, titleOf } from "../lib/format.js";
import { replaceQuery } from "../lib/route.js";
import { refreshNow } from "../lib/tasks.js";
import { clock } from "../ui/clock.js";
import { button, field, select } from "../ui/forms.js";
import { emptyState, problemLine, refreshing } from "../ui/states.js";
import { badge, runTime, statusOf } from "../ui/status.js";
import { table } from "../ui/table.js";

const PAGE_SIZE = 25;

/** @type {Record<string, v1.SessionState[]>} */
const STATES = {
  unfinished: ["SESSION_STATE_QUEUED", "SESSION_STATE_RUNNING", "SESSION_STATE_WAITING"],
  queued: ["SESSION_STATE_QUEUED"],
  running: ["SESSION_STATE_RUNNING"],
  waiting: ["SESSION_STATE_WAITING"],
  succeeded: ["SESSION_STATE_SUCCEEDED"],
  failed: ["SESSION_STATE_FAILED"],
  cancelled: ["SESSION_STATE_CANCELLED"],
};

/** Each is a link to the sessions that share it. @param {v1.Session} session */
export function labelChips(session) {
  return labelPairs(session.spec?.labels).map((label) =>
    link(`#/sessions?${new URLSearchParams({ label })}`, "chip", label),
  );
}

/** @param {v1.Session} session */
function sessionRow(session) {
  const mode =
    session.spec?.mode === "MODE_AUTONOMOUS" ? "" : enumWords(session.spec?.mode, "MODE");
  const id = h("code", "", session.name?.replace("sessions/", ""));
  return h(
    "tr",
    "",
    h(
      "td",
      "",
      link(`#/${session.name}`, "task", titleOf(session)),
      h("div", "row tight muted", id, mode && h("span", "", mode), labelChips(session)),
    ),
    h("td", "", badge(statusOf(session))),
    h("td", "", session.creator),
    h("td", "", clock("ago", session.createTime)),
    h("td", "", runTime(session)),
    h("td", "", String(session.steps ?? 0)),
    h("td", "", dollars(session.usage?.costMicros)),
  );
}

/** @param {URLSearchParams} query @param {(request: v1.ListSessionsRequest) => void} changed */
function filterBar(query, changed) {
  const names = Object.keys(STATES);
  const controls = {
    state: select([["", "Any"], ...names.map(stateChoice)]),
    label: h("input", { type: "search", placeholder: "key=value, key=value" }),
    creator: h("input", { type: "search", placeholder: "Anyone" }),
  };
  for (const [name, control] of Object.entries(controls)) control.value = query.get(name) ?? "";
  const problem = problemLine();
  const apply = () => {
    const { state, label, creator } = controls;
    try {
      const labels = parseLabels(label.value);
      problem.textContent = "";
      changed({ states: STATES[state.value], labels, creator: creator.value.trim() });
    } catch (error) {
      problem.textContent = messageOf(error);
    }
    const given = Object.entries(controls).map(([name, { value }]) => [name, value]);
    replaceQuery(new URLSearchParams(given.filter(([, value]) => value)));
  };
  apply();
  const bar = h(
    "div",
    { class: "filters", role: "search", onchange: apply },
    field("State", controls.state),
    field("Labels", controls.label),
    field("Creator", controls.creator),
  );
  return [bar, problem];
}

/** @param {string} name @returns {[string, string]} */
const stateChoice = (name) => [name, name.charAt(0).toUpperCase() + name.slice(1)];

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function sessionsPage(query, signal) {
  /** @type {v1.ListSessionsRequest} */
  let filter = {};
  /** The tokens that led to this page. @type {string[]} */
  let tokens = [];
  let nextToken = "";
  /** @param {string[]} trail */
  const turnTo = (trail) => {
    tokens = trail;
    nextToken = "";
    refreshNow();
  };
  const filters = filterBar(query, (request) => {
    filter = request;
    turnTo([]);
  });

  const rows = h("tbody");
  const showRows = keyedList(rows, {
    key: (/** @type {v1.Session} */ session) => session.name,
    version: (session) => session.lastSequence,
    render: sessionRow,
  });
  const newer = button("Newer", () => turnTo(tokens.slice(0, -1)));
  const older = button("Older", () => nextToken && turnTo([...tokens, nextToken]));
  const pageNumber = h("span", "muted");
  const pager = h("div", "row end", pageNumber, newer, older);
  const headings = ["Task", "State", "Creator", "Created", "Time", "Steps", "Cost"];
  const list = h("div", "stack", table(headings, rows, "sessions"), pager);
  const noMatch = emptyState("search", "No session matches", "Try fewer filters.");
  const none = emptyState(
    "screen",
    "No sessions yet",
    "Each task that you or your services start appears here, with every step on record.",
    may("ROLE_RUN") && link("#/new", "button primary", "Start a task"),
  );

  const content = refreshing(
    signal,
    (stale) => {
      const request = { ...filter, pageSize: PAGE_SIZE, pageToken: tokens.at(-1) };
      return call("Recorder/ListSessions", request, stale);
    },
    ({ sessions = [], nextPageToken = "" }) => {
      nextToken = nextPageToken;
      newer.disabled = tokens.length === 0;
      older.disabled = !nextToken;
      pager.hidden = newer.disabled && older.disabled;
      pageNumber.textContent = `Page ${tokens.length + 1}`;
      showRows(sessions);
      if (sessions.length > 0 || tokens.length > 0) return list;
      return filter.states || filter.creator || labelPairs(filter.labels).length ? noMatch : none;
    },
  );
  return { title: "Sessions", view: h("div", "page", h("h1", "", "Sessions"), filters, content) };
}
