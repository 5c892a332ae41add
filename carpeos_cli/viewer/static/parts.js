// What the detail of a record and that of a session are both made of.

import { h } from "./dom.js";
import { capitalised, date, isPast, prose } from "./words.js";

export function section(title, content) {
  return content && content.length !== 0 && h("section", { "aria-label": title }, h("h3", title), content);
}

/** Its id goes by its key, so the focus stays on it from Pin to Unpin, and from one memory to the next. */
export function actionButton(record, action, act) {
  const isAwaited = ["held", "draft", "evidence"].includes(record.status) && action === record.actions[0];
  const look = action.name === "forget" ? ".danger" : isAwaited ? ".primary" : "";
  const attributes = {
    id: `action-${action.key}`,
    "aria-keyshortcuts": action.key,
    onclick: () => act(record, action),
  };
  return h(`button${look}`, attributes, action.label, h("kbd", { "aria-hidden": true }, action.key));
}

export function linkTo(other, follow) {
  return h(
    isPast(other) ? "button.pair.past" : "button.pair",
    { "data-kind": other.kind, onclick: () => follow(other.id) },
    h("span.statement", { dir: "auto" }, prose(other.statement)),
    h("small", `${capitalised(other.origin)} · ${date(other.said_at)}`, isPast(other) && ` · ${other.status}`),
  );
}
