// The bar around every page: navigation with its counts, and who is signed in.

import { caller, may } from "../api/caller.js";
import { call, signOut } from "../api/client.js";
import { WAITING } from "../api/filter.js";
import { fill, h, link } from "../lib/dom.js";
import { enumWords } from "../lib/format.js";
import { poll } from "../lib/tasks.js";
import { form, submitButton } from "./forms.js";
import { icon } from "./icons.js";

const MOST_COUNTED = 100;

export function brand() {
  return [h("img", { src: "/console/logo.svg", alt: "" }), h("span", "", "Steadyhand")];
}

/** @param {v1.SessionFilter} filter @param {string} tone @param {AbortSignal} signal */
function countOf(filter, tone, signal) {
  const count = h("span", `count ${tone}`);
  poll(signal, {
    everyMillis: 5000,
    load: (stale) => call("Recorder/ListSessions", { filter, pageSize: MOST_COUNTED }, stale),
    show({ sessions = [], nextPageToken }) {
      count.textContent = sessions.length ? `${sessions.length}${nextPageToken ? "+" : ""}` : "";
    },
  });
  return count;
}

/** @param {AbortSignal} signal @param {() => void} signedOut */
export function appFrame(signal, signedOut) {
  const tabs = [
    link("#/sessions", "", icon("list"), "Sessions"),
    link("#/inbox", "", icon("inbox"), "Inbox", countOf(WAITING, "person", signal)),
    link("#/review", "", icon("alert"), "Review", countOf({ inDoubt: true }, "warn", signal)),
    link("#/failures", "", icon("failed"), "Failures"),
    link("#/totals", "", icon("chart"), "Totals"),
    link("#/pools", "", icon("pool"), "Pools"),
  ];
  const roles = caller.roles?.map((role) => enumWords(role, "ROLE").toLowerCase()).join(", ");
  const home = link("#/sessions", "brand", brand());
  home.ariaLabel = "Steadyhand";
  const bar = h(
    "header",
    "bar",
    home,
    h("nav", { "aria-label": "Pages" }, tabs),
    may("ROLE_RUN") && link("#/new", "button primary", icon("plus"), "New task"),
    h("span", { class: "who", title: `Roles: ${roles}` }, `${caller.owner} · ${caller.tenant}`),
    form("row", () => signOut().then(() => signedOut()), submitButton("Sign out", "quiet")),
  );
  const main = h("main", { tabindex: -1 });
  return {
    view: h("div", "app", bar, main),
    /** @param {string} path @param {import("../lib/route.js").Page} page */
    show(path, page) {
      const address = path === "/" ? "#/sessions" : `#${path}`;
      for (const tab of tabs) tab.ariaCurrent = address.startsWith(tab.hash) ? "page" : null;
      document.title = `${page.title} · Steadyhand`;
      fill(main, page.view);
      main.scrollTop = 0;
      (page.focus ?? main).focus({ preventScroll: true });
    },
  };
}
