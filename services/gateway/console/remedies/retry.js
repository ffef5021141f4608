// Runs sessions that failed or were cancelled again.

import { may } from "../api/caller.js";
import { change } from "../api/client.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { openDialog, taskButton } from "../ui/dialogs.js";
import { button, submitButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { isInDoubt } from "../ui/status.js";
import { confirmForAll, sessionLink } from "./bulk.js";
import { editFields } from "./edit_fields.js";

/** @param {v1.Session} session */
const isAutonomous = ({ spec }) => spec?.mode === "MODE_AUTONOMOUS";

/** @param {string} text */
const warning = (text) => h("p", "notice warn", icon("alert"), text);

/** @param {v1.Session} session */
function openRetryDialog(session) {
  const edit = editFields([session.spec ?? {}]);
  const retry = change("Planner/RetrySession");
  const submit = async () => {
    const { name } = await retry({ name: session.name, edit: edit.read() });
    if (dialog.isConnected) location.hash = `#/${name}`;
  };
  const reached = session.goalsReached;
  const dialog = openDialog(
    { title: "Retry this session", confirm: submitButton("Retry"), submit },
    h("p", "muted", "A new session starts on a fresh desktop, and is linked to this one."),
    isInDoubt(session) && warning("It is in doubt, so it must be resolved first."),
    reached ? warning(`It had reached ${counted(reached, "goal")}, which would run again.`) : "",
    edit.view,
  );
}

/** @param {v1.Session} session */
export function retryButton(session) {
  const fellShort = session.endTime && session.state !== "SESSION_STATE_SUCCEEDED";
  if (!may("ROLE_RUN") || !fellShort || session.retriedBy || !isAutonomous(session)) {
    return undefined;
  }
  return button([icon("again"), "Retry"], () => openRetryDialog(session));
}

/** @param {v1.RetryOutcome} outcome @returns {import("./bulk.js").Fate} */
function fateOf({ session: name = "", retry, message }) {
  return retry
    ? {
        name,
        status: { tone: "info", icon: "again", label: "Retried" },
        detail: sessionLink(retry, "", retry),
      }
    : { name, status: { tone: "bad", icon: "failed", label: "Refused" }, detail: message };
}

/** @param {v1.Session[]} sessions @returns {import("./bulk.js").Remedy} */
function retrying(sessions) {
  const edit = editFields(sessions.filter(isAutonomous).map(({ spec = {} }) => spec));
  const retry = change("Planner/RetrySessions");
  const inDoubt = sessions.filter(isInDoubt).length;
  const doubt = warning(`${counted(inDoubt, "session")} in doubt will be refused.`);
  return {
    fields: [inDoubt > 0 && doubt, edit.view],
    async applyToPage(filter, pageToken) {
      const page = await retry({ filter, pageToken, edit: edit.read() });
      return { fates: page.outcomes?.map(fateOf) ?? [], nextPageToken: page.nextPageToken };
    },
  };
}

/** @param {() => v1.SessionFilter} filter @param {AbortSignal} signal */
export function retryAllButton(filter, signal) {
  const none = "None of these sessions has failed and is still without a retry.";
  const how = { verb: "Retry", none, remedy: retrying };
  const confirm = () =>
    confirmForAll({ states: ["SESSION_STATE_FAILED"], ...filter(), unretried: true }, signal, how);
  return may("ROLE_RUN") && taskButton("again", "Retry these", confirm);
}
