// Calls the gateway. The cookie carries the key, which no script can read.

import { pause } from "../lib/tasks.js";

const READ_DEADLINE_MILLIS = 30_000;
// Taking the controls waits for the running batch, and typing takes as long as its text.
const CHANGE_DEADLINE_MILLIS = 300_000;
// Short, because a click that lands much later than it was made is a surprise.
const RETRY_WINDOW_MILLIS = 10_000;

export class ApiError extends Error {
  /** @param {{status?: string, reason?: string, message?: string}} error */
  constructor({ status = "UNKNOWN", reason = "", message }) {
    super(message || status);
    this.status = status;
    this.reason = reason;
    // A proxy or the network broke the call. For want of a reason, the gateway repeats the status.
    const broken = ["INTERNAL", "UNKNOWN"].includes(status) && ["", status].includes(reason);
    /** The call may have taken effect, and may succeed if it is repeated. */
    this.transient = broken || ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED"].includes(status);
    /** This try had no effect, and a later one may find room. */
    this.busy = status === "RESOURCE_EXHAUSTED";
  }
}

export const unreachable = () =>
  new ApiError({ status: "UNAVAILABLE", message: "The gateway does not answer." });

/** @type {(error: ApiError) => void} */
let signedOut = () => {};

/** @param {(error: ApiError) => void} listener Called when the key is no longer accepted. */
export function onSignedOut(listener) {
  signedOut = listener;
}

/** @param {ConstructorParameters<typeof ApiError>[0]} error The gateway's account of a failure. */
export function failureOf(error) {
  const failure = new ApiError(error);
  if (failure.status === "UNAUTHENTICATED") signedOut(failure);
  return failure;
}

/** @param {string} path @param {object} body @param {AbortSignal} signal */
export async function post(path, body, signal) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  }).catch(() => Promise.reject(unreachable()));
  if (response.ok) return response;
  const answer = await response.json().catch(() => undefined);
  // A proxy's own error page is not JSON.
  const refusal = response.status === 429 ? "RESOURCE_EXHAUSTED" : "FAILED_PRECONDITION";
  const status = response.status >= 500 ? "UNAVAILABLE" : refusal;
  throw failureOf(answer?.error ?? { status, message: `The answer was HTTP ${response.status}.` });
}

/** @param {string} path @param {object} body @param {number} millis @param {AbortSignal} [signal] */
async function exchange(path, body, millis, signal) {
  const deadline = AbortSignal.timeout(millis);
  const response = await post(path, body, signal ? AbortSignal.any([signal, deadline]) : deadline);
  return response.json().catch(() => Promise.reject(unreachable()));
}

/**
 * @template {keyof v1.Reads} Method
 * @param {Method} method @param {v1.Reads[Method][0]} request @param {AbortSignal} [signal]
 * @returns {Promise<v1.Reads[Method][1]>}
 */
export function call(method, request, signal) {
  return exchange(`/v1/${method}`, request, READ_DEADLINE_MILLIS, signal);
}

/** Unlike `crypto.randomUUID`, this also works on a page that came over plain HTTP. */
function newRequestId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return `console-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Returns a function that makes a change at most once. The same request keeps its id through
 * retries and repeated calls, unless every try was turned down. Make one for each intent.
 * @template {keyof v1.Changes} Method
 * @param {Method} method
 * @returns {(request: v1.Changes[Method][0]) => Promise<v1.Changes[Method][1]>}
 */
export function change(method) {
  /** @type {Map<string, string>} */
  const ids = new Map();
  return async (request) => {
    const text = JSON.stringify(request);
    let mayHaveArrived = ids.has(text);
    const requestId = ids.get(text) ?? newRequestId();
    ids.set(text, requestId);
    const giveUp = performance.now() + RETRY_WINDOW_MILLIS;
    for (let delay = 100; ; delay *= 2) {
      try {
        return await exchange(`/v1/${method}`, { ...request, requestId }, CHANGE_DEADLINE_MILLIS);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        mayHaveArrived ||= error.transient;
        if (!(error.transient || error.busy) || performance.now() + delay > giveUp) {
          if (mayHaveArrived) error.message += " The request may have taken effect.";
          else ids.delete(text);
          throw error;
        }
      }
      await pause(delay);
    }
  };
}

/** @param {{key: string} | {ticket: string}} proof @returns {Promise<v1.ApiKey>} */
export function signIn(proof) {
  return exchange("/auth/sign-in", proof, READ_DEADLINE_MILLIS);
}

export async function signOut() {
  await post("/auth/sign-out", {}, AbortSignal.timeout(READ_DEADLINE_MILLIS));
}

/** @param {v1.BlobRef | undefined} blob */
export function blobUrl(blob) {
  return `/v1/blobs/${encodeURIComponent(blob?.sha256 ?? "")}`;
}
