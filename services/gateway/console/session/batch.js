// Follows one proposal of actions to their results. An action enters the timeline when it starts,
// or when it is certain that it never will, so that entries stand in the order of what happened.

import { millisOf } from "../lib/format.js";
import { describe, picturesOtherArea } from "../ui/actions.js";
import { pointerAfter } from "../ui/marks.js";
import { outcomeOf } from "./outcomes.js";

/** @import { Entry, Timeline } from "./timeline.js" */

export class Batch {
  #timeline;
  #proposal;
  /** How many of its actions have been dealt with. */
  #taken = 0;
  /** @type {Entry[]} */
  #running = [];
  /** @type {string | undefined} */
  note;

  /** @param {Timeline} timeline @param {v1.Event} proposal */
  constructor(timeline, proposal) {
    const { calls = [], errand = "ERRAND_UNSPECIFIED", routineStep } = proposal.batchProposed ?? {};
    this.#timeline = timeline;
    this.#proposal = proposal;
    this.actions = calls.flatMap((call) => call.actions ?? []);
    this.errand = errand === "ERRAND_UNSPECIFIED" ? undefined : errand;
    this.routineStep = routineStep;
    /** In a direct session, the id of the request that brought it. */
    this.callId = calls[0]?.callId;
  }

  /** @param {v1.Event} event */
  #takeNext(event) {
    const index = this.#taken++;
    const action = this.actions[index] ?? {};
    const { icon, title, detail, content } = describe(action);
    const checks = this.errand === "ERRAND_VERIFY";
    const number = this.routineStep ? `${this.routineStep}. ` : "";
    const entry = this.#timeline.entryFor(event, {
      icon: this.errand === "ERRAND_PERSON" ? "person" : icon,
      title: number + (checks && action.shell ? "Check" : title),
      detail,
      code: content,
      actions: [action],
      status: outcomeOf(undefined),
    });
    entry.id = `${this.#proposal.sequence}.${index}`;
    entry.actor = this.#proposal.actor;
    entry.action = action;
    entry.note = this.note;
    entry.reply = this.errand ? undefined : this.#timeline.reply;
    const onlyLooks =
      (action.browser ?? action).screenshot && (checks || this.errand === "ERRAND_LOOK");
    if (!onlyLooks && this.errand !== "ERRAND_EXPECT") this.#timeline.entries.push(entry);
    return entry;
  }

  /** @param {v1.Event} event */
  start(event) {
    const length = event.batchStarted?.actionCount ?? 0;
    this.#running = Array.from({ length }, () => this.#takeNext(event));
  }

  /** Before an input, a wait in vain is shown as the routine's doubt. @param {v1.ActionResult} result */
  #missedEffect({ outcome }) {
    const inVain = this.errand === "ERRAND_EXPECT" && outcome === "OUTCOME_REFUSED";
    return inVain && this.#timeline.routine.endsGoal(this.routineStep ?? 0);
  }

  /** @param {v1.ActionResult[]} results */
  finish(results) {
    const timeline = this.#timeline;
    // A caller that keeps its own screen sends one picture for a whole batch.
    const pictured = timeline.session.spec?.mode !== "MODE_PREDICT";
    let time = this.#running[0]?.time ?? 0;
    for (const [index, entry] of this.#running.splice(0).entries()) {
      const result = results[index] ?? { outcome: "OUTCOME_UNKNOWN" };
      const action = entry.action ?? {};
      const surface = action.browser ? timeline.page : timeline.desktop;
      if (pictured) entry.before = surface.frame;
      if (result.resolved) entry.actions = result.resolved;
      const after = result.observation?.grid?.picture ?? result.frame;
      Object.assign(entry, { result, status: outcomeOf(result), after, time });
      time += millisOf(result.duration);
      entry.pointer = surface.pointer;
      if (this.#missedEffect(result)) timeline.entries.push(entry);
      if (result.frame && !picturesOtherArea(action)) timeline.see(result.frame);
      if (result.outcome === "OUTCOME_DONE" && !action.preview) {
        const sent = result.resolved?.[0] ?? action;
        surface.pointer = result.cursor ?? pointerAfter(sent.browser ?? sent, surface.pointer);
      }
    }
  }

  /**
   * Settles what is left: an action that has started is in doubt, and the others were not sent.
   * @param {v1.Event} event
   * @param {(index: number) => v1.ActionResult | undefined} [why]
   */
  close(event, why) {
    this.finish([]);
    for (let index = this.#taken; index < this.actions.length; index++) {
      const result = why?.(index) ?? { outcome: "OUTCOME_SKIPPED" };
      Object.assign(this.#takeNext(event), { result, status: outcomeOf(result) });
    }
  }
}
