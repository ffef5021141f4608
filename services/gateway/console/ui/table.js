import { h } from "../lib/dom.js";

/** @param {string[]} headings @param {HTMLElement} body @param {string} [className] */
export function table(headings, body, className = "") {
  const cells = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h("div", "table", h("table", className, h("thead", "", h("tr", "", cells)), body));
}
