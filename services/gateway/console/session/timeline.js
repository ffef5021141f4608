// Folds a session's events into the entries that a person reads. Each event costs constant time.

import { Batch } from "./batch.js";
import { narrate, narrateCall, narrateReply } from "./narration.js";
import { RoutineCourse } from "./routine.js";
import { summarize } from "./summary.js";

/**
 * @typedef {object} Line What an entry says.
 * @property {import("../ui/icons.js").IconName} icon
 * @property {string} title
 * @property {string} [detail] Follows the title. Default: `text`.
 * @property {string} [text]
 * @property {string} [code]
 * @property {import("../ui/status.js").Status} [status]
 * @property {boolean} [heading] The entries that follow belong to it.
 * @property {v1.Action[]} [actions] To be drawn on `before`.
 * @property {v1.Frame} [before]
 * @property {[string, string]} [captions] For `before` and `after`, if they are something else.
 */

/**
 * @typedef {object} Circumstances
 * @property {string} id The event's sequence number, or for an action "PROPOSAL.INDEX".
 * @property {number} time
 * @property {number} spentMicros The session's cost up to here.
 * @property {v1.Event} event
 * @property {string} [actor]
 * @property {v1.Point} [pointer]
 * @property {v1.Action} [action]
 * @property {v1.ActionResult} [result]
 * @property {v1.Frame} [after]
 * @property {string} [note] Why the caller of a direct session asked for it.
 * @property {v1.ModelReplied} [reply] The reply that it is, or that asked for it.
 */

/** @typedef {Line & Circumstances} Entry */
/** @typedef {{frame?: v1.Frame, pointer?: v1.Point}} Surface How it was last seen. */

export class Timeline {
  /** Entries are only added at the end. An action's changes once, with its result. @type {Entry[]} */
  entries = [];
  /** @type {v1.Session} */
  session;
  /** @type {v1.Policy[]} */
  policies = [];
  /** The newest picture, of the desktop or of a page. @type {v1.Frame | undefined} */
  screen;
  /** @type {Surface} */
  desktop = {};
  /** @type {Surface} */
  page = {};
  /** The newest reply of the model that acts. @type {v1.ModelReplied | undefined} */
  reply;
  /** The reply that is being written. @type {{sequence: number, reasoning: string, text: string} | undefined} */
  draft;
  routine = new RoutineCourse();
  /** The notes of calls whose actions are yet to be proposed. @type {Map<string | undefined, string>} */
  #notes = new Map();
  /** @type {Set<number | undefined>} */
  #verifiers = new Set();
  /** The model's or the caller's batch, which can wait while errands run. @type {Batch | undefined} */
  #work;
  /** @type {Batch | undefined} */
  #errand;

  /** @param {string} name */
  constructor(name) {
    this.session = { name, lastSequence: "0" };
  }

  /** @param {v1.Event} event @param {Line} line @returns {Entry} */
  entryFor(event, line) {
    return {
      id: event.sequence ?? "",
      time: Date.parse(event.time ?? ""),
      spentMicros: Number(this.session.usage?.costMicros ?? 0),
      event,
      actor: event.actor,
      pointer: (this.screen?.ofPage ? this.page : this.desktop).pointer,
      before: this.screen,
      ...line,
    };
  }

  /** @param {v1.Frame} frame Of the whole desktop, or of the whole viewport. */
  see(frame) {
    this.screen = frame;
    (frame.ofPage ? this.page : this.desktop).frame = frame;
  }

  /** @param {v1.LiveText} piece */
  addLiveText({ sequence, reasoning, text = "" }) {
    const at = Number(sequence);
    if (at <= Number(this.session.lastSequence)) return;
    if (this.draft?.sequence !== at) this.draft = { sequence: at, reasoning: "", text: "" };
    this.draft[reasoning ? "reasoning" : "text"] += text;
  }

  /** @param {v1.Event} event */
  add(event) {
    if (Number(event.sequence) <= Number(this.session.lastSequence)) return;
    if (this.draft && this.draft.sequence <= Number(event.sequence)) this.draft = undefined;
    const wait = this.session.waits?.[0];
    summarize(this.session, event);
    const { sessionCreated, conversationStarted, turnRequested } = event;
    if (sessionCreated) {
      this.policies = [
        ...(sessionCreated.operatorPolicies ?? []),
        sessionCreated.spec?.policy ?? {},
      ];
    }
    if (conversationStarted?.verifies) this.#verifiers.add(conversationStarted.conversation);
    if (turnRequested?.act?.note) this.#notes.set(turnRequested.requestId, turnRequested.act.note);
    if (turnRequested?.screen) this.see(turnRequested.screen);
    const routineLine = this.routine.add(event, this.session, this.screen);
    if (routineLine) this.entries.push(this.entryFor(event, routineLine));
    this.#followBatches(event);
    if (event.modelReplied) this.#addReply(event, event.modelReplied);
    const line = narrate(event, this.session, wait);
    if (line) this.entries.push(this.entryFor(event, line));
    if (wait?.kind === "WAIT_KIND_APPROVAL") this.#noteDenial(event, wait);
    if (event.desktopLost) [this.screen, this.desktop, this.page] = [undefined, {}, {}];
  }

  /** @param {v1.Event} event @param {v1.ModelReplied} reply */
  #addReply(event, reply) {
    const verifies = this.#verifiers.has(reply.conversation);
    if (!verifies) this.reply = reply;
    this.entries.push({ ...this.entryFor(event, narrateReply(event, verifies)), reply });
  }

  /** @param {v1.Event} event @param {v1.OpenWait} wait */
  #noteDenial(event, wait) {
    if (event.waitEnded?.response?.decision !== "DECISION_NO") return;
    let denied = wait.actions?.length ?? 0;
    const message = `${event.actor} denied the approval.`;
    this.#work?.close(event, () =>
      denied-- > 0 ? { outcome: "OUTCOME_REFUSED", message } : undefined,
    );
  }

  /** @param {v1.Event} event */
  #propose(event) {
    const batch = new Batch(this, event);
    if (batch.errand) {
      this.#errand = batch;
      return;
    }
    this.#work?.close(event);
    this.#work = batch;
    batch.note = this.#notes.get(batch.callId);
    this.#notes.delete(batch.callId);
    for (const [index, call] of (event.batchProposed?.calls ?? []).entries()) {
      const line = narrateCall(call);
      const id = `${event.sequence}.call${index}`;
      if (line) this.entries.push({ ...this.entryFor(event, line), id, reply: this.reply });
    }
  }

  /** @param {v1.Event} event */
  #followBatches(event) {
    const { batchRefused, batchFinished, messageAdded, turnAnswered } = event;
    const batch = this.#errand ?? this.#work;
    if (event.batchProposed) {
      this.#propose(event);
    } else if (event.batchStarted) {
      batch?.start(event);
    } else if (batchFinished) {
      batch?.finish(batchFinished.results ?? []);
      this.#errand = undefined;
    } else if (batchRefused) {
      batch?.close(event, () => ({ outcome: "OUTCOME_REFUSED", message: batchRefused.message }));
      this.#errand = undefined;
    } else if (messageAdded && !this.#verifiers.has(messageAdded.conversation)) {
      this.#work?.close(event);
    } else if (turnAnswered?.act && turnAnswered.requestId === this.#work?.callId) {
      this.#work?.close(event, (index) => turnAnswered.act?.results?.[index]);
    } else if (event.sessionEnded || event.desktopLost) {
      this.#errand?.close(event);
      this.#work?.close(event);
      this.#errand = undefined;
    }
  }
}
