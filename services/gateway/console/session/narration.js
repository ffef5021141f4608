// Words for the events that are not about actions.

import { enumWords, indented, millisOf, span } from "../lib/format.js";
import { statusOf, successStatus } from "../ui/status.js";
import { kindOf } from "../ui/wait_kinds.js";

/** @import { Line } from "./timeline.js" */

/** @param {v1.Goal} goal @param {number} index @param {v1.Goal[]} all */
function goalText({ task, doneWhen }, index, all) {
  return `${all.length > 1 ? `${index + 1}. ` : ""}${task}${doneWhen ? `\nDone when: ${doneWhen}` : ""}`;
}

/** @param {v1.Event} event @param {v1.Session} session @returns {Line | undefined} */
function aboutTheSession(event, session) {
  const { sessionCreated, desktopLeased, desktopLost, cancelRequested, sessionEnded } = event;
  if (sessionCreated) {
    const text = sessionCreated.spec?.goals?.map(goalText).join("\n\n");
    return { icon: "flag", title: "Created", text };
  }
  if (desktopLeased?.executor) {
    const { screenSize, viewport, executor } = desktopLeased;
    const screen = screenSize?.width && `${screenSize.width} × ${screenSize.height}`;
    const pages = viewport?.width && `pages of ${viewport.width} × ${viewport.height}`;
    const text = [screen, pages, `on ${executor}`].filter(Boolean).join(", ");
    return { icon: "screen", title: "Desktop", text };
  }
  if (desktopLost) {
    /** @type {Line["status"]} */
    const status = { tone: "warn", icon: "alert", label: "Lost" };
    return { icon: "screen", title: "Desktop", text: desktopLost.message, status };
  }
  if (cancelRequested) return { icon: "cross", title: "Cancel", text: cancelRequested.reason };
  if (!sessionEnded) return undefined;
  const text = sessionEnded.result?.message;
  return { icon: "flag", title: "Ended", text, status: statusOf(session), heading: true };
}

/** @param {v1.Event} event @returns {Line | undefined} */
function aboutTheModel({ modelCallFailed, modelChanged, conversationStarted, goalJudged }) {
  if (modelChanged) {
    const { model, cause } = modelChanged;
    return { icon: "model", title: `${model} takes over`, text: cause };
  }
  if (conversationStarted?.handover?.kind === "HANDOVER_KIND_RECAP") {
    const { text } = conversationStarted.handover;
    return { icon: "model", title: "New conversation, from the last steps", text };
  }
  if (modelCallFailed) {
    const { message, retryDelay, fault } = modelCallFailed;
    const interrupted = fault === "MODEL_FAULT_TRANSIENT" && !retryDelay;
    const text = retryDelay ? `${message}\nNext try after ${span(millisOf(retryDelay))}.` : message;
    /** @type {Line["status"]} */
    const status = interrupted
      ? { tone: "plain", icon: "skipped", label: "Interrupted" }
      : { tone: "warn", icon: "alert", label: "Failed" };
    const title = modelCallFailed.call?.summarizes ? "Call for a summary" : "Model call";
    return { icon: "model", title, text, status };
  }
  if (!goalJudged) return undefined;
  const { goal, reached, verification, finding } = goalJudged;
  return {
    icon: "shield",
    title: goal ? `Goal ${goal}` : "Condition",
    text: finding,
    status: reached
      ? successStatus(verification)
      : { tone: "bad", icon: "failed", label: "Not reached" },
  };
}

/** @param {v1.Event} event @param {v1.OpenWait | undefined} wait @returns {Line | undefined} */
function aboutPeople({ actor, waitStarted, waitEnded, messageReceived, controlsChanged }, wait) {
  if (waitStarted?.wait) {
    const { icon, title } = kindOf(waitStarted.wait);
    const { prompt, actions, frame, toolCall } = waitStarted.wait;
    const code = toolCall && indented(toolCall.input ?? "");
    return { icon, title, text: prompt, code, actions, ...(frame && { before: frame }) };
  }
  if (waitEnded) {
    const { response } = waitEnded;
    if (!response) return { icon: "clock", title: "No response", text: "The wait timed out." };
    const kind = kindOf(wait ?? {});
    const choice = (response.decision === "DECISION_NO" ? kind.no : kind.yes) ?? kind.yes;
    const words = response.goals?.map(goalText).join("\n\n") || response.text;
    return { icon: "person", title: choice, text: words ? `by ${actor}: ${words}` : `by ${actor}` };
  }
  if (messageReceived) return { icon: "message", title: "Message", text: messageReceived.text };
  if (!controlsChanged) return undefined;
  const { controller, note } = controlsChanged;
  const title = controller ? "Taken over" : "Handed back";
  return { icon: "person", title, text: controller ? `by ${controller}` : note, heading: true };
}

/** @param {v1.Event} event @param {v1.Session} session @returns {Line | undefined} */
function aboutCalls({ step, turnRequested, turnAnswered }, { spec }) {
  const { act, predict } = turnRequested ?? {};
  if (act) {
    const text = [act.note, act.done && `Done. ${act.done.summary ?? ""}`].filter(Boolean);
    const title = spec?.mode === "MODE_PREDICT" ? "Look" : `Step ${step}`;
    return { icon: "terminal", title, text: text.join("\n\n"), heading: true };
  }
  if (predict) {
    const title = predict.verifyOnly ? "Verify" : "Predict";
    return { icon: "screen", title, text: predict.instruction || "A new screenshot" };
  }
  if (turnAnswered?.rejection === undefined) return undefined;
  /** @type {Line["status"]} */
  const status = { tone: "bad", icon: "cross", label: "Rejected" };
  return { icon: "terminal", title: "Call", text: turnAnswered.rejection, status };
}

/**
 * @param {v1.Event} event
 * @param {v1.Session} session As it stands after the event.
 * @param {v1.OpenWait | undefined} wait The wait that was open before it.
 * @returns {Line | undefined} Nothing for an event that would tell a reader nothing.
 */
export function narrate(event, session, wait) {
  return (
    aboutTheSession(event, session) ??
    aboutTheModel(event) ??
    aboutPeople(event, wait) ??
    aboutCalls(event, session)
  );
}

/** @param {v1.Event} event @param {boolean} verifies @returns {Line} */
export function narrateReply({ step, modelReplied: reply = {} }, verifies) {
  const usual = ["STOP_REASON_TOOL_USE", "STOP_REASON_END_TURN"].includes(reply.stopReason ?? "");
  const label = enumWords(reply.stopReason, "STOP_REASON") || "Stopped";
  const title = verifies ? "Verifier" : `Step ${step}`;
  return {
    icon: "model",
    title: reply.call?.summarizes ? "Summary" : title,
    detail: reply.text || reply.reasoning,
    status: usual ? undefined : { tone: "warn", icon: "alert", label, meaning: reply.stopDetail },
    heading: true,
  };
}

/** For a call that asks nothing of the desktop. @param {v1.Call} call @returns {Line | undefined} */
export function narrateCall({ error, result, giveUp }) {
  if (result !== undefined) return { icon: "flag", title: "Result", code: indented(result) };
  if (giveUp !== undefined) return { icon: "cross", title: "Gives up", text: giveUp };
  /** @type {Line["status"]} */
  const status = { tone: "bad", icon: "cross", label: "Invalid" };
  return error ? { icon: "question", title: "Call", text: error, status } : undefined;
}
