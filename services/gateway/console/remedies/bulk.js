// A change to all that a filter covers: counts them, asks, goes page by page, and reports.

import { sessionsCovered, upTo } from "../api/filter.js";
import { fill, h } from "../lib/dom.js";
import { counted, titleOf } from "../lib/format.js";
import { refreshNow } from "../lib/tasks.js";
import { openDialog, showDialog } from "../ui/dialogs.js";
import { submitButton } from "../ui/forms.js";
import { badge } from "../ui/status.js";

/** @import { Child } from "../lib/dom.js" */
/** @typedef {{name: string, status: import("../ui/status.js").Status, detail?: Child}} Fate */

/**
 * @typedef {object} Remedy
 * @property {Child} fields
 * @property {(filter: v1.SessionFilter, pageToken: string) =>
 *   Promise<{fates: Fate[], nextPageToken?: string}>} applyToPage
 */

/** In a new tab, so that the report stays. @param {string} name @param {string} className @param {string} text */
export function sessionLink(name, className, text) {
  return h("a", { href: `#/${name}`, class: className, target: "_blank" }, text);
}

/** @param {HTMLElement} title @param {v1.Session | undefined} session @param {Child[]} rest */
function sessionLine(title, session, ...rest) {
  const key = session?.spec?.businessKey;
  return h("li", "", title, h("div", "row tight muted", key && h("code", "", key), ...rest));
}

/** @param {string} label @param {HTMLElement[]} lines */
function roster(label, lines) {
  return h("ul", { class: "roster", "aria-label": label, tabindex: 0 }, lines);
}

/** @param {Fate[]} fates @param {v1.Session[]} sessions */
function report(fates, sessions) {
  const byName = new Map(sessions.map((session) => [session.name, session]));
  const refusedFirst = fates.toSorted(
    (a, b) => Number(b.status.tone === "bad") - Number(a.status.tone === "bad"),
  );
  const labels = fates.map(({ status }) => status.label);
  const tally = [...new Set(labels)].map(
    (label) => `${label}: ${counted(labels.filter((one) => one === label).length, "session")}.`,
  );
  const untouched = sessions.length - fates.length;
  if (untouched > 0) tally.push(`Left alone: ${counted(untouched, "session")}.`);
  const lines = refusedFirst.map(({ name, status, detail }) => {
    const session = byName.get(name);
    const title = sessionLink(name, "task", session ? titleOf(session) : name);
    return sessionLine(title, session, badge(status), detail);
  });
  showDialog("What became of them", h("p", "", tally.join(" ")), roster("Outcomes", lines));
}

/**
 * @param {v1.SessionFilter} wanted @param {AbortSignal} signal
 * @param {{verb: string, none: string, remedy: (sessions: v1.Session[]) => Remedy}} how
 */
export async function confirmForAll(wanted, signal, { verb, none, remedy }) {
  const sessions = await sessionsCovered(wanted, signal);
  if (sessions.length === 0)
    return showDialog(`Nothing to ${verb.toLowerCase()}`, h("p", "", none));
  const filter = upTo(wanted, sessions);
  const shown = new Set(sessions.map(({ name }) => name));
  const { fields, applyToPage } = remedy(sessions);
  const progress = h("p", { class: "muted", role: "status" });
  /** @type {Fate[]} */
  const fates = [];
  let pageToken = "";

  // After an error, the next submit goes on at the page that failed.
  const submit = async () => {
    // An older session may have ended since, and nobody has looked into that one.
    const now = fates.length === 0 ? await sessionsCovered(filter, signal) : [];
    if (now.some(({ name }) => !shown.has(name))) {
      throw new Error("More sessions match than were counted. Close this, and look again.");
    }
    while (dialog.open && dialog.isConnected) {
      const page = await applyToPage(filter, pageToken);
      fates.push(...page.fates);
      pageToken = page.nextPageToken ?? "";
      fill(progress, `${fates.length} of ${sessions.length} are done. Closing stops the rest.`);
      refreshNow();
      if (!pageToken) break;
    }
  };
  const done = () => signal.aborted || report(fates, sessions);
  const all = `${verb} ${counted(sessions.length, "session")}`;
  const dialog = openDialog(
    { title: `${all}?`, confirm: submitButton(all), submit, done },
    roster(
      "Sessions covered",
      sessions.map((session) => sessionLine(h("p", "task", titleOf(session)), session)),
    ),
    fields,
    progress,
  );
}
