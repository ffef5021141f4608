// Builds elements. A string always becomes a text node, so data can never become markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | EventListener>} Attributes */

/** @param {Element} element @param {Attributes | string} attributes A string is the class. */
function decorate(element, attributes) {
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes | string} [attributes] @param {Child[]} children
 */
export function h(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  decorate(element, attributes);
  fill(element, ...children);
  return element;
}

/** @param {string} tag @param {Attributes | string} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  decorate(element, attributes);
  fill(element, ...children);
  return element;
}

/** @param {string} href @param {string} className @param {Child[]} children */
export function link(href, className, ...children) {
  return h("a", { href, class: className || undefined }, ...children);
}

/**
 * Returns a function that refills `element` only when `version` differs from the time before, so
 * that a refresh leaves focus, selection and typed text alone.
 * @param {Element} element
 * @returns {(version: unknown, render: () => Child) => void}
 */
export function slot(element) {
  /** @type {string | undefined} */
  let shown;
  return (version, render) => {
    const next = JSON.stringify([version]);
    if (next !== shown) fill(element, render());
    shown = next;
  };
}

/**
 * The same for a list, item by item. Items that keep their key and version keep their element.
 * @template Item
 * @param {Element} parent
 * @param {{key: (item: Item) => unknown, version?: (item: Item) => unknown,
 *   render: (item: Item) => HTMLElement}} how
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, { key, version, render }) {
  /** @type {Map<unknown, {version: string, element: HTMLElement}>} */
  let shown = new Map();
  return (items) => {
    const before = shown;
    shown = new Map();
    let refocus;
    for (const item of items) {
      const old = before.get(key(item));
      const next = JSON.stringify([version?.(item)]);
      const row = old?.version === next ? old : { version: next, element: render(item) };
      if (row !== old && old?.element.contains(document.activeElement)) refocus = row.element;
      shown.set(key(item), row);
    }
    for (const [id, old] of before) if (shown.get(id) !== old) old.element.remove();
    let place = parent.firstChild;
    for (const { element } of shown.values()) {
      if (element === place) place = place.nextSibling;
      else parent.insertBefore(element, place);
    }
    refocus?.querySelector("a")?.focus({ preventScroll: true });
  };
}

/** Returns a function that has `draw` run once before the next paint. @param {() => void} draw */
export function oncePerFrame(draw) {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      draw();
    });
  };
}

/** @param {Element} element @param {AbortSignal} signal @param {() => void} resized */
export function onResize(element, signal, resized) {
  const observer = new ResizeObserver(oncePerFrame(resized));
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}
