// The pools with their executors, and the brakes on the queue.

import { may } from "../api/caller.js";
import { call } from "../api/client.js";
import { h, link, slot } from "../lib/dom.js";
import { counted, enumWords } from "../lib/format.js";
import { button } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { refreshing } from "../ui/states.js";
import { badge } from "../ui/status.js";
import { table } from "../ui/table.js";
import { brakesCard, openPauseDialog } from "./brakes.js";

/** @type {Partial<Record<v1.ExecutorState, Omit<import("../ui/status.js").Status, "label">>>} */
const LOOKS = {
  EXECUTOR_STATE_UNREACHABLE: { tone: "bad", icon: "failed" },
  EXECUTOR_STATE_IDLE: { tone: "good", icon: "done" },
  EXECUTOR_STATE_LEASED: { tone: "info", icon: "play" },
  EXECUTOR_STATE_DRAINING: { tone: "warn", icon: "brake" },
};

/** @param {v1.PoolMember} executor */
function executorRow({ address, state, session, screenSize, capabilities = [], problem }) {
  const look = (state && LOOKS[state]) ?? { tone: "plain", icon: "clock" };
  const label = enumWords(state, "EXECUTOR_STATE");
  return h(
    "tr",
    "",
    h("td", "", h("code", "", address)),
    h("td", "", badge({ ...look, label }), problem && h("p", "prose muted", problem)),
    h("td", "", session ? link(`#/${session}`, "", h("code", "", session)) : "–"),
    h("td", "", screenSize?.width ? `${screenSize.width} × ${screenSize.height}` : "–"),
    h("td", "", capabilities.map((one) => enumWords(one, "CAPABILITY")).join(", ") || "–"),
  );
}

/** @param {v1.Pool} pool */
function poolCard({ name, executors = [], queuedSessions }) {
  const idle = executors.filter(({ state }) => state === "EXECUTOR_STATE_IDLE").length;
  const summary = `${counted(executors.length, "executor")} · ${idle} idle · ${queuedSessions ?? 0} queued`;
  const rows = h("tbody", "", executors.map(executorRow));
  return h(
    "section",
    "stack",
    h("header", "row", h("h2", "", name), h("span", "muted", summary)),
    executors.length > 0
      ? table(["Executor", "State", "Session", "Screen", "Can do"], rows, "even")
      : h("p", "card muted", "This pool has no executor now. Its sessions stay queued."),
  );
}

/** @param {AbortSignal} signal */
export function poolsPage(signal) {
  const [poolsView, brakesView] = [h("div", "stack loose"), h("div")];
  const [showPools, showBrakes] = [slot(poolsView), slot(brakesView)];
  const both = h("div", "stack loose", poolsView, brakesView);
  /** @type {v1.Pool[]} */
  let known = [];
  const content = refreshing(
    signal,
    (stale) =>
      Promise.all([call("Planner/ListPools", {}, stale), call("Planner/ListBrakes", {}, stale)]),
    ([{ pools = [] }, { brakes = [] }]) => {
      known = pools;
      showPools(pools, () => pools.map(poolCard));
      showBrakes(brakes, () => brakesCard(brakes));
      return both;
    },
  );
  const pause =
    may("ROLE_RUN") && button([icon("brake"), "Pause the queue"], () => openPauseDialog(known));
  const heading = h("header", "row spread", h("h1", "", "Pools"), pause);
  return { title: "Pools", view: h("div", "page", heading, content) };
}
