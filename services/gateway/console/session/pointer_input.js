// Turns the pointer's work on a picture of the screen into clicks, drags and scrolls.

import { clamp } from "../lib/format.js";

// Clicks sent one by one would each wait for the screen to settle, and never make a double click.
const DOUBLE_CLICK_MILLIS = 250;
const DRAG_THRESHOLD = 4;
const MOST_PATH_POINTS = 256;
const PIXELS_PER_NOTCH = 100;
/** Pixels in each of `WheelEvent.deltaMode`'s units. */
const WHEEL_UNITS = [1, 34, 800];

/** @type {v1.Button[]} */
const BUTTONS = ["BUTTON_LEFT", "BUTTON_MIDDLE", "BUTTON_RIGHT", "BUTTON_BACK", "BUTTON_FORWARD"];

/** Cmd counts as Ctrl, which is what it means on these desktops. @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }) {
  const held = { ctrl: ctrlKey || metaKey, alt: altKey, shift: shiftKey };
  return Object.entries(held).flatMap(([name, down]) => (down ? [name] : []));
}

/** @param {MouseEvent} a @param {MouseEvent} b */
const near = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <= DRAG_THRESHOLD;

/**
 * @param {HTMLElement} surface Covers the picture exactly.
 * @param {() => v1.Size} nativeSize
 * @param {(action: v1.Action) => void} send
 * @returns {() => void} Sends the click that still waits for a second one. Call it before any
 *   other input, to keep the order.
 */
export function capturePointer(surface, nativeSize, send) {
  /** @type {{start: PointerEvent, path: v1.Target[], moved: boolean} | undefined} */
  let press;
  /** @type {{click: v1.Click, start: PointerEvent} | undefined} */
  let held;
  let timer = 0;
  const wheel = { right: 0, down: 0 };

  /** @param {MouseEvent} event @returns {v1.Target} */
  function targetOf({ clientX, clientY }) {
    const box = surface.getBoundingClientRect();
    const { width = 1, height = 1 } = nativeSize();
    const x = clamp(Math.floor(((clientX - box.left) / box.width) * width), 0, width - 1);
    const y = clamp(Math.floor(((clientY - box.top) / box.height) * height), 0, height - 1);
    return { point: { x, y } };
  }

  function flush() {
    clearTimeout(timer);
    if (held) send({ click: held.click });
    held = undefined;
  }

  surface.addEventListener("pointerdown", (event) => {
    clearTimeout(timer);
    if (held && !(near(held.start, event) && held.start.button === event.button)) flush();
    surface.setPointerCapture(event.pointerId);
    press = { start: event, path: [targetOf(event)], moved: false };
  });
  surface.addEventListener("pointermove", (event) => {
    if (!press || (!press.moved && near(press.start, event))) return;
    press.moved = true;
    if (press.path.push(targetOf(event)) === MOST_PATH_POINTS) {
      press.path = press.path.filter((_, index) => index % 2 === 0);
    }
  });
  surface.addEventListener("pointerup", (event) => {
    if (!press) return;
    const { start, path, moved } = press;
    press = undefined;
    const how = { button: BUTTONS[start.button], modifiers: modifiersOf(start) };
    if (moved) {
      flush();
      send({ drag: { ...how, path: [...path, targetOf(event)] } });
      return;
    }
    held ??= { click: { ...how, target: path[0] }, start };
    held.click.count = (held.click.count ?? 0) + 1;
    if (held.click.count === 3) flush();
    else timer = setTimeout(flush, DOUBLE_CLICK_MILLIS);
  });
  surface.addEventListener("pointercancel", () => {
    press = undefined;
    flush();
  });
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const notchesPerUnit = (WHEEL_UNITS[event.deltaMode] ?? 1) / PIXELS_PER_NOTCH;
    wheel.right += event.deltaX * notchesPerUnit;
    wheel.down += event.deltaY * notchesPerUnit;
    const [right, down] = [Math.trunc(wheel.right), Math.trunc(wheel.down)];
    if (right === 0 && down === 0) return;
    wheel.right -= right;
    wheel.down -= down;
    flush();
    send({ scroll: { target: targetOf(event), right, down, modifiers: modifiersOf(event) } });
  });
  return flush;
}
