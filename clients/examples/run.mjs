// Hands a task over through the gateway, with no dependency: node run.mjs TASK
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Every attempt has the same headers, so a call with an idempotency key takes effect once.
 * @param {string} method
 * @param {object} request
 * @param {Record<string, string>} headers
 */
async function call(method, request, headers = {}) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`${process.env.STEADYHAND_GATEWAY}/v1/Planner/${method}`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${process.env.STEADYHAND_API_KEY}`,
        "Content-Type": "application/json",
        ...headers,
      },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(60_000),
    }).catch((error) => new Response(String(error.cause ?? error), { status: 503 }));
    if (response.ok) return response.json();
    const failure = await response.text();
    if (attempt === 5 || ![429, 502, 503, 504].includes(response.status)) {
      throw new Error(`${method}: ${failure}`);
    }
    await sleep(1000 * (Number(response.headers.get("Retry-After")) || attempt));
  }
}

const spec = { goals: [{ task: process.argv[2] }] };
let session = await call("CreateSession", { spec }, { "Idempotency-Key": randomUUID() });
while (!session.result) session = await call("WaitSession", { name: session.name, timeout: "30s" });

// A session that failed is an answer, not an error of the call.
if (session.state === "SESSION_STATE_SUCCEEDED") {
  console.log(`${session.result.verification}: ${session.result.message}`);
} else {
  console.error(`${session.state}: ${session.result.message}`);
  process.exitCode = 1;
}
