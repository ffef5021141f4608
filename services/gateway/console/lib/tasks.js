// Background work, which runs only while its page is open and its tab can be seen.

/** Ends early, without an error, on an abort. @param {number} millis @param {AbortSignal} [signal] */
export function pause(millis, signal) {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve(undefined);
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : millis);
    signal?.addEventListener("abort", end);
  });
}

/**
 * Starts `task` whenever the tab is shown, and aborts it whenever the tab is hidden. A browser has
 * six HTTP/1.1 connections to a host for all its tabs, which hidden ones would use up.
 * @param {AbortSignal} signal @param {(signal: AbortSignal) => unknown} task
 */
export function whileVisible(signal, task) {
  let run = new AbortController();
  const restart = () => {
    run.abort();
    run = new AbortController();
    if (!document.hidden && !signal.aborted) task(run.signal);
  };
  document.addEventListener("visibilitychange", restart, { signal });
  signal.addEventListener("abort", restart);
  restart();
}

const refreshes = new EventTarget();

/** Has every poll ask again now, as after a change. */
export function refreshNow() {
  refreshes.dispatchEvent(new Event("refresh"));
}

/**
 * @template Value
 * @param {AbortSignal} signal
 * @param {{load: (signal: AbortSignal) => Promise<Value>, show: (value: Value) => void,
 *   fail?: (error: unknown) => void, everyMillis?: number}} how
 */
export function poll(signal, { load, show, fail, everyMillis = 2000 }) {
  whileVisible(signal, async (visible) => {
    while (!visible.aborted) {
      const round = new AbortController();
      const stale = AbortSignal.any([visible, round.signal]);
      refreshes.addEventListener("refresh", () => round.abort(), { signal: stale });
      try {
        show(await load(stale));
      } catch (error) {
        if (!stale.aborted) fail?.(error);
      }
      await pause(everyMillis, stale);
      round.abort();
    }
  });
}
