// Lists, sets and releases the brakes on the queue.

import { may } from "../api/caller.js";
import { change } from "../api/client.js";
import { h } from "../lib/dom.js";
import { labelPairs, parseLabels } from "../lib/labels.js";
import { refreshNow } from "../lib/tasks.js";
import { openDialog } from "../ui/dialogs.js";
import { field, form, select, submitButton } from "../ui/forms.js";
import { badge } from "../ui/status.js";
import { table } from "../ui/table.js";

/** @param {v1.Brake} brake */
function brakeRow({ selector = {}, paused, reason, pauseAfterFailures, failuresInARow = 0 }) {
  const covers = [selector.pool && `pool ${selector.pool}`, ...labelPairs(selector.labels)];
  const release = () =>
    change("Planner/ResumeQueue")({ selector, disarm: !paused }).then(refreshNow);
  const state = paused
    ? badge({ tone: "warn", icon: "brake", label: "Paused" })
    : badge({ tone: "plain", icon: "shield", label: "Armed" });
  const control = form("row end", release, submitButton(paused ? "Resume" : "Disarm", ""));
  return h(
    "tr",
    "",
    h("td", "prose", covers.filter(Boolean).join(", ") || "All sessions"),
    h("td", "", state),
    h("td", "prose", reason || "–"),
    h("td", "", pauseAfterFailures ? `${failuresInARow} of ${pauseAfterFailures}` : "–"),
    may("ROLE_RUN") && h("td", "", control),
  );
}

/** @param {v1.Brake[]} brakes */
export function brakesCard(brakes) {
  const headings = ["Covers", "State", "Reason", "Failures in a row"];
  if (may("ROLE_RUN")) headings.push("");
  return h(
    "section",
    "stack",
    h("h2", "", "Brakes"),
    brakes.length > 0
      ? table(headings, h("tbody", "", brakes.map(brakeRow)), "even")
      : h("p", "card muted", "No brake is set. Queued sessions start as desktops come free."),
  );
}

/** @param {v1.Pool[]} pools @returns {[string, string][]} */
function poolChoices(pools) {
  return pools.map(({ name = "" }) => [name, name]);
}

/** @param {v1.Pool[]} pools */
export function openPauseDialog(pools) {
  const pool = select([["", "Every pool"], ...poolChoices(pools)]);
  const labels = h("input", { placeholder: "key=value, key=value" });
  const reason = h("input");
  const failures = h("input", { type: "number", min: 1, placeholder: "Pause now" });
  const pauseQueue = change("Planner/PauseQueue");
  const submit = async () => {
    const selector = { pool: pool.value, labels: parseLabels(labels.value) };
    await pauseQueue({ selector, reason: reason.value, afterFailures: Number(failures.value) });
    refreshNow();
  };
  openDialog(
    { title: "Pause the queue", confirm: submitButton("Set the brake"), submit },
    h("p", "muted", "Matching sessions stay queued. Those that run are left to finish."),
    field("Pool", pool),
    field("Labels", labels),
    field("Reason", reason),
    field("Only after this many failures in a row", failures),
  );
}
