// Finds elements by CSS or by their text.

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

const selectingMethods = {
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
};
