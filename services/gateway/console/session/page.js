// A session's page: reads its history, and then follows it.

import { ApiError, call } from "../api/client.js";
import { follow } from "../api/stream.js";
import { fill, h } from "../lib/dom.js";
import { counted, messageOf, titleOf } from "../lib/format.js";
import { poll, refreshNow, whileVisible } from "../lib/tasks.js";
import { problemLine } from "../ui/forms.js";
import { failureState, loadingState, notFoundState } from "../ui/states.js";
import { loadStanding, standingOf } from "./standing.js";
import { Timeline } from "./timeline.js";
import { viewer } from "./viewer.js";

/** @param {string} name @param {HTMLElement} view Shows the progress. @param {AbortSignal} signal */
async function readHistory(name, view, signal) {
  const timeline = new Timeline(name);
  let pageToken = "";
  fill(view, loadingState());
  for (;;) {
    const request = { session: name, pageSize: 1000, pageToken };
    const page = await call("Recorder/ListEvents", request, signal);
    for (const event of page.events ?? []) timeline.add(event);
    if (!page.nextPageToken) return timeline;
    pageToken = page.nextPageToken;
    fill(view, loadingState(`Loading… ${counted(timeline.session.lastSequence, "event")} so far`));
  }
}

/** @param {Timeline} timeline @param {() => void} redraw @param {HTMLElement} trouble @param {AbortSignal} signal */
function watch(timeline, redraw, trouble, signal) {
  const { session } = timeline;
  if (session.endTime) return;
  follow("Planner/WatchSession", signal, {
    request() {
      // A new stream tells the reply in progress from its start.
      timeline.draft = undefined;
      return { name: session.name, afterSequence: session.lastSequence };
    },
    receive({ event, liveText }) {
      const before = session.state;
      if (event) timeline.add(event);
      if (liveText) timeline.addLiveText(liveText);
      // For the counts in the navigation.
      if (session.state !== before) refreshNow();
      redraw();
    },
    report(text) {
      trouble.textContent = text;
    },
  });
}

/** @param {v1.Session} session @param {() => void} redraw @param {AbortSignal} signal */
function followStanding(session, redraw, signal) {
  const trouble = problemLine();
  poll(signal, {
    everyMillis: 5000,
    load: (stale) => loadStanding(session.name ?? "", stale),
    show(standing) {
      trouble.textContent = "";
      if (JSON.stringify(standing) === JSON.stringify(standingOf(session))) return;
      Object.assign(session, standing);
      redraw();
    },
    fail(error) {
      trouble.textContent = `Whether it is resolved, retried or held may be out of date. ${messageOf(error)}`;
    },
  });
  return trouble;
}

/** @param {string} name @param {URLSearchParams} query @param {AbortSignal} signal */
export function sessionPage(name, query, signal) {
  const view = h("div", "session");

  /** @param {Timeline} timeline */
  function show(timeline) {
    document.title = `${titleOf(timeline.session).slice(0, 80)} · Steadyhand`;
    const linked = timeline.entries.findIndex((entry) => entry.id === query.get("step"));
    const { parts, redraw } = viewer(timeline, linked < 0 ? undefined : linked, signal);
    const trouble = problemLine();
    fill(view, trouble, followStanding(timeline.session, redraw, signal), parts);
    redraw();
    whileVisible(signal, (visible) => watch(timeline, redraw, trouble, visible));
  }

  /** @param {unknown} error */
  function fail(error) {
    fill(
      view,
      error instanceof ApiError && error.status === "NOT_FOUND"
        ? notFoundState("No such session", `Your tenant has no ${name}.`)
        : failureState("The session could not be loaded", error, load),
    );
  }

  function load() {
    // Before the first picture is asked for. The replay must also work while no planner does.
    const standing = loadStanding(name, signal).catch(() => ({}));
    Promise.all([readHistory(name, view, signal), standing])
      .then(([timeline, known]) => {
        Object.assign(timeline.session, known);
        if (!signal.aborted) show(timeline);
      })
      .catch(fail);
  }
  load();
  return { title: "Session", view };
}
