// Where input reaches an element, or what is in the way.

/** A frame that is out of sight is not drawn, so this does not wait for ever. */
const nextDrawing = () =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 200);
  });

/**
 * Waits for one drawing or more, and is false if that takes over a second.
 * @param {() => boolean} holds
 */
async function drawUntil(holds) {
  const deadline = performance.now() + 1000;
  do {
    await nextDrawing();
    if (holds()) return true;
  } while (performance.now() < deadline);
  return false;
}

/**
 * Not one that follows scrolling, which may never start, or one that only changes colours.
 * @param {Animation} animation
 */
function mayMove({ playState, timeline, effect }) {
  const movesNothing =
    /^(offset|computedOffset|easing|composite|opacity|filter|.*color|.*shadow)$/i;
  return (
    playState === "running" &&
    timeline instanceof DocumentTimeline &&
    effect instanceof KeyframeEffect &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => !movesNothing.test(key)))
  );
}

/**
 * While a busy machine draws nothing, animations neither start nor advance. That is no stillness.
 * @param {Element} element
 */
async function isStill(element) {
  const place = () => JSON.stringify(boxes(element));
  const clock = () => Number(builtIn(document, "timeline").currentTime);
  const running = () =>
    lineage(element)
      .flatMap((one) => Element.prototype.getAnimations.call(one))
      .filter(mayMove);
  const animations = running();
  if (!(await drawUntil(() => !animations.some(({ pending }) => pending)))) return false;
  const before = place();
  const nextFrameTime = clock() + 15;
  const advanced = await drawUntil(() => clock() >= nextFrameTime);
  return place() === before && (advanced || running().length === 0);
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

const aimingMethods = {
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

  /** Returns when what has happened so far has been drawn. */
  async drawn() {
    await nextDrawing();
    await nextDrawing();
  },
};
