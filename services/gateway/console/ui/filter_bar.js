// Fields whose values are in the address, so that a view can be shared.

import { REASONS, STATES } from "../api/filter.js";
import { h } from "../lib/dom.js";
import { enumWords } from "../lib/format.js";
import { replaceQuery } from "../lib/route.js";
import { field, select } from "./forms.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {Record<string, [label: string, control: Control]>} Controls By name in the address. */

/** A person sees local time, and the address holds UTC. @param {Control} control @param {string} text */
function setControl(control, text) {
  const time = new Date(text);
  const isTime = control.type === "datetime-local" && !Number.isNaN(time.getTime());
  if (isTime) time.setTime(time.getTime() - time.getTimezoneOffset() * 60_000);
  control.value = isTime ? time.toISOString().slice(0, 16) : text;
}

/** @param {Control} control */
function readControl({ type, value }) {
  return type === "datetime-local" && value ? new Date(value).toISOString() : value.trim();
}

/**
 * @param {URLSearchParams} query Is kept up to date, as is the address.
 * @param {Controls} controls @param {() => void} changed
 */
export function filterBar(query, controls, changed) {
  const fields = Object.entries(controls).map(([name, [label, control]]) => {
    setControl(control, query.get(name) ?? "");
    control.addEventListener("change", () => {
      const value = readControl(control);
      if (value) query.set(name, value);
      else query.delete(name);
      replaceQuery(query);
      changed();
    });
    return field(label, control);
  });
  return h("div", { class: "filters", role: "search" }, fields);
}

/** @param {string} placeholder */
export const searchInput = (placeholder) => h("input", { type: "search", placeholder });

/** @param {Map<string, unknown>} choices */
function anyOf(choices) {
  /** @type {[string, string][]} */
  const named = [...choices.keys()].map((name) => [name, enumWords(name.toUpperCase(), "ANY")]);
  return select([["", "Any"], ...named]);
}

/** The controls for what `filterOf` reads. @satisfies {() => Controls} */
export const sessionControls = () => ({
  words: ["Words in the task", searchInput("Any")],
  state: ["State", anyOf(STATES)],
  reason: ["Failure reason", anyOf(REASONS)],
  label: ["Labels", searchInput("key=value, key=value")],
  model: ["Model", searchInput("Any")],
  creator: ["Creator", searchInput("Anyone")],
  since: ["Created since", h("input", { type: "datetime-local", max: "9999-12-31T23:59" })],
  before: ["Created before", h("input", { type: "datetime-local", max: "9999-12-31T23:59" })],
});
