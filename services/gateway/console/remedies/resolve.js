// Says whether a session that ended in doubt posted its work.

import { may } from "../api/caller.js";
import { change } from "../api/client.js";
import { h } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { refreshNow } from "../lib/tasks.js";
import { openDialog, taskButton } from "../ui/dialogs.js";
import { button, field, submitButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { resolutionStatus } from "../ui/status.js";
import { confirmForAll } from "./bulk.js";

/** Neither answer is the default, since a wrong one posts twice or never. */
function findingFields() {
  const radio = () => h("input", { type: "radio", name: "finding", required: true });
  const [posted, notPosted] = [radio(), radio()];
  const note = h("textarea", { rows: 2, maxlength: 1024 });
  const choices = h(
    "fieldset",
    "",
    h("legend", "", "What did you find?"),
    h(
      "div",
      "row",
      h("label", "checkbox", posted, "Posted: it took effect"),
      h("label", "checkbox", notPosted, "Not posted: it may run again"),
    ),
  );
  return {
    view: [choices, field("Note", note, "How you found out. The ledger keeps it for good.")],
    /** @returns {{commit: v1.Commit, note: string}} */
    read: () => ({
      commit: posted.checked ? "COMMIT_COMMITTED" : "COMMIT_NOT_COMMITTED",
      note: note.value,
    }),
  };
}

/** @param {v1.Session} session */
function openResolveDialog(session) {
  const finding = findingFields();
  const resolve = change("Recorder/ResolveSession");
  const submit = () => resolve({ name: session.name, ...finding.read() }).then(refreshNow);
  const key = session.spec?.businessKey;
  openDialog(
    { title: "Resolve this session", confirm: submitButton("Resolve"), submit },
    h("p", "task", titleOf(session)),
    key && h("p", "muted prose", "Business key ", h("code", "", key)),
    finding.view,
  );
}

/** Until it has a retry, a resolution can be corrected. @param {v1.Session} session */
export function resolveButton(session) {
  const { result, resolution, retriedBy } = session;
  if (!may("ROLE_APPROVE") || result?.commit !== "COMMIT_IN_DOUBT" || retriedBy) return undefined;
  const label = resolution ? "Resolve again" : "Resolve";
  return button([icon("check"), label], () => openResolveDialog(session));
}

/** @returns {import("./bulk.js").Remedy} */
function resolving() {
  const finding = findingFields();
  const resolve = change("Recorder/ResolveSessions");
  return {
    fields: finding.view,
    async applyToPage(filter, pageToken) {
      const found = finding.read();
      const { sessions = [], nextPageToken } = await resolve({ filter, pageToken, ...found });
      const status = resolutionStatus(found);
      return { fates: sessions.map((name) => ({ name, status })), nextPageToken };
    },
  };
}

/** @param {() => v1.SessionFilter} filter @param {AbortSignal} signal */
export function resolveAllButton(filter, signal) {
  const how = { verb: "Resolve", none: "None of these sessions is in doubt.", remedy: resolving };
  const confirm = () => confirmForAll({ ...filter(), inDoubt: true }, signal, how);
  return may("ROLE_APPROVE") && taskButton("check", "Resolve these", confirm);
}
