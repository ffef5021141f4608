// How a session stands. Only a verified success is green.

import { h } from "../lib/dom.js";
import { enumWords, span } from "../lib/format.js";
import { clock } from "./clock.js";
import { icon } from "./icons.js";

/** @import { IconName } from "./icons.js" */
/** @typedef {"good" | "warn" | "bad" | "info" | "person" | "plain"} Tone */
/** @typedef {{tone: Tone, icon: IconName, label: string, meaning?: string}} Status */

/** @param {Status} status */
export function badge(status) {
  const attributes = { class: `badge ${status.tone}`, title: status.meaning };
  return h("span", attributes, icon(status.icon), status.label);
}

/** @param {v1.Verification | undefined} verification @returns {Status} */
export function successStatus(verification) {
  if (verification === "VERIFICATION_CHECKED") {
    const meaning = "Exact checks passed, or a person confirmed it.";
    return { tone: "good", icon: "shield", label: "Checked", meaning };
  }
  if (verification === "VERIFICATION_MODEL_VERIFIED") {
    const meaning = "A second look by the model agreed. No exact check stands behind it.";
    return { tone: "good", icon: "done", label: "Model-verified", meaning };
  }
  const meaning = "It was called done, and nothing has checked that.";
  return { tone: "warn", icon: "question", label: "Unverified", meaning };
}

/** @param {v1.Session} session */
export function isInDoubt({ result, resolution }) {
  return result?.commit === "COMMIT_IN_DOUBT" && !resolution;
}

/** @param {v1.Resolution} resolution @returns {Status} */
export function resolutionStatus({ commit }) {
  return commit === "COMMIT_COMMITTED"
    ? { tone: "person", icon: "check", label: "Posted" }
    : { tone: "plain", icon: "skipped", label: "Not posted" };
}

/** @param {v1.Session} session @returns {Status} */
function endStatus({ state, result = {}, resolution }) {
  const ending = enumWords(state, "SESSION_STATE");
  if (resolution) {
    const status = resolutionStatus(resolution);
    const meaning = "It ended in doubt, which a person has resolved.";
    return { ...status, label: `${ending}, ${status.label.toLowerCase()}`, meaning };
  }
  if (isInDoubt({ result })) {
    const meaning = `${ending} after input for a goal that commits. Look whether that took effect before you run it again.`;
    return { tone: "warn", icon: "alert", label: "In doubt", meaning };
  }
  if (state === "SESSION_STATE_SUCCEEDED") {
    const status = successStatus(result.verification);
    if (status.tone !== "good") return status;
    return { ...status, label: `Succeeded, ${status.label.toLowerCase()}` };
  }
  const reason = enumWords(result.failureReason, "FAILURE_REASON").toLowerCase();
  const label = reason ? `${ending}: ${reason}` : ending;
  let meaning = result.inputSent
    ? "Input was sent before it ended."
    : "No input was sent, so it is safe to run again.";
  if (result.commit === "COMMIT_COMMITTED") meaning = "A goal that commits has taken effect.";
  return state === "SESSION_STATE_FAILED"
    ? { tone: "bad", icon: "failed", label, meaning }
    : { tone: "plain", icon: "skipped", label, meaning };
}

/** @param {v1.Session} session @returns {Status} */
export function statusOf(session) {
  if (session.controller) return { tone: "person", icon: "person", label: "Taken over" };
  switch (session.state) {
    case "SESSION_STATE_QUEUED":
      return { tone: "plain", icon: "clock", label: "Queued" };
    case "SESSION_STATE_RUNNING":
      return { tone: "info", icon: "play", label: "Running" };
    case "SESSION_STATE_WAITING":
      return { tone: "person", icon: "brake", label: "Waiting" };
    default:
      return endStatus(session);
  }
}

/** How long it has had a desktop. @param {v1.Session} session */
export function runTime({ startTime, endTime }) {
  if (!startTime) return "–";
  return endTime ? span(Date.parse(endTime) - Date.parse(startTime)) : clock("up", startTime);
}
