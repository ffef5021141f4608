// The list of sessions.

import { may } from "../api/caller.js";
import { filterOf } from "../api/filter.js";
import { h, link } from "../lib/dom.js";
import { dollars } from "../lib/format.js";
import { replaceQuery } from "../lib/route.js";
import { resolveAllButton } from "../remedies/resolve.js";
import { retryAllButton } from "../remedies/retry.js";
import { clock } from "../ui/clock.js";
import { filterBar, sessionControls } from "../ui/filter_bar.js";
import { button } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { sessionList, taskCell } from "../ui/session_list.js";
import { emptyState } from "../ui/states.js";
import { badge, runTime, statusOf } from "../ui/status.js";
import { goalWords } from "./failures.js";

/** @param {v1.Session} session */
function sessionRow(session) {
  return h(
    "tr",
    "",
    taskCell(session),
    h("td", "", badge(statusOf(session))),
    h("td", "", session.creator),
    h("td", "", clock("ago", session.createTime)),
    h("td", "", runTime(session)),
    h("td", "", String(session.steps ?? 0)),
    h("td", "", dollars(session.usage?.costMicros)),
  );
}

/** A group of failures sets this filter, which has no field. @param {URLSearchParams} query @param {() => void} changed */
function goalNotice(query, changed) {
  if (!query.has("goal")) return undefined;
  const drop = () => {
    query.delete("goal");
    replaceQuery(query);
    notice.closest("main")?.focus();
    notice.remove();
    changed();
  };
  const words = h("span", "", "Failed on: ", h("b", "", goalWords(query.get("goal") ?? "")));
  const notice = h("div", "notice info", icon("flag"), words, button("Any goal", drop));
  return notice;
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function sessionsPage(query, signal) {
  const filter = () => filterOf(query);
  const noMatch = emptyState("search", "No session matches", "Try fewer filters.");
  const none = emptyState(
    "screen",
    "No sessions yet",
    "Each task that you or your services start appears here, with every step on record.",
    may("ROLE_RUN") && link("#/new", "button primary", "Start a task"),
  );
  const list = sessionList(signal, {
    filter,
    headings: ["Task", "State", "Creator", "Created", "Time", "Steps", "Cost"],
    className: "sessions",
    row: sessionRow,
    empty: () => (query.size > 0 ? noMatch : none),
  });
  const remedies = h(
    "div",
    "row",
    resolveAllButton(filter, signal),
    retryAllButton(filter, signal),
  );
  remedies.hidden = query.size === 0;
  const changed = () => {
    remedies.hidden = query.size === 0;
    list.restart();
  };
  const view = h(
    "div",
    "page",
    h("header", "row spread", h("h1", "", "Sessions"), remedies),
    filterBar(query, sessionControls(), changed),
    goalNotice(query, changed),
    list.view,
  );
  return { title: "Sessions", view };
}
