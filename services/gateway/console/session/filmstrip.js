// The whole session at a glance: evenly spaced screens, with trouble marked, to scrub along.

import { blobUrl } from "../api/client.js";
import { h, onResize, slot } from "../lib/dom.js";
import { clamp } from "../lib/format.js";
import { picturesOtherArea } from "../ui/actions.js";

/** @import { Entry } from "./timeline.js" */

const PICTURE_WIDTH = 96;
const LOOK_AHEAD = 20;
const MOST_TICKS = 200;

/** @param {Entry} entry */
export function isTrouble({ status }) {
  return status?.tone === "bad" || status?.tone === "warn";
}

/** The first entries have no screen, and borrow the next. @param {Entry[]} entries @param {number} index */
function screenAt(entries, index) {
  for (const { action, before, after } of entries.slice(index, index + LOOK_AHEAD)) {
    const frame = picturesOtherArea(action) ? before : (after ?? before);
    if (frame) return frame;
  }
  return undefined;
}

/** @param {Entry[]} entries @returns {[place: number, tone: string][]} */
function ticksOf(entries) {
  const ticks = new Map();
  for (const [index, entry] of entries.entries()) {
    const place = Math.round(((index + 0.5) / entries.length) * MOST_TICKS);
    if (isTrouble(entry)) ticks.set(place, entry.status?.tone);
    else if (entry.icon === "person" && !ticks.has(place)) ticks.set(place, "person");
  }
  return [...ticks];
}

/** @param {[place: number, tone: string]} tick */
function tickMark([place, tone]) {
  const mark = h("i", tone);
  mark.style.left = `${(place / MOST_TICKS) * 100}%`;
  return mark;
}

/**
 * @param {import("./timeline.js").Timeline} timeline
 * @param {(index: number) => void} choose @param {AbortSignal} signal
 */
export function filmstrip({ entries, session }, choose, signal) {
  const [pictures, ticks, playhead] = [
    h("div", "pictures"),
    h("div", "ticks"),
    h("div", "playhead"),
  ];
  const attributes = { role: "slider", "aria-label": "Filmstrip", "aria-valuemin": 1, tabindex: 0 };
  const view = h("div", { ...attributes, class: "filmstrip" }, pictures, ticks, playhead);
  const showTicks = slot(ticks);
  /** @param {number} fraction */
  const indexAt = (fraction) => clamp(Math.floor(fraction * entries.length), 0, entries.length - 1);

  function drawPictures() {
    pictures.classList.toggle("expired", Boolean(session.imagesExpired));
    if (session.imagesExpired) return pictures.replaceChildren();
    const length = Math.max(1, Math.round(view.clientWidth / PICTURE_WIDTH));
    while (pictures.children.length > length) pictures.lastChild?.remove();
    while (pictures.children.length < length) {
      pictures.append(
        h("div", "", h("img", { alt: "", draggable: "false", fetchpriority: "low" })),
      );
    }
    for (const [place, image] of pictures.querySelectorAll("img").entries()) {
      const frame = screenAt(entries, indexAt((place + 0.5) / length));
      image.hidden = !frame;
      const url = frame && blobUrl(frame.image);
      if (url && image.getAttribute("src") !== url) image.src = url;
    }
  }
  onResize(view, signal, drawPictures);

  /** @param {PointerEvent} event */
  const scrub = (event) => {
    if (event.type === "pointerdown") view.setPointerCapture(event.pointerId);
    if (!view.hasPointerCapture(event.pointerId)) return;
    const { left, width } = view.getBoundingClientRect();
    choose(indexAt((event.clientX - left) / width));
  };
  view.addEventListener("pointerdown", scrub);
  view.addEventListener("pointermove", scrub);

  return {
    view,
    /** @param {number | undefined} index Undefined while live. @param {unknown} version */
    update(index, version) {
      showTicks(version, () => ticksOf(entries).map(tickMark));
      drawPictures();
      playhead.style.left =
        index === undefined ? "100%" : `${((index + 0.5) / entries.length) * 100}%`;
      view.ariaValueMax = String(entries.length);
      view.ariaValueNow = String(index === undefined ? entries.length : index + 1);
      view.ariaValueText = index === undefined ? "Live" : `${index + 1}: ${entries[index]?.title}`;
    },
  };
}
