// Runs in an isolated world of one document, out of reach of the page's scripts. Its value is the
// object whose methods the executor calls. Elements are named by their index in `kept`.
(() => {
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
      const parent = /** @type {Node | null} */ (next.parentNode);
      next = next.assignedSlot ?? (parent instanceof ShadowRoot ? parent.host : next.parentElement);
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

  /** @param {Element} element */
  const isTickable = (element) =>
    element.matches("[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]");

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
      const field = fieldText(element);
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
    for (const { name, value } of node.attributes) {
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

  /**
   * As `matches`, but a space in the selector also leads into a shadow tree.
   * @param {Element} element
   * @param {string} css
   * @returns {boolean}
   */
  function matchesThroughHosts(element, css) {
    if (element.matches(css)) return true;
    const root = element.getRootNode();
    if (!(root instanceof ShadowRoot)) return false;
    return [...css.matchAll(/(?<=[^\s,>+~])\s+(?=[^\s,>+~])/g)].some(({ index }) => {
      const [outer, inner] = [css.slice(0, index), css.slice(index)];
      // Neither holds for a space within quotes or brackets.
      if (!CSS.supports(`selector(${outer})`) || !CSS.supports(`selector(${inner})`)) return false;
      return (
        element.matches(inner) && lineage(root.host).some((one) => matchesThroughHosts(one, outer))
      );
    });
  }

  /**
   * The innermost visible elements whose text holds `wanted`, which is plain and in lower case.
   * @param {Element} element
   * @param {string} wanted
   * @returns {Element[]}
   */
  function holdersOfText(element, wanted) {
    if (!ownText(element).toLowerCase().includes(wanted)) return [];
    const inner = drawnChildren(element).flatMap((child) =>
      child instanceof Element ? holdersOfText(child, wanted) : [],
    );
    return inner.length > 0 ? inner : [element];
  }

  /** A frame that is out of sight is not drawn, so this does not wait for ever. */
  const nextDrawing = () =>
    new Promise((resolve) => {
      requestAnimationFrame(resolve);
      setTimeout(resolve, 200);
    });

  /** @param {Element} element */
  async function isStill(element) {
    const place = () => JSON.stringify(boxes(element));
    await nextDrawing();
    const before = place();
    await nextDrawing();
    return place() === before;
  }

  /**
   * What a click at `spot` would land on.
   * @param {Spot} spot
   */
  function elementAt({ x, y }) {
    let hit = document.elementFromPoint(x, y);
    while (hit?.shadowRoot) {
      const inner = hit.shadowRoot.elementFromPoint(x, y);
      if (!inner || inner === hit) break;
      hit = inner;
    }
    return hit;
  }

  /**
   * The first of `spots` at which the element would get a click.
   * @param {Element} element
   * @param {Spot[]} spots
   * @returns {Spot | Obstacle}
   */
  function firstUncovered(element, spots) {
    const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
    const control = lineage(element).find((one) => one.matches("button, a[href], [role=button]"));
    // Text that is put into a slot is hit as the slot's host.
    const root = element.getRootNode();
    const host = element instanceof HTMLSlotElement && root instanceof ShadowRoot && root.host;
    /** @type {Element | null} */
    let cover = null;
    for (const spot of spots) {
      const hit = elementAt(spot);
      const takers = hit ? lineage(hit) : [];
      if (hit === host || [element, control, ...labels].some((e) => e && takers.includes(e))) {
        return spot;
      }
      cover ??= hit;
    }
    return cover ? { obstacle: "is covered by", by: keep(cover) } : { obstacle: "is out of view" };
  }

  /**
   * Places on what is in view of a box, the middle first.
   * @param {DOMRect} box
   * @returns {Spot[]}
   */
  function spotsOn(box) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (left >= right || top >= bottom) return [];
    const shares = [0.5, 0.2, 0.8];
    return shares.flatMap((down) =>
      shares.map((across) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down })),
    );
  }

  /**
   * A label stands for its field.
   * @param {number} index
   */
  function fieldAt(index) {
    const element = at(index);
    return (element instanceof HTMLLabelElement && element.control) || element;
  }

  /**
   * @param {HTMLSelectElement} list
   * @param {string} value
   */
  function optionFor(list, value) {
    const options = [...list.options];
    return (
      options.find((option) => plain(option.label) === plain(value)) ??
      options.find((option) => option.value === value)
    );
  }

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  return {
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

    /**
     * The matches and the frames, in order. A match of a whole text is `exact`.
     * @param {"css" | "text"} kind
     * @param {string} query
     */
    select(kind, query) {
      const wanted = plain(query).toLowerCase();
      const holders = new Set(kind === "text" ? holdersOfText(document.documentElement, wanted) : []);
      try {
        if (kind === "css") document.querySelector(query);
      } catch {
        return { invalid: true };
      }
      const found = [];
      for (const element of allElements()) {
        if (kind === "css" ? matchesThroughHosts(element, query) : holders.has(element)) {
          const exact = kind === "css" || ownText(element).toLowerCase() === wanted;
          found.push({ index: keep(element), exact });
        }
        if (isFrame(element) && isVisible(element)) found.push({ frame: keep(element) });
      }
      return { found };
    },

    /** @param {number} index */
    describe(index) {
      const element = at(index);
      const id = element.id ? `#${element.id}` : "";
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

    /**
     * @param {number} index
     * @param {ScrollLogicalPosition} block
     */
    reveal(index, block) {
      if (!isVisible(at(index))) return { obstacle: "is not visible" };
      const boxed = lineage(at(index)).find((one) => one.getClientRects().length > 0);
      boxed?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      return {};
    },

    /**
     * Where the element can be clicked.
     * @param {number} index
     * @param {boolean} mustBeEnabled
     * @returns {Promise<Spot | Obstacle>}
     */
    async aim(index, mustBeEnabled) {
      const element = at(index);
      const still = await isStill(element);
      if (!isVisible(element)) return { obstacle: "is not visible" };
      if (mustBeEnabled && isDisabled(fieldAt(index))) return { obstacle: "is disabled" };
      if (!still) return { obstacle: "keeps moving" };
      return firstUncovered(element, boxes(element).flatMap(spotsOn));
    },

    /**
     * Where a place within a frame is in this document.
     * @param {number} index
     * @param {number} x
     * @param {number} y
     * @returns {Promise<Spot | Obstacle>}
     */
    async aimThrough(index, x, y) {
      const frame = at(index);
      if (!(await isStill(frame))) return { obstacle: "keeps moving" };
      const box = frame.getBoundingClientRect();
      const style = getComputedStyle(frame);
      const left = frame.clientLeft + Number.parseFloat(style.paddingLeft);
      const top = frame.clientTop + Number.parseFloat(style.paddingTop);
      const spot = {
        x: box.left + ((left + x) * box.width) / frame.offsetWidth,
        y: box.top + ((top + y) * box.height) / frame.offsetHeight,
      };
      return firstUncovered(frame, [spot]);
    },

    /**
     * How the field takes `value`, or why it does not.
     * @param {number} index
     * @param {string} value
     * @returns {{ way: "type" | "tick" | "set" } | { problem: string, options?: string[] }}
     */
    planFill(index, value) {
      const field = fieldAt(index);
      if (field instanceof HTMLSelectElement) {
        if (optionFor(field, value)?.matches(":enabled")) return { way: "set" };
        const options = [...field.options].filter((option) => option.matches(":enabled"));
        return { problem: "has no such option", options: options.map((option) => option.label) };
      }
      if (isTickable(field)) {
        if (value !== "true" && value !== "false") return { problem: 'takes "true" or "false"' };
        const stuck = value === "false" && field.matches("[type=radio]:checked");
        return stuck ? { problem: "is only cleared by choosing another one" } : { way: "tick" };
      }
      if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) {
        return field.isContentEditable ? { way: "type" } : { problem: "is not a field" };
      }
      if (field.type === "file") return { problem: "takes files: use upload" };
      if (/^(button|submit|reset|image)$/.test(field.type)) return { problem: "is not a field" };
      if (field.readOnly) return { problem: "is read-only" };
      if (field.maxLength >= 0 && value.length > field.maxLength) {
        return { problem: `takes at most ${field.maxLength} characters` };
      }
      if (field instanceof HTMLTextAreaElement) return { way: "type" };
      if (/[\r\n]/.test(value)) return { problem: "takes only one line" };
      if (/^(text|search|url|tel|email|password)$/.test(field.type)) return { way: "type" };
      const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
      trial.value = value;
      if (trial.value.toLowerCase() !== value.toLowerCase()) {
        return { problem: `is of type ${field.type}, which does not take this value` };
      }
      return { way: field.type === "number" ? "type" : "set" };
    },

    /**
     * Returns whether the field has the focus, with all of its content selected.
     * @param {number} index
     */
    selectAll(index) {
      const field = fieldAt(index);
      const editor = lineage(field).findLast((e) => e instanceof HTMLElement && e.isContentEditable);
      const isInput = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
      const taker = /** @type {HTMLElement} */ (isInput ? field : (editor ?? field));
      taker.focus();
      if (isInput) field.select();
      else getSelection()?.selectAllChildren(field);
      return { done: focused() === taker };
    },

    /**
     * For lists and pickers, whose pop-ups are the browser's own and take no input from here.
     * @param {number} index
     * @param {string} value
     */
    setValue(index, value) {
      const field = fieldAt(index);
      field.focus();
      if (field instanceof HTMLSelectElement) field.selectedIndex = optionFor(field, value)?.index ?? -1;
      if (field instanceof HTMLInputElement) field.value = value;
      field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
      field.dispatchEvent(new Event("change", { bubbles: true }));
    },

    /**
     * Whether the field has `value`, and what it has.
     * @param {number} index
     * @param {string} value
     */
    holds(index, value) {
      const field = fieldAt(index);
      if (field instanceof HTMLSelectElement) {
        return { same: optionFor(field, value)?.selected === true, has: fieldText(field) };
      }
      if (isTickable(field)) {
        const has = String(field.matches(":checked, [aria-checked=true]"));
        return { same: has === value, has };
      }
      if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
        const wanted = field.type === "color" ? value.toLowerCase() : value.replace(/\r\n?/g, "\n");
        return { same: field.value === wanted, has: fieldText(field) };
      }
      return { same: ownText(field) === plain(value), has: ownText(field) };
    },

    /** @param {number} index */
    fileField(index) {
      const field = fieldAt(index);
      if (!(field instanceof HTMLInputElement) || field.type !== "file") return {};
      return { index: keep(field), many: field.multiple, disabled: isDisabled(field) };
    },

    /** Returns when what has happened so far has been drawn. */
    async drawn() {
      await nextDrawing();
      await nextDrawing();
    },
  };
})();
