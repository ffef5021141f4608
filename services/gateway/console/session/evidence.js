// Saves a session's evidence, once all of it has arrived.

import { may } from "../api/caller.js";
import { post } from "../api/client.js";
import { h } from "../lib/dom.js";
import { taskButton } from "../ui/dialogs.js";

const DEADLINE_MILLIS = 30 * 60_000;
// A browser does not say when it has read the address that it is to save.
const SAVING_MILLIS = 60_000;

/** @param {string | undefined} session */
async function saveEvidence(session) {
  const deadline = AbortSignal.timeout(DEADLINE_MILLIS);
  const response = await post("/v1/Recorder/ExportSession", { session }, deadline);
  const archive = await response.blob().catch(() => {
    throw new Error("The archive broke off, so nothing was saved. Try again.");
  });
  const download = /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  const href = URL.createObjectURL(archive);
  h("a", { href, download: download ?? "evidence.tar" }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MILLIS);
}

/** @param {v1.Session} session */
export function evidenceButton({ name }) {
  return may("ROLE_AUDIT") && taskButton("download", "Download evidence", () => saveEvidence(name));
}
