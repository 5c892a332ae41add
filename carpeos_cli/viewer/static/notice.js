// The line at the foot of the page. It stays until the person moves to another list, so there is time to undo.

import { byId, fill, h } from "./dom.js";
import { prose } from "./words.js";

export function notify(message, { undo, isError = false } = {}) {
  const undoing = { id: "undo", "aria-keyshortcuts": "z", onclick: undo };
  const notice = h(
    isError ? "div.error" : "div",
    h("p", { dir: "auto" }, prose(message)),
    undo && h("button", undoing, "Undo", h("kbd", { "aria-hidden": true }, "z")),
    h("button.quiet", { "aria-label": "Dismiss", onclick: clearNotice }, "×"),
  );
  fill(byId("notice"), notice);
}

export const clearNotice = () => fill(byId("notice"));
