// How the fate of an action is shown.

/** @import { Status } from "../ui/status.js" */

/** @type {Record<v1.Outcome, Status>} */
const OUTCOMES = {
  OUTCOME_UNSPECIFIED: { tone: "info", icon: "clock", label: "Under way" },
  OUTCOME_DONE: { tone: "good", icon: "check", label: "Done" },
  OUTCOME_FAILED: {
    tone: "bad",
    icon: "failed",
    label: "Failed",
    meaning: "It began and did not finish.",
  },
  OUTCOME_REFUSED: { tone: "bad", icon: "cross", label: "Refused", meaning: "Nothing was sent." },
  OUTCOME_SKIPPED: {
    tone: "plain",
    icon: "skipped",
    label: "Skipped",
    meaning: "It was not tried, because its batch stopped earlier.",
  },
  OUTCOME_UNKNOWN: {
    tone: "warn",
    icon: "alert",
    label: "In doubt",
    meaning: "It may or may not have been sent. It is never sent again.",
  },
};

/** @param {v1.ActionResult | undefined} result @returns {Status} */
export function outcomeOf(result) {
  if (result?.outcome === "OUTCOME_DONE" && result.exitStatus) {
    return { tone: "warn", icon: "alert", label: `Exit ${result.exitStatus}` };
  }
  return OUTCOMES[result?.outcome ?? "OUTCOME_UNSPECIFIED"] ?? OUTCOMES.OUTCOME_UNKNOWN;
}
