// Puts a session's parts together, and knows which entry is shown, or that the view is live.

import { fill, h, oncePerFrame } from "../lib/dom.js";
import { clamp } from "../lib/format.js";
import { replaceQuery } from "../lib/route.js";
import { button, iconButton } from "../ui/forms.js";
import { entryList } from "./entry_list.js";
import { filmstrip, isTrouble } from "./filmstrip.js";
import { sessionHeader } from "./header.js";
import { livePane } from "./live_pane.js";
import { replayPane } from "./replay_pane.js";
import { bindShortcuts, showShortcuts } from "./shortcuts.js";

// Browsers limit how often the address may change, and a held key is faster than that.
const ADDRESS_DELAY_MILLIS = 120;

/**
 * @param {import("./timeline.js").Timeline} timeline
 * @param {number | undefined} selected The entry to show first. Undefined: live, or else the end.
 * @param {AbortSignal} signal
 */
export function viewer(timeline, selected, signal) {
  const { entries, session } = timeline;
  const redraw = oncePerFrame(() => signal.aborted || draw());
  let addressTimer = 0;
  signal.addEventListener("abort", () => clearTimeout(addressTimer));

  /** @param {number | undefined} index */
  function select(index) {
    selected = index;
    redraw();
    const step = index === undefined ? undefined : entries[index]?.id;
    clearTimeout(addressTimer);
    const record = () => replaceQuery(new URLSearchParams(step ? { step } : {}));
    addressTimer = setTimeout(record, ADDRESS_DELAY_MILLIS);
  }
  const goLive = () => select(undefined);
  const position = () => selected ?? entries.length - (session.endTime ? 1 : 0);
  /** @param {number} by */
  const step = (by) => select(clamp(position() + by, 0, entries.length - 1));
  /** @param {1 | -1} direction */
  function seekTrouble(direction) {
    const from = position();
    const search = direction > 0 ? "findIndex" : "findLastIndex";
    const found = entries[search](
      (entry, index) => (index - from) * direction > 0 && isTrouble(entry),
    );
    if (found >= 0) select(found);
  }

  const header = sessionHeader(session, goLive);
  const strip = filmstrip(timeline, select, signal);
  const list = entryList(entries, select, signal);
  const replay = replayPane(redraw);
  bindShortcuts({ step, seekTrouble, goLive, showSide: replay.showSide }, signal);
  const counter = h("span", "muted");
  const liveButton = button([h("span", "pulse"), "Live"], goLive);
  const transport = h(
    "div",
    "toolbar",
    iconButton("left", "The entry before", () => step(-1)),
    iconButton("right", "The entry after", () => step(1)),
    counter,
    liveButton,
    iconButton("keyboard", "Keys", showShortcuts),
  );
  const paneHolder = h("div", "pane-holder");
  /** @type {{pane: ReturnType<typeof livePane>, stream: AbortController} | undefined} */
  let live;

  /** @param {number | undefined} index */
  function drawPane(index) {
    const entry = index === undefined ? undefined : entries[index];
    if (entry) {
      live?.stream.abort();
      live = undefined;
    } else if (!live) {
      const stream = new AbortController();
      live = { pane: livePane(timeline, AbortSignal.any([signal, stream.signal])), stream };
    }
    const { view } = live?.pane ?? replay;
    if (paneHolder.firstChild !== view) fill(paneHolder, view);
    if (entry) replay.update(entry, session);
    live?.pane.update();
  }

  function draw() {
    const index = selected ?? (session.endTime ? entries.length - 1 : undefined);
    header.update(index === undefined);
    drawPane(index);
    strip.view.hidden = !timeline.screen;
    strip.update(index, session.lastSequence);
    list.update(index);
    counter.textContent = `${index === undefined ? entries.length : index + 1} of ${entries.length}`;
    liveButton.hidden = Boolean(session.endTime);
    liveButton.ariaPressed = String(index === undefined);
  }

  const body = h("div", "session-body", h("div", "sidebar", transport, list.view), paneHolder);
  return { parts: [header.view, strip.view, body], redraw };
}
