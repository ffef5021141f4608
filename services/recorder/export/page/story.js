// Folds the events into steps to read, and shots to play.

/** @typedef {{name: string, notes: (Note & {event: v1.Event})[], firstShot: number}} Step */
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

/** A routine's inputs are no steps of the model's. @param {v1.Event} event */
function routineHeading({ batchProposed, routineStopped }) {
  if (routineStopped) return "Hand-over";
  return batchProposed?.routineStep ? `Routine step ${batchProposed.routineStep}` : undefined;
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

  /** @type {v1.RoutineStep[]} */ #routine = [];
  /** The routine's step whose screen the newest batch waits for. @type {v1.RoutineStep | undefined} */
  #awaited;

  /** @param {v1.Event[]} events */
  constructor(events) {
    let modelStep = 0;
    for (const event of events) {
      const step = event.step ?? 0;
      const last = this.steps.at(-1)?.name;
      const name = step > modelStep ? `Step ${step}` : (routineHeading(event) ?? last ?? "Start");
      modelStep = Math.max(modelStep, step);
      if (name !== last) {
        this.#endStep();
        this.steps.push({ name, notes: [], firstShot: this.shots.length });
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

  /** @param {v1.Frame | undefined} frame */
  #keep(frame) {
    if (!frame) return;
    this.#screens.set(Boolean(frame.ofPage), frame);
    this.#newest = frame;
  }

  /** @param {v1.Frame | undefined} frame @param {string} caption */
  #see(frame, caption) {
    this.#keep(frame);
    if (frame) this.#shoot(frame, caption);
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
    if (event.sessionCreated) this.#routine = event.sessionCreated.routineSteps ?? [];
    if (batchProposed) this.#propose(event, batchProposed);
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

  /** @param {v1.Event} event @param {v1.BatchProposed} proposal */
  #propose(event, { calls = [], errand, routineStep = 0 }) {
    this.#awaited = errand === "ERRAND_EXPECT" ? this.#routine[routineStep - 1] : undefined;
    const actions = calls.flatMap((call) => call.actions ?? []);
    this.#actions.set(event.sequence, actions);
    for (const { error, giveUp } of calls) {
      if (error) this.#note(event, { title: "Invalid call", text: error, tone: "warn" });
      if (giveUp) this.#note(event, { title: "The model gave up", text: giveUp, tone: "bad" });
    }
  }

  /** @param {v1.Event} event @param {v1.Action} action @param {v1.ActionResult} result */
  #finish(event, action, result) {
    if (this.#awaited) return this.#finishAwaiting(event, result);
    const note = resultNote(action, result);
    this.#note(event, note);
    this.#mark(result.resolved ?? [action], `${note.title}: `);
    const caption = `After ${actionWords(action)}`;
    // Points are not in an enlargement's pixels.
    if (!(action.browser ?? action).zoom) this.#see(result.frame, caption);
    else if (result.frame) this.#shoot(result.frame, caption);
  }

  /** A wait that passed only gives the screen for the input. @param {v1.Event} event @param {v1.ActionResult} result */
  #finishAwaiting(event, { outcome, frame, message }) {
    if (outcome !== "OUTCOME_REFUSED") return this.#keep(frame);
    const title = this.#awaited?.action
      ? "Not sent: the screen was not as recorded"
      : "The last input's effect did not show as recorded";
    this.#note(event, { title, text: message, tone: "warn" });
    this.#shoot(this.#awaited?.expect?.frame, "The screen as recorded");
    this.#see(frame, "The screen as found");
  }
}
