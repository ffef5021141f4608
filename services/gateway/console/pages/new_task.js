// The form that starts a session.

import { may } from "../api/caller.js";
import { call, change } from "../api/client.js";
import { h } from "../lib/dom.js";
import { parseLabels } from "../lib/labels.js";
import { mergeSpec } from "../lib/merge_spec.js";
import { checkbox, field, form, select, submitButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { emptyState } from "../ui/states.js";
import { goalFields } from "./goal_fields.js";

const EXAMPLE = `{
  "desktop": {"applications": [{"command": ["xterm"]}]},
  "policy": {"approvals": [{"name": "Posting", "keys": ["enter"]}]}
}`;

function toolFields() {
  const browser = checkbox("Browser");
  const baseUrl = h("input", { type: "url", placeholder: "https://erp.example.com" });
  const entryUrl = h("input", { placeholder: "/orders", spellcheck: "false" });
  const urls = h("div", "columns", field("Base URL", baseUrl), field("Entry page", entryUrl));
  const showUrls = () => {
    urls.hidden = baseUrl.disabled = entryUrl.disabled = !browser.input.checked;
  };
  browser.input.addEventListener("change", showUrls);
  showUrls();
  /** @type {[v1.Tool, ReturnType<typeof checkbox>][]} */
  const tools = [
    ["TOOL_COMPUTER", checkbox("Screen, pointer and keyboard", true)],
    ["TOOL_BROWSER", browser],
    ["TOOL_TARGETS", checkbox("Targets by text or cell")],
    ["TOOL_CLIPBOARD", checkbox("Clipboard")],
    ["TOOL_SHELL", checkbox("Shell")],
    ["TOOL_EDITOR", checkbox("File editor")],
  ];
  const questions = checkbox("Questions to you");
  const boxes = [...tools.map(([, box]) => box.view), questions.view];
  /** @returns {v1.SessionSpec} */
  const read = () => {
    const enabled = tools.filter(([, box]) => box.input.checked).map(([tool]) => tool);
    if (enabled.length === 0) throw new Error("Choose at least one tool.");
    return {
      tools: { enabled: enabled.join() === "TOOL_COMPUTER" ? undefined : enabled },
      browser: browser.input.checked
        ? {
            baseUrl: baseUrl.value.trim() || undefined,
            entryUrl: entryUrl.value.trim() || undefined,
          }
        : undefined,
      waits: { allowQuestions: questions.input.checked || undefined },
    };
  };
  const choices = h("fieldset", "", h("legend", "", "Tools"), h("div", "row", boxes));
  return { view: h("div", "stack", choices, urls), read };
}

function limitFields() {
  const steps = h("input", { type: "number", min: 1, max: 10_000, placeholder: "100" });
  const minutes = h("input", { type: "number", min: 1, placeholder: "30" });
  const cost = h("input", { type: "number", min: 0.01, step: 0.01, placeholder: "5.00" });
  /** @returns {v1.Limits} */
  const read = () => ({
    maxSteps: steps.valueAsNumber || undefined,
    maxDuration: minutes.value ? `${minutes.valueAsNumber * 60}s` : undefined,
    maxCostMicros: cost.value ? String(Math.round(cost.valueAsNumber * 1e6)) : undefined,
  });
  const fields = [
    field("Step limit", steps),
    field("Time limit (minutes)", minutes),
    field("Cost limit (US$)", cost),
  ];
  return { view: h("div", "columns", fields), read };
}

/** @param {AbortSignal} signal */
function poolField(signal) {
  const pool = select([["", "The default"]]);
  call("Planner/ListPools", {}, signal).then(
    ({ pools = [] }) => pool.append(...pools.map(({ name }) => h("option", { value: name }, name))),
    () => pool.append(h("option", { disabled: true }, "The pools could not be listed")),
  );
  return pool;
}

/** @param {AbortSignal} signal @returns {import("../lib/route.js").Page} */
export function newTaskPage(signal) {
  const title = "New task";
  if (!may("ROLE_RUN")) {
    return {
      title,
      view: emptyState("shield", "This key cannot start tasks", "That needs the role run."),
    };
  }
  const [goals, tools, limits] = [goalFields(), toolFields(), limitFields()];
  const model = h("input", { placeholder: "The operator’s choice", spellcheck: "false" });
  const pool = poolField(signal);
  const labels = h("input", { placeholder: "key=value, key=value" });
  const json = h("textarea", { class: "code", rows: 6, placeholder: EXAMPLE, spellcheck: "false" });
  const create = change("Planner/CreateSession");
  const submit = async () => {
    const spec = mergeSpec(json.value, {
      goals: goals.read(),
      model: { id: model.value.trim() || undefined },
      desktop: { pool: pool.value || undefined },
      labels: parseLabels(labels.value),
      limits: limits.read(),
      ...tools.read(),
    });
    if (!spec.goals?.length && !spec.mode) throw new Error("Say what the task is.");
    const session = await create({ spec });
    if (!signal.aborted) location.hash = `#/${session.name}`;
  };
  const hint = "Any other field of SessionSpec. The form’s fields win, and its goals come first.";
  const view = form(
    "page narrow",
    submit,
    h("h1", "", title),
    goals.view,
    h(
      "section",
      "card stack",
      h("div", "columns", field("Model", model), field("Pool", pool), field("Labels", labels)),
      limits.view,
      tools.view,
    ),
    h("details", "card", h("summary", "", "More settings"), field("Spec as JSON", json, hint)),
    h("div", "row end", submitButton([icon("play"), "Start"])),
  );
  return { title, view, focus: goals.task };
}
