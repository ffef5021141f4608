// The scripts of this folder share one scope, in an isolated world of one document, out of reach of
// the page's own. The executor calls their methods, and names elements by their index in `kept`.

/**
 * @typedef {{ x: number, y: number }} Spot
 * @typedef {{ obstacle: string, by?: number }} Obstacle `by` is what covers the element.
 * @typedef {string | { frame: number }} Piece
 */

/** @type {Element[]} */
const kept = [];
/** @param {Element} element */
const keep = (element) => kept.push(element) - 1;
/** @param {number} index */
const at = (index) => /** @type {HTMLElement} */ (kept[index]);

/** @param {string} text */
const squeeze = (text) => text.replace(/[ \t\r\n\f]+/g, " ");
/** @param {string} text */
const plain = (text) => text.replace(/\s+/g, " ").trim();
/** @param {Node} node */
const isFrame = (node) => node instanceof HTMLIFrameElement || node instanceof HTMLFrameElement;

/**
 * Reads a property past a form's fields, whose names hide those of the form itself.
 * @template {object} T
 * @template {keyof T} K
 * @param {T} object
 * @param {K} name
 * @returns {T[K]}
 */
const builtIn = (object, name) => Reflect.get(Object.getPrototypeOf(object), name, object);

/**
 * The children as they are drawn: those of a shadow tree, or what is put into a slot.
 * @param {Node} node
 * @returns {Node[]}
 */
function drawnChildren(node) {
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  return [...((node instanceof Element && node.shadowRoot) || node).childNodes];
}

/**
 * The element and all around it, as they are drawn.
 * @param {Element} element
 */
function lineage(element) {
  const line = [];
  for (let next = /** @type {Element | null} */ (element); next; ) {
    line.push(next);
    const parent = /** @type {Node | null} */ (builtIn(next, "parentNode"));
    /** @type {Element | null} */
    const outer = parent instanceof ShadowRoot ? parent.host : builtIn(next, "parentElement");
    next = builtIn(next, "assignedSlot") ?? outer;
  }
  return line;
}

/**
 * All elements in the order of the source, with those of open shadow trees.
 * @param {Document | ShadowRoot} root
 * @returns {Element[]}
 */
function allElements(root = document) {
  return [...root.querySelectorAll("*")].flatMap((element) =>
    element.shadowRoot ? [element, ...allElements(element.shadowRoot)] : element,
  );
}

/**
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function boxes(element) {
  const own = [...element.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  if (own.length > 0 || getComputedStyle(element).display !== "contents") return own;
  return drawnChildren(element).flatMap((child) => {
    if (child instanceof Element) return boxes(child);
    const range = document.createRange();
    range.selectNode(child);
    return [...range.getClientRects()];
  });
}

/** @param {Element} element */
function isVisible(element) {
  const style = getComputedStyle(element);
  const drawn = style.display === "contents" || element.checkVisibility();
  return drawn && style.visibility === "visible" && boxes(element).length > 0;
}

/** @param {Element} element */
const isDisabled = (element) =>
  lineage(element).some((one) => one.matches(":disabled:not(fieldset), [aria-disabled=true]"));

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

const elementsMethods = {
  element: at,

  /** @param {Node} node */
  adopt(node) {
    const root = node.getRootNode();
    const holder = node.parentElement ?? (root instanceof ShadowRoot && root.host);
    const element = node instanceof Element ? node : holder || document.documentElement;
    return node.isConnected ? { index: keep(element) } : {};
  },

  /** `birth` tells this document from others that its frame has had. */
  identity: () => ({ birth: String(performance.timeOrigin), origin }),

  frames: () =>
    allElements()
      .filter((element) => isFrame(element) && isVisible(element))
      .map((element) => ({ frame: keep(element) })),

  focus() {
    const element = focused();
    return element && isFrame(element) ? { frame: keep(element) } : {};
  },
};
