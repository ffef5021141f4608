// The entries of a routine: where it takes up a goal, and where it hands over to the model.

import { routineName } from "../lib/format.js";

/** @import { Entry, Line } from "./timeline.js" */

export class RoutineCourse {
  /** @type {v1.RoutineStep[]} */
  #steps = [];
  /** @type {number | undefined} */
  #goal;
  /** The screen that the newest batch waits for, until it has come. @type {v1.Expect | undefined} */
  #awaited;

  /** Whether a step, from 1, only waits for the effect of a goal's last input. @param {number} number */
  endsGoal(number) {
    return !this.#steps[number - 1]?.action;
  }

  /**
   * Takes every event, in order.
   * @param {v1.Event} event @param {v1.Session} session @param {v1.Frame | undefined} screen
   * @returns {(Line & Pick<Entry, "after">) | undefined}
   */
  add({ sessionCreated, batchProposed, batchFinished, routineStopped }, { spec }, screen) {
    if (sessionCreated) this.#steps = sessionCreated.routineSteps ?? [];
    if (batchFinished?.results?.at(-1)?.outcome === "OUTCOME_DONE") this.#awaited = undefined;
    if (routineStopped) return this.#handOver(routineStopped, screen);
    const step = this.#steps[(batchProposed?.routineStep ?? 0) - 1];
    if (!step) return undefined;
    this.#awaited = batchProposed?.errand === "ERRAND_EXPECT" ? step.expect : undefined;
    if (step.goal === this.#goal) return undefined;
    this.#goal = step.goal;
    const values = Object.entries(spec?.routine?.values ?? {}).map((pair) => pair.join(" = "));
    const goal = (spec?.goals?.length ?? 0) > 1 ? `, goal ${step.goal}` : "";
    return {
      icon: "again",
      title: `Routine${goal}`,
      text: [routineName(spec?.routine), ...values.sort()].join("\n"),
      detail: routineName(spec?.routine),
      heading: true,
    };
  }

  /**
   * @param {v1.RoutineStopped} stopped @param {v1.Frame | undefined} screen
   * @returns {Line & Pick<Entry, "after">}
   */
  #handOver({ step, doubt }, screen) {
    const meaning = `The routine stopped at step ${step} of ${this.#steps.length}, and the model takes over.`;
    const recorded = this.#awaited?.frame;
    return {
      icon: "again",
      title: "Doubt",
      text: doubt,
      status: { tone: "warn", icon: "alert", label: "Handed over", meaning },
      heading: true,
      ...(recorded && { before: recorded, after: screen, captions: ["As recorded", "As found"] }),
    };
  }
}
