// A picture of the screen, scaled to fit, with marks on it.

import { blobUrl } from "../api/client.js";
import { fill, h, svg } from "../lib/dom.js";
import { drawActions } from "./marks.js";

export class Screen {
  #image;
  #marks = svg("svg", { class: "marks", "aria-hidden": "true" });

  /** @param {string} label */
  constructor(label) {
    this.#image = h("img", { alt: label, draggable: "false" });
    this.view = h("div", "screen", this.#image, this.#marks);
    this.#image.addEventListener("load", () => this.#setState("loaded"));
    this.#image.addEventListener("error", () => this.#setState("missing"));
  }

  /** @param {"loading" | "loaded" | "missing"} state */
  #setState(state) {
    this.view.dataset.state = state;
  }

  /** @param {string} url @param {v1.Size} size @param {SVGElement[]} marks */
  show(url, { width = 16, height = 10 }, marks) {
    this.view.style.setProperty("--ratio", String(width / height));
    this.view.style.setProperty("--native-width", `${width}px`);
    if (this.#image.getAttribute("src") !== url) this.#image.src = url;
    fill(this.#marks, marks);
  }

  /** @param {v1.Frame} frame @param {v1.Action[]} [actions] @param {v1.Point} [pointer] */
  showFrame(frame, actions = [], pointer = undefined) {
    const marks = drawActions(actions, frame, pointer);
    this.show(blobUrl(frame.image), frame.size ?? {}, marks);
    // Until then the picture from before is still there, and the marks are not meant for it.
    if (!this.#image.complete) this.#setState("loading");
  }
}
