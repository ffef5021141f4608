// The sessions that ended in doubt, and that nobody has resolved.

import { filterOf } from "../api/filter.js";
import { h, link } from "../lib/dom.js";
import { resolveAllButton, resolveButton } from "../remedies/resolve.js";
import { clock } from "../ui/clock.js";
import { filterBar, sessionControls } from "../ui/filter_bar.js";
import { icon } from "../ui/icons.js";
import { sessionList, taskCell } from "../ui/session_list.js";
import { emptyState } from "../ui/states.js";

/** @param {v1.Session} session */
function reviewRow(session) {
  const replay = link(`#/${session.name}`, "button", icon("play"), "Replay");
  const key = session.spec?.businessKey;
  return h(
    "tr",
    "",
    taskCell(session),
    h("td", { "data-label": "Business key" }, key ? h("code", "business-key", key) : "–"),
    h("td", { "data-label": "Creator" }, session.creator),
    h("td", { "data-label": "Ended" }, clock("ago", session.endTime)),
    h("td", "", h("div", "commands", replay, resolveButton(session))),
  );
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function reviewPage(query, signal) {
  const filter = () => ({ ...filterOf(query), inDoubt: true });
  const noMatch = emptyState("search", "No session in doubt matches", "Try fewer filters.");
  const none = emptyState("done", "Nothing is in doubt", "There is nothing to review.");
  const list = sessionList(signal, {
    filter,
    headings: ["Task", "Business key", "Creator", "Ended", ""],
    className: "report",
    row: reviewRow,
    empty: () => (query.size > 0 ? noMatch : none),
  });
  const { state, ...controls } = sessionControls();
  const about =
    "These sessions may or may not have posted their work. Look each up in its application, and say what you found. Until then it cannot be retried.";
  const view = h(
    "div",
    "page",
    h("header", "row spread", h("h1", "", "Review"), resolveAllButton(filter, signal)),
    h("p", "muted", about),
    filterBar(query, controls, list.restart),
    list.view,
  );
  return { title: "Review", view };
}
