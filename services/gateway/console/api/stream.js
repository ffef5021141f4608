// Reads server-sent events through `fetch`, since `EventSource` hides why a stream failed.

import { messageOf } from "../lib/format.js";
import { pause } from "../lib/tasks.js";
import { ApiError, failureOf, post, unreachable } from "./client.js";

const LONGEST_LINE = 16 << 20;
// The gateway sends a comment every 5 s, so a longer silence is a dead connection.
const LONGEST_SILENCE_MILLIS = 15_000;
const LONGEST_RETRY_MILLIS = 5000;

/** @param {string} path @param {object} request @param {AbortSignal} signal */
function connect(path, request, signal) {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), LONGEST_SILENCE_MILLIS);
  return post(path, request, AbortSignal.any([signal, silence.signal])).finally(() =>
    clearTimeout(timer),
  );
}

/** @param {Response} response */
async function* linesOf(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const close = () => reader.cancel().catch(() => {});
  let unfinished = "";
  try {
    for (;;) {
      const silence = setTimeout(close, LONGEST_SILENCE_MILLIS);
      const { value } = await reader.read().catch(() => ({ value: undefined }));
      clearTimeout(silence);
      if (value === undefined) return;
      const lines = value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      if (unfinished.length > LONGEST_LINE) throw new Error("A message is larger than 16 MiB.");
      yield* lines;
    }
  } finally {
    close();
  }
}

/** Yields each message's JSON. It throws unless the stream ends properly. @param {Response} response */
async function* messagesOf(response) {
  let event = "";
  let data = "";
  for await (const line of linesOf(response)) {
    if (line.startsWith("event:")) event = line.slice("event:".length).trim();
    if (line.startsWith("data:")) data += line.slice("data:".length);
    if (line !== "") continue;
    if (event === "end") return;
    if (event === "failure") throw failureOf(JSON.parse(data).error);
    if (data) yield JSON.parse(data);
    event = data = "";
  }
  throw unreachable();
}

/**
 * Follows a stream to its end or to an abort, and connects again after a passing fault.
 * @template {keyof v1.Streams} Method
 * @param {Method} method
 * @param {AbortSignal} signal
 * @param {object} how
 * @param {() => v1.Streams[Method][0]} how.request Asked for each connection, so that it can resume.
 * @param {(message: v1.Streams[Method][1]) => void} how.receive
 * @param {(trouble: string) => void} how.report Gets what is wrong, and "" once nothing is.
 */
export async function follow(method, signal, { request, receive, report }) {
  let delay = 0;
  while (!signal.aborted) {
    try {
      const response = await connect(`/v1/${method}`, request(), signal);
      report("");
      for await (const message of messagesOf(response)) {
        delay = 0;
        receive(message);
      }
      return;
    } catch (error) {
      if (signal.aborted) return;
      const passing = error instanceof ApiError && (error.transient || error.busy);
      if (!passing) return report(`Updates have stopped: ${messageOf(error)}`);
      report(`Reconnecting. ${error.message}`);
    }
    delay = Math.min(2 * delay + 250, LONGEST_RETRY_MILLIS);
    await pause(delay, signal);
  }
}
