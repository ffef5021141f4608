// Every session that waits for somebody.

import { call } from "../api/client.js";
import { WAITING } from "../api/filter.js";
import { h, keyedList, link } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { emptyState, refreshing } from "../ui/states.js";
import { waitCard } from "../ui/wait_card.js";

const MOST_SHOWN = 100;

/** @param {AbortSignal} signal */
function loadInbox(signal) {
  return call("Recorder/ListSessions", { filter: WAITING, pageSize: MOST_SHOWN }, signal);
}

/** @param {v1.Session} session */
function inboxItem(session) {
  const heading = h(
    "header",
    "row",
    h("h2", "", link(`#/${session.name}`, "task", titleOf(session))),
    h("span", "muted", `by ${session.creator}`),
    link(`#/${session.name}`, "button", "Open the session"),
  );
  const control =
    session.controller &&
    h("p", "notice person", icon("person"), `${session.controller} has the controls.`);
  const cards = session.waits?.map((wait) => waitCard(session, wait));
  return h("article", "card stack", heading, control, cards);
}

/** @param {AbortSignal} signal */
export function inboxPage(signal) {
  const items = h("div", "stack");
  const showItems = keyedList(items, {
    key: (/** @type {v1.Session} */ session) => session.name,
    version: (session) => [session.controller, session.waits?.map((wait) => wait.id)],
    render: inboxItem,
  });
  const more = h("p", "muted", "More sessions wait. They appear as you respond to these.");
  const list = h("div", "stack", items, more);
  const none = emptyState(
    "inbox",
    "Nothing waits for you",
    "Approvals, questions, commits in doubt and held desktops appear here.",
  );
  /** The order in which they were first seen. @type {(string | undefined)[]} */
  let order = [];
  const content = refreshing(signal, loadInbox, ({ sessions = [], nextPageToken }) => {
    // A newcomer goes last, so that it never slides under a pointer that is about to approve.
    const byName = new Map(sessions.toReversed().map((session) => [session.name, session]));
    order = [...new Set([...order.filter((name) => byName.has(name)), ...byName.keys()])];
    showItems(order.flatMap((name) => byName.get(name) ?? []));
    more.hidden = !nextPageToken;
    return sessions.length > 0 ? list : none;
  });
  return { title: "Inbox", view: h("div", "page inbox", h("h1", "", "Inbox"), content) };
}
