// What a retry changes. An edit replaces a list whole, so only a list that all share is offered.

import { h } from "../lib/dom.js";
import { mergeSpec } from "../lib/merge_spec.js";
import { shared } from "../lib/values.js";
import { checkbox, field } from "../ui/forms.js";
import { hiddenValueFields } from "./hidden_values.js";

const MASK = "[masked]";

/** @param {v1.Goal[]} goals */
function taskFields(goals) {
  const several = goals.length > 1;
  const editors = goals.map((goal, index) => {
    const task = h("textarea", { rows: several ? 2 : 3 }, goal.task);
    const keep = checkbox(`Run goal ${index + 1}${goal.commits ? ", which commits" : ""}`, true);
    const view = [field(several ? `Task ${index + 1}` : "Task", task), several && keep.view];
    return { goal, task, first: task.value, keep: keep.input, view };
  });
  const read = () => {
    if (editors.every(({ task, first, keep }) => keep.checked && task.value === first)) return [];
    const kept = editors.filter(({ keep }) => keep.checked);
    if (kept.length === 0) throw new Error("Keep at least one goal.");
    return kept.map(({ goal, task }) => ({ ...goal, task: task.value.trim() }));
  };
  return { view: editors.flatMap(({ view }) => view), read };
}

/** @param {v1.SessionSpec[]} specs Those of the sessions to retry. */
export function editFields(specs) {
  const goals = shared(specs.map((spec) => spec.goals));
  const tasks = taskFields(goals ?? []);
  const firstModel = shared(specs.map((spec) => spec.model?.id));
  const model = h("input", { value: firstModel, placeholder: "As before", spellcheck: "false" });
  const steps = h("input", { type: "number", min: 1, max: 10_000, placeholder: "As before" });
  steps.defaultValue = String(shared(specs.map((spec) => spec.limits?.maxSteps)) ?? "");
  const hidden = hiddenValueFields(specs);
  const json = h("textarea", { class: "code", rows: 4, spellcheck: "false" });
  json.placeholder = '{"limits": {"maxDuration": "3600s"}}';

  /** @returns {v1.SpecEdit} */
  const read = () => {
    const id = model.value.trim() === firstModel ? "" : model.value.trim();
    const changes = mergeSpec(json.value, {
      goals: tasks.read(),
      model: { id: id || undefined },
      limits: {
        maxSteps: (steps.value !== steps.defaultValue && steps.valueAsNumber) || undefined,
      },
      ...hidden.read(),
    });
    if (JSON.stringify(changes).includes(MASK)) {
      throw new Error(`Your key sees ${MASK} in place of a credential here. Give it again.`);
    }
    return { changes };
  };
  const hint = "Any other field of SessionSpec. A list takes the place of the old one.";
  const view = h(
    "div",
    "stack",
    goals ? tasks.view : h("p", "muted", "Their tasks differ, so each keeps its own."),
    h("div", "columns", field("Model", model), field("Step limit", steps)),
    hidden.view,
    h("details", "", h("summary", "", "More changes"), field("Changes as JSON", json, hint)),
  );
  return { view, read };
}
