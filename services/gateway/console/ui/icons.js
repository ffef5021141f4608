import { svg } from "../lib/dom.js";

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";

/** Strokes on a 24 by 24 grid. */
const PATHS = {
  again: "M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 3.5v5h-5",
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  brake: `${RING}M10 9v6M14 9v6`,
  chart: "M4 20h16M7 16v-5M12 16V5M17 16V8.5",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clipboard: "M8.5 5H5v16h14V5h-3.5M8.5 3h7v4h-7z",
  clock: `${RING}M12 7v5l3 2`,
  cross: "M6 6l12 12M18 6 6 18",
  done: `${RING}M8 12.5l3 3 5-6`,
  download: "M12 4v11M7.5 10.5 12 15l4.5-4.5M5 20h14",
  drag: "M5 19 19 5M11 5h8v8",
  failed: `${RING}M9 9l6 6M15 9l-6 6`,
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  flag: "M5 21V4h13l-3 4.5 3 4.5H5",
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18`,
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  keyboard: "M2.5 6h19v12h-19zM7 10h.1M12 10h.1M17 10h.1M8 14.5h8",
  left: "m14.5 6-6 6 6 6",
  link: "M9 15l6-6M11 6.5l1.5-1.5a4.5 4.5 0 0 1 6.5 6.5L17.5 13M13 17.5 11.5 19A4.5 4.5 0 0 1 5 12.5L6.5 11",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.1M4.5 12h.1M4.5 18h.1",
  lock: "M5 11h14v9.5H5zM8 11V7.5a4 4 0 0 1 8 0V11",
  message: "M4 5h16v11H10l-4 4v-4H4z",
  model: "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
  person: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4.5 21a7.5 6 0 0 1 15 0",
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  pointer: "M6 3.5v15l4.3-3.7 2.7 5.7 2.6-1.2-2.7-5.7 5.6-.6z",
  pool: "M3.5 4h17v6.5h-17zM3.5 13.5h17V20h-17zM7 7.2h.1M7 16.8h.1",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.8v.2`,
  right: "m9.5 6 6 6-6 6",
  screen: "M3 4.5h18v12H3zM8.5 20.5h7M12 16.5v4",
  scroll: "M12 3.5v17M8 7.5l4-4 4 4M8 16.5l4 4 4-4",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5 20.5 20.5",
  shield: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM8.8 12l2.4 2.4 4-4.6",
  skipped: `${RING}M8 12h8`,
  terminal: "m5 7 5 5-5 5M12.5 17.5H19",
  text: "M5 7V5h14v2M12 5v14M9 19h6",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
