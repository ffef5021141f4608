// Folds the events into steps to read, and shots to play.

/** @typedef {{number: number, notes: (Note & {event: v1.Event})[], firstShot: number}} Step */
/**
 * A picture, with the paths of what was then done on it. `step` is an index of `Story.steps`.
 * @typedef {{step: number, frame?: v1.Frame, paths: v1.Point[][], caption: string}} Shot
 */

/** The points of a pointer action: one, or several for a drag. @param {v1.Action} action */
function pathOf(action) {
  const { click, move, scroll, drag } = action.browser ?? action;
  const targets = drag?.path ?? [(click ?? move ?? scroll)?.target];
  return targets.flatMap((target) => target?.point ?? []);
}

class Story {
  /** @type {Step[]} */ steps = [];
  /** @type {Shot[]} */ shots = [];
  /** The newest whole picture, by whether it is of a page. @type {Map<boolean, v1.Frame>} */
  #screens = new Map();
  /** @type {v1.Frame | undefined} */ #newest;
  /** Each proposal's actions, and each started batch's. @type {Map<unknown, v1.Action[]>} */
  #actions = new Map();
  /** @type {v1.OpenWait | undefined} */ #wait;

  /** @param {v1.Event[]} events */
  constructor(events) {
    for (const event of events) {
      const last = this.steps.at(-1);
      if (!last || (event.step ?? 0) > last.number) {
        this.#endStep();
        this.steps.push({ number: event.step ?? 0, notes: [], firstShot: this.shots.length });
      }
      this.#add(event);
    }
    this.#endStep();
  }

  #endStep() {
    if (this.steps.at(-1)?.firstShot === this.shots.length) this.#shoot(this.#newest, "");
  }

  /** @param {v1.Frame | undefined} frame @param {string} caption @param {v1.Point[][]} paths */
  #shoot(frame, caption, paths = []) {
    this.shots.push({ step: this.steps.length - 1, frame, caption, paths });
  }

  /** @param {v1.Frame | undefined} frame @param {string} caption */
  #see(frame, caption) {
    if (!frame) return;
    this.#screens.set(Boolean(frame.ofPage), frame);
    this.#newest = frame;
    this.#shoot(frame, caption);
  }

  /** Marks actions on the screen on which they were chosen. @param {v1.Action[]} actions */
  #mark(actions, caption = "") {
    const pointing = actions.filter((action) => pathOf(action).length > 0);
    const frame = this.#screens.get(Boolean(pointing[0]?.browser));
    if (pointing.length === 0 || !frame) return;
    this.#shoot(frame, caption + pointing.map(actionWords).join("; "), pointing.map(pathOf));
  }

  /** @param {v1.Event} event @param {Note | undefined} note */
  #note(event, note) {
    if (note) this.steps.at(-1)?.notes.push({ ...note, event });
  }

  /** @param {v1.Event} event */
  #add(event) {
    const { batchProposed, batchRefused, batchStarted, batchFinished, waitStarted } = event;
    this.#note(event, event.waitEnded ? responseNote(event, this.#wait) : noteOf(event));
    this.#see(event.turnRequested?.screen, "The caller's screen");
    if (waitStarted) {
      this.#wait = waitStarted.wait;
      this.#see(this.#wait?.frame, "When the wait began");
      this.#mark(this.#wait?.actions ?? [], "To approve: ");
    }
    if (batchProposed) this.#propose(event, batchProposed.calls ?? []);
    if (batchRefused) {
      const actions = this.#actions.get(batchRefused.proposedSequence) ?? [];
      const text = lines(batchRefused.message, ...actions.map(actionWords));
      this.#note(event, { title: "Refused by the policy", text, tone: "bad", decision: true });
      this.#mark(actions, "Refused: ");
    }
    if (batchStarted) {
      const proposed = this.#actions.get(batchStarted.proposedSequence) ?? [];
      this.#actions.set(event.sequence, proposed.slice(batchStarted.firstAction));
    }
    if (batchFinished) {
      const actions = this.#actions.get(batchFinished.startedSequence) ?? [];
      for (const [index, result] of (batchFinished.results ?? []).entries()) {
        this.#finish(event, actions[index] ?? {}, result);
      }
    }
  }

  /** @param {v1.Event} event @param {v1.Call[]} calls */
  #propose(event, calls) {
    const actions = calls.flatMap((call) => call.actions ?? []);
    this.#actions.set(event.sequence, actions);
    for (const { error, giveUp } of calls) {
      if (error) this.#note(event, { title: "Invalid call", text: error, tone: "warn" });
      if (giveUp) this.#note(event, { title: "The model gave up", text: giveUp, tone: "bad" });
    }
  }

  /** @param {v1.Event} event @param {v1.Action} action @param {v1.ActionResult} result */
  #finish(event, action, result) {
    const note = resultNote(action, result);
    this.#note(event, note);
    this.#mark(result.resolved ?? [action], `${note.title}: `);
    const caption = `After ${actionWords(action)}`;
    // Points are not in an enlargement's pixels.
    if (!(action.browser ?? action).zoom) this.#see(result.frame, caption);
    else if (result.frame) this.#shoot(result.frame, caption);
  }
}
