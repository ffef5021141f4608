// Puts the API's values into words.

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @param {string | undefined} duration As in proto JSON: "1.5s". */
export const millisOf = (duration) => Number.parseFloat(duration ?? "0") * 1000;

/** @param {number} millis */
export function span(millis) {
  if (millis < 1000) return `${Math.round(Math.max(millis, 0))} ms`;
  if (millis < 10_000) return `${(millis / 1000).toFixed(1)} s`;
  return roughSpan(millis);
}

/** @param {number} millis */
export function roughSpan(millis) {
  const seconds = Math.floor(Math.max(millis, 0) / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${seconds} s`;
  if (minutes < 10) return `${minutes} min ${seconds % 60} s`;
  if (hours < 1) return `${minutes} min`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** @param {string | number | undefined} micros */
export function dollars(micros) {
  const amount = Number(micros ?? 0) / 1e6;
  return `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2)}`;
}

/** @param {string | number | undefined} count */
export const numeral = (count) => Number(count ?? 0).toLocaleString("en");

/** @param {string | number | undefined} count @param {string} noun */
export function counted(count, noun) {
  return `${numeral(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/**
 * "FAILURE_REASON_STEP_LIMIT" becomes "Step limit", and an unspecified value "".
 * @param {string | undefined} value @param {string} prefix
 */
export function enumWords(value, prefix) {
  if (!value || value === `${prefix}_UNSPECIFIED`) return "";
  const words = String(value).replace(`${prefix}_`, "").replaceAll("_", " ");
  return words.charAt(0) + words.slice(1).toLowerCase();
}

/** @param {string | undefined} base64 Bytes that are not UTF-8 become U+FFFD. */
export function textOf(base64) {
  return new TextDecoder().decode(Uint8Array.from(atob(base64 ?? ""), (c) => c.charCodeAt(0)));
}

/** @param {string} json Returned as it is, unless indenting it would keep every value. */
export function indented(json) {
  try {
    const value = JSON.parse(json);
    return JSON.stringify(value) === json ? JSON.stringify(value, null, 2) : json;
  } catch {
    return json;
  }
}

/** @param {v1.Session} session */
export function titleOf({ spec }) {
  const fallback = spec?.mode === "MODE_PREDICT" ? "Predict session" : "Direct session";
  return spec?.goals?.[0]?.task || fallback;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** "invoice@2". @param {v1.RoutineRun | undefined} run */
export function routineName(run) {
  return `${run?.name}@${run?.version}`;
}
