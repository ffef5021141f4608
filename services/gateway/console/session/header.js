// The top of a session's page: what it is, how it stands, and what can be done to it.

import { may } from "../api/caller.js";
import { blobUrl, change } from "../api/client.js";
import { h, slot } from "../lib/dom.js";
import { counted, dollars, indented, routineName, titleOf } from "../lib/format.js";
import { resolveButton } from "../remedies/resolve.js";
import { retryButton } from "../remedies/retry.js";
import { openDialog } from "../ui/dialogs.js";
import { button, field, submitButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { labelChips } from "../ui/session_list.js";
import { badge, runTime, statusOf } from "../ui/status.js";
import { kindOf } from "../ui/wait_kinds.js";
import { evidenceButton } from "./evidence.js";
import { standingNotes, standingOf } from "./standing.js";

/** @param {v1.Session} session */
function openMessageDialog({ name }) {
  const text = h("textarea", { rows: 4, required: true });
  const send = change("Planner/SendMessage");
  const submit = () => send({ name, text: text.value });
  openDialog(
    { title: "Send a message", confirm: submitButton("Send"), submit },
    field("Message", text, "The model reads it before its next step. It does not answer a wait."),
  );
}

/** @param {v1.Session} session */
function openCancelDialog({ name }) {
  const reason = h("input");
  const cancel = change("Planner/CancelSession");
  const submit = () => cancel({ name, reason: reason.value });
  openDialog(
    {
      title: "Cancel this session?",
      confirm: submitButton("Cancel the session", "danger"),
      submit,
    },
    h("p", "muted", "It stops at once and its desktop is wiped. What it has done is not undone."),
    field("Reason (optional)", reason),
  );
}

/** @param {v1.Session} session */
function commands(session) {
  if (session.endTime)
    return [resolveButton(session), retryButton(session), evidenceButton(session)];
  if (!may("ROLE_RUN")) return [];
  return [
    session.spec?.mode !== "MODE_DIRECT" &&
      button([icon("message"), "Message"], () => openMessageDialog(session)),
    button([icon("cross"), "Cancel"], () => openCancelDialog(session)),
  ];
}

/** @param {v1.Session} session */
function figures(session) {
  const { spec, creator, steps, usage, goalsReached = 0 } = session;
  const goals = Math.max(spec?.goals?.length ?? 0, goalsReached);
  const direct = spec?.mode === "MODE_DIRECT";
  const onlyReplays = spec?.routine && !steps && !session.routineDoubt;
  const all = [
    h("code", "", session.name),
    `by ${creator}`,
    spec?.routine && `routine ${routineName(spec.routine)}`,
    session.routineDoubt && "handed over",
    direct ? "direct" : !onlyReplays && spec?.model?.id,
    spec?.mode === "MODE_PREDICT" && "predict",
    goals > 1 && `${goalsReached} of ${goals} goals`,
    onlyReplays ? "no model step" : counted(steps, spec?.routine ? "model step" : "step"),
    session.startTime && runTime(session),
    !direct && dollars(usage?.costMicros),
  ];
  return all.map((figure) => figure && h("span", "", figure));
}

/** @param {v1.Session} session */
function ending(session) {
  const { message, value, outputs = [] } = session.result ?? {};
  const status = statusOf(session);
  const files = outputs.map(({ path, content }) =>
    h("a", { href: blobUrl(content), download: path?.split("/").at(-1) }, icon("file"), path),
  );
  return h(
    "section",
    { class: `notice result ${status.tone}`, "aria-label": "Result", tabindex: 0 },
    icon(status.icon),
    h(
      "div",
      "",
      h("p", "prose", h("b", "", status.meaning), " ", message),
      value && h("pre", "", indented(value)),
      files.length > 0 && h("div", "row", files),
    ),
  );
}

/** @param {v1.OpenWait} wait @param {() => void} goLive */
function reminder(wait, goLive) {
  const kind = kindOf(wait);
  return h(
    "div",
    `notice ${kind.tone}`,
    icon(kind.icon),
    h("b", "", kind.title),
    button("Show", goLive),
  );
}

/** @param {v1.Session} session @param {() => void} goLive */
export function sessionHeader(session, goLive) {
  const state = h("div", { role: "status" });
  const [buttons, numbers, banner] = [h("div", "row"), h("div", "figures-line"), h("div")];
  const [showState, showButtons] = [slot(state), slot(buttons)];
  const [showNumbers, showBanner] = [slot(numbers), slot(banner)];
  const notes = h("ul", { class: "standing", "aria-label": "Standing" });
  const showNotes = slot(notes);
  const title = h("h1", { title: titleOf(session) }, titleOf(session));
  const facts = h("div", "row tight muted", numbers, labelChips(session));
  return {
    view: h(
      "header",
      "session-header",
      h("div", "row", title, state, buttons),
      facts,
      banner,
      notes,
    ),
    /** @param {boolean} live */
    update(live) {
      const status = statusOf(session);
      const wait = live ? undefined : session.waits?.[0];
      showState(status, () => badge(status));
      showNotes(standingOf(session), () => standingNotes(session));
      showButtons([session.endTime, session.resolution, session.retriedBy], () =>
        commands(session),
      );
      showNumbers(session.lastSequence, () => figures(session));
      showBanner([session.endTime, session.resolution, wait?.id], () =>
        session.endTime ? ending(session) : wait && reminder(wait, goLive),
      );
    },
  };
}
