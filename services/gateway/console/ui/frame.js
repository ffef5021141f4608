// The bar around every page: navigation, the inbox's count and who is signed in.

import { caller, may } from "../api/caller.js";
import { signOut } from "../api/client.js";
import { fill, h, link } from "../lib/dom.js";
import { enumWords } from "../lib/format.js";
import { poll } from "../lib/tasks.js";
import { loadInbox } from "../pages/inbox.js";
import { form, submitButton } from "./forms.js";
import { icon } from "./icons.js";

export function brand() {
  return [h("img", { src: "/console/logo.svg", alt: "" }), h("span", "", "Steadyhand")];
}

/** @param {AbortSignal} signal @param {() => void} signedOut */
export function appFrame(signal, signedOut) {
  const count = h("span", "count");
  poll(signal, {
    everyMillis: 5000,
    load: loadInbox,
    show({ sessions = [], nextPageToken }) {
      count.textContent = sessions.length ? `${sessions.length}${nextPageToken ? "+" : ""}` : "";
    },
  });
  const tabs = [
    link("#/sessions", "", icon("list"), "Sessions"),
    link("#/inbox", "", icon("inbox"), "Inbox", count),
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
