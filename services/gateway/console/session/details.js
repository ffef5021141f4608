// Everything about one entry but its pictures.

import { h } from "../lib/dom.js";
import { counted, dollars, enumWords, millisOf, numeral, span, textOf } from "../lib/format.js";
import { inFull } from "../ui/actions.js";
import { browserNews, wordsSeen } from "./sightings.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Entry } from "./timeline.js" */

/** @param {string} title @param {Child[]} content */
const part = (title, ...content) => h("section", "part", h("h3", "", title), ...content);

/** @param {string} text @param {string} [className] */
const block = (text, className) => h("pre", { class: className, tabindex: 0 }, text);

/** @param {{reasoning?: string, text?: string}} reply */
export function modelWords({ reasoning, text }) {
  return [
    reasoning && part("Reasoning", h("p", "prose reasoning", reasoning)),
    text && part("The model says", h("p", "prose", text)),
  ];
}

/** @param {Entry} entry */
function terminal({ action, result }) {
  const command = action?.shell?.command ? `$ ${action.shell.command}\n` : "";
  const text = command + textOf(result?.output);
  const omitted = Number(result?.omittedOutputBytes ?? 0);
  const note = omitted > 0 && h("small", "", `${counted(omitted, "byte")} are left out.`);
  const cut = result?.nextOffset && h("small", "", `It goes on from offset ${result.nextOffset}.`);
  return text && part("Output", block(text, "terminal"), cut || note);
}

/** @param {v1.Usage} usage */
function tokens({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }) {
  const cached = Number(cacheReadTokens ?? 0);
  const sent = Number(inputTokens ?? 0) + Number(cacheWriteTokens ?? 0) + cached;
  return `${numeral(sent)} in (${numeral(cached)} cached), ${numeral(outputTokens)} out`;
}

/** @param {Entry} entry @param {v1.Session} session */
function facts({ time, actor, result, reply, spentMicros }, session) {
  const since = span(time - Date.parse(session.createTime ?? ""));
  const usage = reply?.usage;
  /** @type {[string, string | false | undefined][]} */
  const all = [
    ["When", `${new Date(time).toLocaleTimeString()}, ${since} in`],
    ["By", actor],
    ["Page", result?.browser?.title],
    ["URL", result?.browser?.url],
    ["HTTP status", result?.browser?.httpStatus?.toString()],
    ["Took", result?.duration && span(millisOf(result.duration))],
    ["Screen", enumWords(result?.settling, "SETTLING")],
    ["Exit status", result?.exitStatus?.toString()],
    ["Model call", reply && `${span(millisOf(reply.duration))}, ${dollars(usage?.costMicros)}`],
    ["Tokens", usage && tokens(usage)],
    ["Cost so far", spentMicros > 0 && dollars(spentMicros)],
  ];
  const pairs = all.flatMap(([name, value]) =>
    value ? [h("dt", "", name), h("dd", "", value)] : [],
  );
  return h("dl", "facts", pairs);
}

/** Filled on demand, since a record can be large. @param {Entry} entry */
function rawRecord({ action, result, event }) {
  const view = h("details", "raw", h("summary", "", "Record as JSON"));
  const fillIn = () =>
    view.append(block(JSON.stringify(action ? { action, result } : event, null, 2)));
  view.addEventListener("toggle", fillIn, { once: true });
  return view;
}

/** @param {v1.Action} action */
function enteredText({ typeText, paste, writeClipboard, browser }) {
  return (typeText ?? paste ?? writeClipboard ?? browser?.typeText)?.text ?? browser?.fill?.value;
}

/** @param {v1.ActionResult} result */
function sightings({ resolved, approval, observation, browser }) {
  const [read, news] = [observation && wordsSeen(observation), browser && browserNews(browser)];
  return [
    resolved && part("Resolved to", block(resolved.map(inFull).join("\n"))),
    approval && part("Would need approval", h("p", "prose", approval.rules?.join(", "))),
    observation && part("Observed", h("p", "prose", observation.summary), read && block(read)),
    news && part("Browser", block(news)),
  ];
}

/** @param {Entry} entry @param {v1.Session} session */
export function details(entry, session) {
  const { status, result, action, actions, text, code, reply, event } = entry;
  const remark = [result?.message, status?.meaning].filter(Boolean).join(" ");
  const byCaller = action && !action.screenshot && session.spec?.mode === "MODE_PREDICT";
  const asked = action ? enteredText(action) && inFull(action) : actions?.map(inFull).join("\n");
  const story = h(
    "div",
    "stack",
    remark && h("p", `notice prose ${status?.tone === "good" ? "plain" : status?.tone}`, remark),
    text && part(event.goalJudged ? "Finding" : entry.title, h("p", "prose", text)),
    asked && part(action ? "Input" : "Proposed", block(asked)),
    code && part("Content", block(code)),
    result && sightings(result),
    terminal(entry),
    reply && modelWords(reply),
    entry.note && part("The caller’s note", h("p", "prose", entry.note)),
    byCaller && h("small", "", "The caller acts on its own screen, and the outcome is its word."),
    rawRecord(entry),
  );
  return [story, facts(entry, session)];
}
