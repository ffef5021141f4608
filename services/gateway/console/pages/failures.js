// The failed sessions, grouped by reason and goal.

import { call } from "../api/client.js";
import { filterOf, reasonName } from "../api/filter.js";
import { h, keyedList, link } from "../lib/dom.js";
import { counted, enumWords, numeral } from "../lib/format.js";
import { refreshNow } from "../lib/tasks.js";
import { retryAllButton } from "../remedies/retry.js";
import { clock } from "../ui/clock.js";
import { filterBar, sessionControls } from "../ui/filter_bar.js";
import { emptyState, refreshing } from "../ui/states.js";
import { badge } from "../ui/status.js";
import { table } from "../ui/table.js";

/** @param {string | undefined} goal As in `FailureGroup`. */
export const goalWords = (goal) => goal || "No open goal";

/** @param {v1.FailureGroup} group @param {URLSearchParams} query @param {AbortSignal} signal */
function groupRow(group, query, signal) {
  const own = new URLSearchParams(query);
  own.set("reason", reasonName(group.failureReason));
  own.set("goal", group.goal ?? "");
  /** @param {string} state */
  const address = (state) =>
    `#/sessions?${new URLSearchParams({ ...Object.fromEntries(own), state })}`;
  const reason = enumWords(group.failureReason, "FAILURE_REASON");
  const inDoubt = group.inDoubt ? link(address("in_doubt"), "", numeral(group.inDoubt)) : "0";
  const retry = group.retried !== group.sessions && retryAllButton(() => filterOf(own), signal);
  return h(
    "tr",
    "",
    h("td", "", link(address("failed"), "task", goalWords(group.goal))),
    h("td", "", badge({ tone: "bad", icon: "failed", label: reason })),
    h("td", { "data-label": "Sessions" }, link(address("failed"), "", numeral(group.sessions))),
    h("td", { "data-label": "In doubt" }, inDoubt),
    h("td", { "data-label": "Retried" }, numeral(group.retried)),
    h(
      "td",
      { "data-label": "Newest" },
      link(`#/${group.newestSession}`, "", clock("ago", group.newestTime)),
    ),
    h("td", "", h("div", "commands", retry)),
  );
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function failuresPage(query, signal) {
  const rows = h("tbody");
  const showRows = keyedList(rows, {
    key: (/** @type {v1.FailureGroup} */ group) => `${group.failureReason} ${group.goal ?? ""}`,
    version: (group) => [group, query.toString()],
    render: (group) => groupRow(group, query, signal),
  });
  const headings = ["Goal", "Reason", "Sessions", "In doubt", "Retried", "Newest", ""];
  const scope = h("p", "muted");
  const list = h("div", "stack", table(headings, rows, "report"), scope);
  const noMatch = emptyState("search", "No failure matches", "Try fewer filters.");
  const none = emptyState("done", "Nothing has failed", "Failed sessions are grouped here.");
  const content = refreshing(
    signal,
    (stale) => call("Recorder/ListFailureGroups", { filter: filterOf(query) }, stale),
    ({ groups = [], sessions, more }) => {
      showRows(groups);
      const failures = counted(sessions, "failed session");
      const extent = more
        ? `Only the newest ${failures} are counted. Set a time to see older ones.`
        : `${failures} in all.`;
      scope.textContent = `${extent} In a goal, # stands for any word with a digit.`;
      if (groups.length > 0) return list;
      return query.size > 0 ? noMatch : none;
    },
  );
  const { state, ...controls } = sessionControls();
  const filters = filterBar(query, controls, refreshNow);
  return { title: "Failures", view: h("div", "page", h("h1", "", "Failures"), filters, content) };
}
