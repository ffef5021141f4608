// Reads a filter of sessions from the address, and finds all that it covers.

import { numeral } from "../lib/format.js";
import { parseLabels } from "../lib/labels.js";
import { call } from "./client.js";

const MOST_COVERED = 5000;

/** @type {v1.SessionFilter} */
export const WAITING = { states: ["SESSION_STATE_WAITING"] };

/** @type {Map<string, v1.SessionFilter>} */
export const STATES = new Map([
  [
    "unfinished",
    { states: ["SESSION_STATE_QUEUED", "SESSION_STATE_RUNNING", "SESSION_STATE_WAITING"] },
  ],
  ["queued", { states: ["SESSION_STATE_QUEUED"] }],
  ["running", { states: ["SESSION_STATE_RUNNING"] }],
  ["waiting", WAITING],
  ["succeeded", { states: ["SESSION_STATE_SUCCEEDED"] }],
  ["failed", { states: ["SESSION_STATE_FAILED"] }],
  ["cancelled", { states: ["SESSION_STATE_CANCELLED"] }],
  ["in_doubt", { inDoubt: true }],
  ["failed_without_retry", { states: ["SESSION_STATE_FAILED"], unretried: true }],
  ["on_legal_hold", { legalHold: true }],
]);

/** @type {v1.FailureReason[]} */
const FAILURE_REASONS = [
  "FAILURE_REASON_ACTION_POLICY_VIOLATION",
  "FAILURE_REASON_CONTEXT_EXHAUSTED",
  "FAILURE_REASON_COST_LIMIT",
  "FAILURE_REASON_DEADLINE_EXCEEDED",
  "FAILURE_REASON_DESKTOP_LOST",
  "FAILURE_REASON_GAVE_UP",
  "FAILURE_REASON_IDLE",
  "FAILURE_REASON_INTERNAL",
  "FAILURE_REASON_MODEL_REFUSED",
  "FAILURE_REASON_MODEL_REJECTED",
  "FAILURE_REASON_MODEL_UNAVAILABLE",
  "FAILURE_REASON_NO_PROGRESS",
  "FAILURE_REASON_OUTPUT_MISSING",
  "FAILURE_REASON_QUEUE_TIMEOUT",
  "FAILURE_REASON_RECORD_DIVERGED",
  "FAILURE_REASON_SAFETY_CHECK_DECLINED",
  "FAILURE_REASON_SECRET_UNAVAILABLE",
  "FAILURE_REASON_SETUP_FAILED",
  "FAILURE_REASON_STALE_SCREEN",
  "FAILURE_REASON_STEP_LIMIT",
  "FAILURE_REASON_STUCK",
  "FAILURE_REASON_TENANT_BUDGET",
  "FAILURE_REASON_TOKEN_LIMIT",
  "FAILURE_REASON_VERIFICATION_FAILED",
  "FAILURE_REASON_WAIT_TIMEOUT",
];

/** As the address writes it: "step_limit". @param {v1.FailureReason | undefined} reason */
export const reasonName = (reason) => String(reason).replace("FAILURE_REASON_", "").toLowerCase();

export const REASONS = new Map(FAILURE_REASONS.map((reason) => [reasonName(reason), reason]));

/**
 * @template Value
 * @param {Map<string, Value>} choices @param {string} name @param {URLSearchParams} query
 */
function chosen(choices, name, query) {
  const text = query.get(name);
  if (text && !choices.has(text)) throw new Error(`There is no ${name} “${text}”.`);
  return choices.get(text ?? "");
}

/** @param {string | null} text */
function timeOf(text) {
  if (!text) return undefined;
  if (Number.isNaN(Date.parse(text))) throw new Error(`“${text}” is not a time.`);
  return new Date(text).toISOString();
}

/**
 * Throws at a value that makes no sense, since dropping it would widen what a change covers.
 * @param {URLSearchParams} query @returns {v1.SessionFilter}
 */
export function filterOf(query) {
  const reason = chosen(REASONS, "reason", query);
  return {
    ...chosen(STATES, "state", query),
    failureReasons: reason && [reason],
    createdSince: timeOf(query.get("since")),
    createdBefore: timeOf(query.get("before")),
    labels: parseLabels(query.get("label") ?? ""),
    model: query.get("model") ?? undefined,
    creator: query.get("creator") ?? undefined,
    words: query.get("words") ?? undefined,
    failedGoal: query.get("goal") ?? undefined,
  };
}

/** @param {v1.SessionFilter} filter @param {AbortSignal} signal */
export async function sessionsCovered(filter, signal) {
  /** @type {v1.Session[]} */
  const sessions = [];
  let pageToken = "";
  do {
    const page = await call("Recorder/ListSessions", { filter, pageSize: 1000, pageToken }, signal);
    sessions.push(...(page.sessions ?? []));
    pageToken = page.nextPageToken ?? "";
    if (sessions.length > MOST_COVERED) {
      const most = numeral(MOST_COVERED);
      throw new Error(`More than ${most} sessions match. Narrow the filter, or use the CLI.`);
    }
  } while (pageToken);
  return sessions;
}

/**
 * Narrows a filter so that it leaves out whatever is created after these.
 * @param {v1.SessionFilter} filter @param {v1.Session[]} sessions
 * @returns {v1.SessionFilter}
 */
export function upTo(filter, sessions) {
  const newest = Math.max(...sessions.map(({ createTime = "" }) => Date.parse(createTime)));
  return { ...filter, createdBefore: new Date(newest + 1).toISOString() };
}
