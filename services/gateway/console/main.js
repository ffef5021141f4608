// Signs in, and shows the page that the address names.

import { setCaller } from "./api/caller.js";
import { ApiError, call, onSignedOut, signIn } from "./api/client.js";
import { fill, h } from "./lib/dom.js";
import { currentRoute, replaceQuery } from "./lib/route.js";
import { refreshNow } from "./lib/tasks.js";
import { failuresPage } from "./pages/failures.js";
import { inboxPage } from "./pages/inbox.js";
import { newTaskPage } from "./pages/new_task.js";
import { poolsPage } from "./pages/pools.js";
import { reviewPage } from "./pages/review.js";
import { sessionsPage } from "./pages/sessions.js";
import { signInPage } from "./pages/sign_in.js";
import { totalsPage } from "./pages/totals.js";
import { sessionPage } from "./session/page.js";
import { keepClocksRunning } from "./ui/clock.js";
import { appFrame } from "./ui/frame.js";
import { failureState, loadingState, notFoundState } from "./ui/states.js";

/** @import { Page, Route } from "./lib/route.js" */

/** Aborting these ends the polls and streams of the signed-in view, and of its page. */
let visit = new AbortController();
let page = new AbortController();
/** @type {ReturnType<typeof appFrame> | undefined} */
let frame;

/** @param {Route} route @param {AbortSignal} signal @returns {Page} */
function pageFor({ path, query }, signal) {
  const session = /^\/(sessions\/[\w-]+)$/.exec(path)?.[1];
  if (session) return sessionPage(session, query, signal);
  if (path === "/" || path === "/sessions") return sessionsPage(query, signal);
  if (path === "/new") return newTaskPage(signal);
  if (path === "/inbox") return inboxPage(signal);
  if (path === "/review") return reviewPage(query, signal);
  if (path === "/failures") return failuresPage(query, signal);
  if (path === "/totals") return totalsPage(query, signal);
  if (path === "/pools") return poolsPage(signal);
  return { title: "No such page", view: notFoundState("No such page", path) };
}

function showPage() {
  page.abort();
  page = new AbortController();
  refreshNow();
  const route = currentRoute();
  frame?.show(route.path, pageFor(route, page.signal));
}

/** @param {HTMLElement} view */
function startVisit(view) {
  visit.abort();
  page.abort();
  visit = new AbortController();
  frame = undefined;
  document.title = "Steadyhand";
  fill(document.body, view);
}

/** @param {v1.ApiKey} key */
function enter(key) {
  startVisit(loadingState());
  setCaller(key);
  frame = appFrame(visit.signal, showSignIn);
  fill(document.body, frame.view);
  showPage();
}

/** @param {string} [notice] */
function showSignIn(notice) {
  startVisit(signInPage(enter, notice));
  document.querySelector("input")?.focus();
}

/** Takes a one-time ticket out of the address, and so out of the browser's history. */
function takeTicket() {
  const { query } = currentRoute();
  const ticket = query.get("ticket");
  if (ticket === null) return undefined;
  query.delete("ticket");
  replaceQuery(query);
  return ticket;
}

/** Anybody can send a link, so a ticket never replaces who is signed in. @param {string} [ticket] */
async function identify(ticket) {
  try {
    return await call("Planner/GetCaller", {});
  } catch (error) {
    const nobody = error instanceof ApiError && error.status === "UNAUTHENTICATED";
    if (nobody && ticket) return signIn({ ticket });
    throw error;
  }
}

async function start(ticket = takeTicket()) {
  startVisit(loadingState());
  try {
    enter(await identify(ticket));
  } catch (error) {
    if (!(error instanceof ApiError) || error.transient || error.busy) {
      const again = () => start(ticket);
      startVisit(h("main", "", failureState("The console cannot start", error, again)));
    } else if (error.status !== "UNAUTHENTICATED") {
      showSignIn(error.message);
    } else {
      showSignIn(ticket && "This link has been used or has expired. Sign in with a key.");
    }
  }
}

onSignedOut((error) => frame && showSignIn(`You are signed out: ${error.message}`));
addEventListener("hashchange", () => {
  if (currentRoute().query.has("ticket")) start();
  else if (frame) showPage();
});
keepClocksRunning();
start();
