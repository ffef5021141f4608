// What has become of a session apart from its events: resolved, retried, held or expired.

import { call } from "../api/client.js";
import { h, link } from "../lib/dom.js";
import { clock } from "../ui/clock.js";
import { icon } from "../ui/icons.js";
import { resolutionStatus } from "../ui/status.js";

/** @param {v1.Session} session */
export function standingOf({ resolution, retryOf, retriedBy, legalHold, imagesExpired }) {
  return { resolution, retryOf, retriedBy, legalHold, imagesExpired };
}

/** A hold on the whole tenant counts as the session's. @param {string} name @param {AbortSignal} signal */
export async function loadStanding(name, signal) {
  const [session, retention] = await Promise.all([
    call("Planner/GetSession", { name }, signal),
    call("Recorder/GetRetention", {}, signal),
  ]);
  return { ...standingOf(session), legalHold: session.legalHold || retention.legalHold };
}

/** @param {v1.Resolution} resolution */
function resolutionWords(resolution) {
  const { resolver, time, note } = resolution;
  const finding = resolutionStatus(resolution).label.toLowerCase();
  return [
    h("b", "", `${resolver} found it ${finding}`),
    ", ",
    clock("ago", time),
    note && `: ${note}`,
  ];
}

/** @param {v1.Session} session */
export function standingNotes({ resolution, retryOf, retriedBy, legalHold, imagesExpired }) {
  /** @param {import("../ui/icons.js").IconName} picture @param {import("../lib/dom.js").Child[]} words */
  const note = (picture, ...words) => h("li", "", icon(picture), h("span", "", ...words));
  return [
    resolution && note("person", resolutionWords(resolution)),
    retryOf && note("again", "A retry of ", link(`#/${retryOf}`, "", retryOf)),
    retriedBy && note("again", "Retried as ", link(`#/${retriedBy}`, "", retriedBy)),
    legalHold && note("lock", "Under a legal hold"),
    imagesExpired && note("clock", "Its images have expired"),
  ];
}
