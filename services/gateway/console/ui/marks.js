// Draws actions over a picture of the screen. Places are percentages of the screen's native size
// and shapes are in CSS pixels, so a mark is in the right place, and legible, at any scale.

import { svg } from "../lib/dom.js";

/** @typedef {v1.Action | v1.BrowserAction} Gesture */

/**
 * Where it leaves the pointer. That is not known after a target that is no point.
 * @param {Gesture} action @param {v1.Point | undefined} before
 */
export function pointerAfter({ click, move, scroll, drag }, before) {
  const target = (click ?? move ?? scroll)?.target ?? drag?.path?.at(-1);
  return target ? target.point : before;
}

/** @param {v1.Point} point @param {v1.Size} size The middle of that pixel. */
function placeOf({ x = 0, y = 0 }, { width = 1, height = 1 }) {
  return { x: `${((x + 0.5) / width) * 100}%`, y: `${((y + 0.5) / height) * 100}%` };
}

/** A shape on a white copy of itself, which shows on any background. */
function outlined(/** @type {string} */ tag, /** @type {Record<string, string | number>} */ shape) {
  return [svg(tag, { ...shape, class: "halo" }), svg(tag, { ...shape, class: "ink" })];
}

/** @param {v1.Point} point @param {v1.Size} size @param {SVGElement[]} shapes */
const at = (point, size, ...shapes) => svg("svg", placeOf(point, size), shapes);

/** @param {v1.Point} point @param {v1.Size} size */
const spot = (point, size) =>
  at(point, size, ...outlined("circle", { r: 17 }), svg("circle", { r: 2, class: "spot" }));

/** @param {string} d Points to the right. @param {number} right @param {number} down */
function arrow(d, right, down) {
  const degrees = (Math.atan2(down, right) * 180) / Math.PI;
  return outlined("path", { d, transform: `rotate(${degrees})` });
}

/** @param {v1.Point[]} path @param {v1.Size} size */
function dragMarks(path, size) {
  const [first, beforeLast, last] = [path[0], path.at(-2), path.at(-1)];
  if (!first || !beforeLast || !last) return [];
  const legs = path.slice(1).map((to, index) => {
    const [a, b] = [placeOf(path[index] ?? to, size), placeOf(to, size)];
    return outlined("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y });
  });
  const right = (last.x ?? 0) - (beforeLast.x ?? 0);
  const down = (last.y ?? 0) - (beforeLast.y ?? 0);
  return [
    ...legs.flatMap((leg) => leg.slice(0, 1)),
    ...legs.flatMap((leg) => leg.slice(1)),
    spot(first, size),
    at(last, size, ...arrow("M-10-7 0 0-10 7", right, down)),
  ];
}

/** @param {Gesture} action @param {v1.Size} size @param {v1.Point | undefined} pointer */
function marksOf({ click, move, buttonDown, buttonUp, drag, scroll, zoom }, size, pointer) {
  if (drag) return dragMarks(drag.path?.flatMap(({ point }) => point ?? []) ?? [], size);
  if (zoom?.region) {
    const { width = 0, height = 0 } = zoom.region;
    const extent = placeOf({ x: width - 1, y: height - 1 }, size);
    return outlined("rect", { ...placeOf(zoom.region, size), width: extent.x, height: extent.y });
  }
  if (!pointer) return [];
  if (scroll) {
    const direction = arrow("M24-8l8 8-8 8M34-8l8 8-8 8", scroll.right ?? 0, scroll.down ?? 0);
    return [at(pointer, size, ...direction), spot(pointer, size)];
  }
  return click || move || buttonDown || buttonUp ? [spot(pointer, size)] : [];
}

/**
 * Draws those that belong on this frame: a page has other coordinates than the desktop.
 * @param {v1.Action[]} actions
 * @param {v1.Frame} frame
 * @param {v1.Point} [pointer] Where the pointer was before them, for actions that name no place.
 */
export function drawActions(actions, { nativeSize = {}, ofPage = false }, pointer) {
  return actions.flatMap((action) => {
    if (!!action.browser !== ofPage) return [];
    pointer = pointerAfter(action.browser ?? action, pointer);
    return marksOf(action.browser ?? action, nativeSize, pointer);
  });
}

/** @param {v1.Point} point @param {v1.Size} size */
export function drawPointer(point, size) {
  return at(
    point,
    size,
    svg("path", { class: "cursor", d: "M0 0v15l4-3.5 2.5 5.5 2.5-1-2.5-5.5H12z" }),
  );
}
