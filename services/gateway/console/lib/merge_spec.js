// Joins what the form says with the spec that was given as JSON.

import { messageOf } from "./format.js";

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {Record<string, unknown>} base @param {object} form Its unset fields are undefined. */
function overlay(base, form) {
  const merged = { ...base };
  for (const [name, value] of Object.entries(form)) {
    if (value === undefined) continue;
    // Proto JSON takes either spelling of a field, but not both.
    const snakeName = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    const given = merged[name] ?? merged[snakeName];
    delete merged[snakeName];
    if (!isObject(value)) merged[name] = value;
    else if (given !== undefined && !isObject(given)) {
      throw new Error(`In the JSON spec, “${name}” must be an object.`);
    } else {
      // A label's key is no field, and has one spelling.
      merged[name] = name === "labels" ? { ...given, ...value } : overlay(given ?? {}, value);
    }
    if (isObject(merged[name]) && Object.keys(merged[name]).length === 0) delete merged[name];
  }
  return merged;
}

/**
 * The form's fields win, and its goals come first. The planner judges the rest.
 * @param {string} json @param {v1.SessionSpec} form @returns {v1.SessionSpec}
 */
export function mergeSpec(json, { goals = [], ...settings }) {
  let base;
  try {
    base = JSON.parse(json.trim() || "{}");
  } catch (error) {
    throw new Error(`The JSON spec is not well-formed: ${messageOf(error)}`);
  }
  if (!isObject(base)) throw new Error("The JSON spec must be an object.");
  const later = base.goals ?? [];
  if (!Array.isArray(later)) throw new Error("In the JSON spec, “goals” must be a list.");
  return { ...overlay(base, settings), goals: [...goals, ...later] };
}
