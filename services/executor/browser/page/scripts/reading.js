// The text and the HTML of elements.

/**
 * What a field shows, or null for another element.
 * @param {Element} element
 */
function fieldText(element) {
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  }
  if (!(element instanceof HTMLInputElement)) return null;
  if (element.type === "file") return [...(element.files ?? [])].map((f) => f.name).join(", ");
  return ["password", "hidden", "checkbox", "radio"].includes(element.type) ? "" : element.value;
}

/**
 * The visible text, with a line for each block and a tab between a table's cells.
 * @param {Element} root
 * @param {boolean} withFields Whether what fields hold counts as text.
 * @returns {Piece[]}
 */
function visibleText(root, withFields) {
  /** @type {Piece[]} */
  const pieces = [];
  // What separates the next text from the last, which only counts between two texts.
  let gap = "";
  /** @param {string} wanted */
  const separate = (wanted) => {
    if (wanted === "\t" && !gap.includes("\n")) gap = `${gap.replace(" ", "")}\t`;
    else if (wanted === "\n" ? !gap.includes("\n") : gap === "") gap = wanted;
  };
  /** @param {Piece} piece */
  const add = (piece) => {
    if (piece === "") return;
    if (pieces.length > 0 && gap !== "") pieces.push(gap);
    pieces.push(piece);
    gap = "";
  };
  /**
   * @param {string} text
   * @param {CSSStyleDeclaration} style
   */
  const addText = (text, style) => {
    if (style.getPropertyValue("white-space-collapse") !== "collapse") return add(text);
    const squeezed = squeeze(text);
    if (squeezed.startsWith(" ")) separate(" ");
    add(squeezed.replace(/^ | $/g, ""));
    if (squeezed.endsWith(" ")) separate(" ");
  };
  /** @param {Element} element */
  const visit = (element) => {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility()) return;
    const shown = style.visibility === "visible";
    const isCell = style.display === "table-cell";
    const isBlock = isFrame(element) || !(isCell || /^(inline|contents|ruby)/.test(style.display));
    const isOpenList =
      element instanceof HTMLSelectElement && (element.multiple || element.size > 1);
    const field = isOpenList && !withFields ? null : fieldText(element);
    if (isBlock) separate("\n");
    if (element.localName === "br") {
      gap = `${gap.replace(/[ \t]/g, "")}\n`;
    } else if (isFrame(element)) {
      if (isVisible(element)) add({ frame: keep(element) });
    } else if (field !== null) {
      separate(" ");
      if (shown && (withFields || element.matches("[type=submit], [type=button], [type=reset]"))) {
        add(field);
      }
      separate(" ");
    } else {
      const folded = element instanceof HTMLDetailsElement && !element.open;
      const draws = shown && !folded && style.contentVisibility !== "hidden";
      for (const child of drawnChildren(element)) {
        if (child instanceof Element) visit(child);
        else if (child instanceof Text && draws) addText(child.data, style);
      }
    }
    if (isBlock) separate("\n");
    else if (isCell) separate("\t");
  };
  visit(root);
  return pieces;
}

/** @param {Element} element */
const ownText = (element) =>
  plain(
    visibleText(element, false)
      .filter((piece) => typeof piece === "string")
      .join(""),
  );

/**
 * @param {Node} node
 * @param {Piece[]} pieces
 */
function addHtml(node, pieces) {
  /** @param {string} text */
  const escaped = (text) =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  if (node instanceof Text) {
    pieces.push(node.parentElement?.matches("script, style") ? node.data : escaped(node.data));
  }
  if (node instanceof Comment) pieces.push(`<!--${node.data}-->`);
  if (!(node instanceof Element)) return;
  pieces.push(`<${node.localName}`);
  for (const { name, value } of builtIn(node, "attributes")) {
    // Some frameworks copy a password into this attribute.
    if (name === "value" && node.matches("input[type=password]")) continue;
    pieces.push(` ${name}="${escaped(value).replaceAll('"', "&quot;")}"`);
  }
  pieces.push(">");
  if (node.matches("area,base,br,col,embed,hr,img,input,link,meta,source,track,wbr")) return;
  if (node.shadowRoot) {
    pieces.push('<template shadowrootmode="open">');
    for (const child of node.shadowRoot.childNodes) addHtml(child, pieces);
    pieces.push("</template>");
  }
  if (isFrame(node)) pieces.push({ frame: keep(node) });
  for (const child of (node instanceof HTMLTemplateElement ? node.content : node).childNodes) {
    addHtml(child, pieces);
  }
  pieces.push(`</${node.localName}>`);
}

/**
 * Joins neighbouring texts, which makes the answer much shorter.
 * @param {Piece[]} pieces
 */
function joined(pieces) {
  /** @type {Piece[]} */
  const few = [];
  for (const piece of pieces) {
    const last = few.at(-1);
    if (typeof piece === "string" && typeof last === "string") few[few.length - 1] = last + piece;
    else few.push(piece);
  }
  return few;
}

const readingMethods = {
  /** @param {number} index */
  describe(index) {
    const element = at(index);
    const id = builtIn(element, "id") ? `#${builtIn(element, "id")}` : "";
    const kind = element.classList[0] ? `.${element.classList[0]}` : "";
    const label = ["aria-label", "placeholder", "name", "alt"].map((n) => element.getAttribute(n));
    const text = ownText(element) || label.find(Boolean) || "";
    return { tag: element.localName + (id || kind), text, visible: isVisible(element) };
  },

  /** @param {number | null} index */
  text(index) {
    const root = index === null ? document.documentElement : at(index);
    const field = fieldText(root);
    return field === null ? joined(visibleText(root, true)) : [field];
  },

  /** @param {number | null} index */
  html(index) {
    /** @type {Piece[]} */
    const pieces = [];
    addHtml(index === null ? document.documentElement : at(index), pieces);
    return joined(pieces);
  },
};
