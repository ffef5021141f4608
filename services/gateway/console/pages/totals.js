// The sums over the sessions that have ended, by day, model or label.

import { call } from "../api/client.js";
import { h, slot } from "../lib/dom.js";
import { dollars, millisOf, numeral, span } from "../lib/format.js";
import { unquoted } from "../lib/labels.js";
import { refreshNow } from "../lib/tasks.js";
import { filterBar, searchInput } from "../ui/filter_bar.js";
import { select } from "../ui/forms.js";
import { emptyState, refreshing } from "../ui/states.js";
import { table } from "../ui/table.js";

const MOST_SHOWN = 1000;

/** @type {Map<string, {groupBy: v1.Grouping, heading: string}>} */
const GROUPINGS = new Map([
  ["", { groupBy: "GROUPING_DAY", heading: "Day" }],
  ["model", { groupBy: "GROUPING_MODEL", heading: "Model" }],
  ["label", { groupBy: "GROUPING_LABEL", heading: "Label" }],
]);

/** @param {v1.Usage} usage */
function tokensOf({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) {
  const kinds = [inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens];
  return kinds.reduce((sum, tokens) => sum + Number(tokens ?? 0), 0);
}

/** @type {Record<string, (total: v1.Total) => string>} */
const COLUMNS = {
  Sessions: ({ sessions }) => numeral(sessions),
  Succeeded: ({ sessions, succeeded = 0 }) =>
    `${numeral(succeeded)} (${Math.floor((100 * Number(succeeded)) / Number(sessions))}%)`,
  Failed: ({ failed }) => numeral(failed),
  Steps: ({ steps }) => numeral(steps),
  Time: ({ duration }) => span(millisOf(duration)),
  Tokens: ({ usage = {} }) => numeral(tokensOf(usage)),
  Cost: ({ usage }) => dollars(usage?.costMicros),
};

/** @param {v1.Total} total */
function totalRow(total) {
  const cells = Object.entries(COLUMNS).map(([heading, figure]) =>
    h("td", { "data-label": heading }, figure(total)),
  );
  return h("tr", "", h("td", "", h("span", "task", total.key || "(none)")), cells);
}

/** Undefined while the label to group by is unknown. @param {URLSearchParams} query @param {AbortSignal} signal */
async function loadTotals(query, signal) {
  const { by = "", label = "", model, first, last } = Object.fromEntries(query);
  const grouping = GROUPINGS.get(by);
  if (!grouping) throw new Error(`There are no totals by “${by}”.`);
  const [labelKey = "", ...value] = label.split("=");
  if (by === "label" && !labelKey) return undefined;
  const request = {
    labelKey: labelKey.trim(),
    labelValue: value.length > 0 ? unquoted(value.join("=").trim()) : undefined,
    model,
    firstDay: first,
    lastDay: last,
    pageSize: MOST_SHOWN,
  };
  const [whole, { totals = [], nextPageToken }] = await Promise.all([
    call("Recorder/ListTotals", request, signal),
    call("Recorder/ListTotals", { ...request, groupBy: grouping.groupBy }, signal),
  ]);
  return {
    heading: grouping.heading,
    whole: whole.totals?.[0],
    parts: grouping.groupBy === "GROUPING_DAY" ? totals.toReversed() : totals,
    more: Boolean(nextPageToken),
  };
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function totalsPage(query, signal) {
  const list = h("div", "stack");
  const showList = slot(list);
  const none = emptyState("chart", "Nothing to sum up", "A session counts once it has ended.");
  const noLabel = emptyState("search", "Which label?", "Give its key, such as “team”, above.");
  const content = refreshing(
    signal,
    (stale) => loadTotals(query, stale),
    (totals) => {
      if (!totals) return noLabel;
      const { heading, whole, parts, more } = totals;
      if (!whole || parts.length === 0) return none;
      showList(totals, () => {
        const rows = h("tbody", "", [{ ...whole, key: "All" }, ...parts].map(totalRow));
        return [
          table([heading, ...Object.keys(COLUMNS)], rows, "report totals"),
          more && h("p", "muted", `Only the first ${numeral(MOST_SHOWN)} rows are shown.`),
        ];
      });
      return list;
    },
  );
  const filters = filterBar(
    query,
    {
      by: ["By", select([...GROUPINGS].map(([name, { heading }]) => [name, heading]))],
      label: ["Label", searchInput("key, or key=value")],
      model: ["Model", searchInput("Any")],
      first: ["First day (UTC)", h("input", { type: "date" })],
      last: ["Last day (UTC)", h("input", { type: "date" })],
    },
    refreshNow,
  );
  return { title: "Totals", view: h("div", "page", h("h1", "", "Totals"), filters, content) };
}
