// Sends a person's input in order, one request at a time, and never twice.

import { change } from "../api/client.js";
import { messageOf } from "../lib/format.js";

const MOST_PER_CALL = 64;
const MOST_WAITING = 256;
const LONGEST_TEXT = 100_000;
const MOST_NOTCHES = 1000;

/** Folds `next` into `last` if the two are as good as one. @param {v1.Action} last @param {v1.Action} next */
function merge(last, next) {
  if (last.typeText && next.typeText) {
    const text = `${last.typeText.text}${next.typeText.text}`;
    if (text.length > LONGEST_TEXT) return false;
    last.typeText.text = text;
    return true;
  }
  if (!last.scroll || !next.scroll) return false;
  const [a, b] = [last.scroll, next.scroll];
  const [down, right] = [(a.down ?? 0) + (b.down ?? 0), (a.right ?? 0) + (b.right ?? 0)];
  const alike = JSON.stringify([a.target, a.modifiers]) === JSON.stringify([b.target, b.modifiers]);
  const notches = Math.abs(down) + Math.abs(right);
  if (!alike || notches === 0 || notches > MOST_NOTCHES) return false;
  Object.assign(a, { down, right });
  return true;
}

export class InputQueue {
  #name;
  #report;
  /** @type {v1.Action[]} */
  #waiting = [];
  /** @type {Promise<void> | undefined} */
  #sending;
  #stops = 0;

  /** @param {string} name @param {(problem: string) => void} report */
  constructor(name, report) {
    this.#name = name;
    this.#report = report;
  }

  /** @param {v1.Action} action */
  push(action) {
    const last = this.#waiting.at(-1);
    if (last && merge(last, action)) return;
    if (this.#waiting.push(action) > MOST_WAITING) this.#stop("The desktop does not keep up.");
    else this.#sending ??= this.#send();
  }

  /** Waits until nothing is left to send, and says whether all of that was carried out. */
  async drain() {
    const before = this.#stops;
    await this.#sending;
    return this.#stops === before;
  }

  /** Later input was meant to follow what failed, and could do harm without it. @param {string} why */
  #stop(why) {
    this.#stops++;
    const dropped = this.#waiting.splice(0).length > 0;
    this.#report(dropped ? `${why} Your later input was not sent.` : why);
  }

  async #send() {
    while (this.#waiting.length > 0) {
      const actions = this.#waiting.splice(0, MOST_PER_CALL);
      try {
        const { results = [] } = await change("Planner/SendInput")({ name: this.#name, actions });
        const failed = results.find((result) => result.outcome !== "OUTCOME_DONE");
        if (failed) this.#stop(failed.message || "Your input was not carried out.");
      } catch (error) {
        this.#stop(messageOf(error));
      }
    }
    this.#sending = undefined;
  }
}
