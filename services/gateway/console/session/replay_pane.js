// One entry: the screen before and after it, and its details.

import { blobUrl } from "../api/client.js";
import { h, slot } from "../lib/dom.js";
import { describe } from "../ui/actions.js";
import { button } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { Screen } from "../ui/screen.js";
import { badge } from "../ui/status.js";
import { details } from "./details.js";

/** @import { Entry } from "./timeline.js" */
/** @typedef {"Both" | "Before" | "After"} Side */

/** @type {Side[]} */
const SIDES = ["Both", "Before", "After"];

/** @param {v1.Frame | undefined} frame */
const nameOf = (frame) => (frame?.ofPage ? "Page" : "Screen");

/** @param {string} label */
function figure(label) {
  const screen = new Screen(label);
  const name = h("span");
  const full = h("a", { target: "_blank" }, "Full size");
  const view = h("figure", "", h("figcaption", "", name, full), screen.view);
  return {
    view,
    /** @param {string} caption @param {Parameters<Screen["showFrame"]> | undefined} picture */
    show(caption, picture) {
      view.hidden = !picture;
      if (!picture) return;
      name.textContent = caption;
      full.href = blobUrl(picture[0].image);
      screen.showFrame(...picture);
      view.style.setProperty("--ratio", screen.view.style.getPropertyValue("--ratio"));
    },
  };
}

/** @param {() => void} redraw */
export function replayPane(redraw) {
  /** @type {Side} */
  let side = "Both";
  /** @param {Side} chosen */
  const showSide = (chosen) => {
    side = chosen;
    redraw();
  };
  const switches = SIDES.map((name) => button(name, () => showSide(name)));
  const sides = h("div", { class: "segments", role: "group", "aria-label": "Screens" }, switches);
  const permalink = h(
    "a",
    { class: "button quiet square", title: "Link to this step" },
    icon("link"),
  );
  permalink.ariaLabel = permalink.title;
  permalink.addEventListener("click", (event) => {
    // The address shows this link already. A page that came over plain HTTP has no clipboard.
    event.preventDefault();
    navigator.clipboard?.writeText(permalink.href).then(
      () => permalink.classList.add("copied"),
      () => {},
    );
  });
  const [heading, detail] = [h("h2"), h("div", "details")];
  const [showHeading, showDetails] = [slot(heading), slot(detail)];
  const [before, after] = [figure("The screen before"), figure("The screen after")];
  const figures = h("div", "figures", before.view, after.view);

  const gone = h("p", "figures muted", "The image has expired. The record keeps its digest.");

  /** @param {Entry} entry @param {v1.Session} session */
  function showPictures({ action, actions, pointer, captions, ...entry }, { imagesExpired }) {
    const offScreen = action && describe(action).offScreen;
    const gesture = action?.browser ?? action;
    const onlyLooks = gesture?.screenshot || action?.observe;
    const first = offScreen || (onlyLooks && entry.after) ? undefined : entry.before;
    gone.hidden = !imagesExpired || !(first || entry.after);
    if (imagesExpired) {
      figures.hidden = sides.hidden = true;
      return;
    }
    const pair = first && entry.after;
    const showsFirst = first && !(pair && side === "After");
    const showsSecond = !(pair && side === "Before") && entry.after;
    before.show(
      captions?.[0] ?? (action ? "Before" : nameOf(first)),
      showsFirst ? [first, actions, pointer] : undefined,
    );
    after.show(
      captions?.[1] ?? (gesture?.zoom ? "Zoomed" : first ? "After" : nameOf(entry.after)),
      showsSecond ? [showsSecond] : undefined,
    );
    figures.hidden = !first && !entry.after;
    sides.hidden = !pair;
  }

  return {
    view: h(
      "section",
      { class: "pane", "aria-label": "Step" },
      h("header", "toolbar", heading, sides, permalink),
      figures,
      gone,
      detail,
    ),
    showSide,
    /** @param {Entry} entry @param {v1.Session} session */
    update(entry, session) {
      const version = [entry.id, entry.status?.label];
      showHeading(version, () => [
        icon(entry.icon),
        h("span", "", entry.title),
        " ",
        entry.action && h("code", "", entry.detail),
        " ",
        entry.status && badge(entry.status),
      ]);
      showDetails(version, () => details(entry, session));
      showPictures(entry, session);
      for (const one of switches) one.ariaPressed = String(one.textContent === side);
      permalink.href = `#/${session.name}?step=${entry.id}`;
      permalink.classList.remove("copied");
    },
  };
}
