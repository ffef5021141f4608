// One wait, with the means to respond to it.

import { caller, may } from "../api/caller.js";
import { blobUrl, change } from "../api/client.js";
import { fill, h } from "../lib/dom.js";
import { indented } from "../lib/format.js";
import { refreshNow } from "../lib/tasks.js";
import { describe } from "./actions.js";
import { clock } from "./clock.js";
import { field, form, submitButton } from "./forms.js";
import { icon } from "./icons.js";
import { Screen } from "./screen.js";
import { kindOf } from "./wait_kinds.js";

/** @param {v1.Action} action */
function proposedAction(action) {
  const { icon: picture, title, detail, content } = describe(action);
  const words = h("div", "", h("b", "", title), " ", h("code", "", detail));
  return h("li", "", icon(picture), words, content && h("pre", { tabindex: 0 }, content));
}

/** @param {v1.OpenWait} wait */
function pinnedScreen({ frame, actions }) {
  if (!frame) return undefined;
  const screen = new Screen("The screen when the wait began");
  screen.showFrame(frame, actions);
  const attributes = { href: blobUrl(frame.image), target: "_blank", title: "Open at full size" };
  return h("a", { ...attributes, class: "pinned" }, screen.view);
}

/** @param {v1.Session} session @param {v1.OpenWait} wait */
function responseForm(session, wait) {
  const kind = kindOf(wait);
  if (!may(kind.role)) {
    const role = kind.role === "ROLE_RUN" ? "run" : "approve";
    return h("p", "muted", `Responding needs a key with the role ${role}.`);
  }
  if (wait.excludeRequester && session.creator === caller.owner) {
    return h("p", "muted", "You started this session, so somebody else must respond.");
  }
  const text = h("textarea", { rows: 2 });
  const respond = change("Planner/Respond");
  /** @param {string} choice */
  const submit = async (choice) => {
    const yes = choice === "yes";
    if (yes && kind.needsText && !text.value.trim()) {
      text.focus();
      throw new Error(`Fill in “${kind.text}” first.`);
    }
    const words =
      yes && wait.kind === "WAIT_KIND_FOLLOW_UP"
        ? { goals: [{ task: text.value }] }
        : { text: text.value };
    const decision = yes ? "DECISION_YES" : "DECISION_NO";
    await respond({ name: session.name, waitId: wait.id, response: { decision, ...words } });
    fill(view, h("p", { class: "muted", role: "status" }, "Your response is sent."));
    refreshNow();
  };
  const no = kind.no && submitButton(kind.no, "", "no");
  const buttons = h("div", "row", submitButton(kind.yes, "primary", "yes"), no);
  // The second click of a double click could land on the next wait, which takes this one's place.
  buttons.addEventListener("click", (event) => {
    if (event.detail > 1) event.preventDefault();
  });
  const view = form("stack", submit, field(kind.text, text), buttons);
  return view;
}

/** @param {v1.Session} session @param {v1.OpenWait} wait */
export function waitCard(session, wait) {
  const kind = kindOf(wait);
  const expiry = h("span", "muted", clock("down", wait.expireTime), " left");
  const body = h(
    "div",
    "stack",
    h("header", "row", h("h3", kind.tone, icon(kind.icon), kind.title), expiry),
    h("p", "prose", wait.prompt),
    !!wait.actions?.length && h("ol", "proposed", wait.actions.map(proposedAction)),
    wait.toolCall && h("pre", { tabindex: 0 }, indented(wait.toolCall.input ?? "")),
  );
  return h(
    "section",
    { class: "wait", "aria-label": kind.title },
    body,
    pinnedScreen(wait),
    responseForm(session, wait),
  );
}
