// A session as it runs: its screen, the model's words as they come, its wait, and its controls.

import { caller, may } from "../api/caller.js";
import { follow } from "../api/stream.js";
import { h, slot } from "../lib/dom.js";
import { whileVisible } from "../lib/tasks.js";
import { problemLine } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { drawPointer } from "../ui/marks.js";
import { Screen } from "../ui/screen.js";
import { loadingState } from "../ui/states.js";
import { waitCard } from "../ui/wait_card.js";
import { modelWords } from "./details.js";
import { handBackForm, mayTakeControls, takeControlsForm, takeover } from "./takeover.js";

/** @param {v1.Session} session */
function whyNoScreen({ state, spec }) {
  if (spec?.mode === "MODE_PREDICT") return "Waiting for the caller’s first screenshot…";
  return state === "SESSION_STATE_QUEUED" ? "Waiting for a desktop…" : "Connecting to the screen…";
}

/** @param {v1.Session} session */
function somebodyElse({ name = "", controller }) {
  const heading = h("h3", "person", icon("person"), `${controller} has the controls`);
  return h("section", "stack", heading, may("ROLE_APPROVE") && handBackForm(name));
}

/** @param {import("./timeline.js").Timeline} timeline @param {AbortSignal} signal Closes its stream. */
export function livePane(timeline, signal) {
  const { session } = timeline;
  const name = session.name ?? "";
  const predicts = session.spec?.mode === "MODE_PREDICT";
  const screen = new Screen("The live screen");
  const trouble = problemLine();
  const [placeholder, offer, controlsView, waitView] = [h("div"), h("div"), h("div"), h("div")];
  const wordsView = h("div", "stack");
  const [showPlaceholder, showOffer] = [slot(placeholder), slot(offer)];
  const [showControls, showWait, showWords] = [slot(controlsView), slot(waitView), slot(wordsView)];
  /** @type {v1.Size | undefined} */
  let nativeSize;
  /** @type {ReturnType<typeof takeover> | undefined} */
  let controls;

  function showScreenOrWhyNot() {
    if (session.state === "SESSION_STATE_QUEUED" && !predicts) screen.view.hidden = true;
    placeholder.hidden = !screen.view.hidden;
    showPlaceholder(whyNoScreen(session), () => loadingState(whyNoScreen(session)));
  }

  /** @param {v1.LiveFrame} frame */
  function receive({ image, mediaType, pointer, nativeSize: size = {} }) {
    nativeSize = size;
    screen.show(
      `data:${mediaType};base64,${image}`,
      size,
      pointer ? [drawPointer(pointer, size)] : [],
    );
    if (!screen.view.hidden) return;
    screen.view.hidden = false;
    placeholder.hidden = true;
    controls?.keyboard.focus({ preventScroll: true });
  }

  /** Input on a picture that has stopped would land on a screen that nobody sees. @param {string} text */
  function report(text) {
    trouble.textContent = text;
    screen.view.inert = text !== "";
  }

  screen.view.hidden = true;
  if (!predicts) {
    whileVisible(signal, (visible) =>
      follow("Planner/WatchScreen", visible, { request: () => ({ name }), receive, report }),
    );
  }

  function renderControls() {
    controls?.surface.remove();
    controls = undefined;
    if (!session.controller) return undefined;
    if (session.controller !== caller.owner || !may("ROLE_APPROVE")) return somebodyElse(session);
    controls = takeover(name, () => nativeSize ?? {});
    screen.view.append(controls.surface);
    controls.keyboard.focus({ preventScroll: true });
    return controls.panel;
  }

  function renderWords() {
    const { draft, reply } = timeline;
    if (draft) return [h("p", "row muted", h("span", "spinner"), "Writing…"), ...modelWords(draft)];
    if (reply?.text || reply?.reasoning) return modelWords(reply);
    const direct = session.spec?.mode === "MODE_DIRECT";
    return h(
      "p",
      "muted",
      direct
        ? "The caller decides each action."
        : "The model’s words appear here as it writes them.",
    );
  }

  const title = h("h2", "", h("span", "pulse"), predicts ? "The caller’s last screenshot" : "Live");
  const stage = h("div", "stage", trouble, placeholder, screen.view);
  const aside = h("aside", "stack loose", controlsView, waitView, wordsView);
  return {
    view: h(
      "section",
      { class: "pane live", "aria-label": "Live view" },
      h("header", "toolbar", title, offer),
      stage,
      aside,
    ),
    update() {
      if (predicts && timeline.screen) {
        screen.showFrame(timeline.screen);
        screen.view.hidden = false;
      }
      showScreenOrWhyNot();
      const wait = session.waits?.[0];
      showOffer(
        mayTakeControls(timeline),
        () => mayTakeControls(timeline) && takeControlsForm(name),
      );
      showControls(session.controller || "", renderControls);
      showWait(wait?.id, () => wait && waitCard(session, wait));
      showWords([timeline.draft, timeline.reply?.raw?.sha256, session.steps], renderWords);
    },
  };
}
