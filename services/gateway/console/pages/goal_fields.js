// The goals of a new task. The first is the task itself.

import { h } from "../lib/dom.js";
import { button, checkbox, field } from "../ui/forms.js";
import { icon } from "../ui/icons.js";

/** @param {string} label @param {() => void} [remove] */
function goalEditor(label, remove) {
  const task = h("textarea", { rows: 3, placeholder: "What should be done on the desktop?" });
  const doneWhen = h("input", { placeholder: "The task is done" });
  const commits = checkbox("It posts, pays or sends something: never try it twice");
  const view = h(
    "div",
    "stack goal",
    field(label, task),
    field("Done when", doneWhen),
    h("div", "row spread", commits.view, remove && button("Remove", remove, "quiet")),
  );
  /** @returns {v1.Goal} */
  const read = () => ({
    task: task.value.trim(),
    doneWhen: doneWhen.value.trim(),
    commits: commits.input.checked,
  });
  return { view, task, read };
}

export function goalFields() {
  const first = goalEditor("Task");
  const editors = new Set([first]);
  const addGoal = () => {
    const editor = goalEditor("Next goal", () => {
      editors.delete(editor);
      editor.view.remove();
      add.focus();
    });
    editors.add(editor);
    addRow.before(editor.view);
    editor.task.focus();
  };
  const add = button([icon("plus"), "Add a goal"], addGoal);
  const hint = h("small", "", "The model learns of a goal once the one before is verified.");
  const addRow = h("div", "row", add, hint);
  return {
    view: h("section", "card stack", first.view, addRow),
    task: first.task,
    read: () =>
      [...editors]
        .map((editor) => editor.read())
        .filter((goal) => goal.task || goal.doneWhen || goal.commits),
  };
}
