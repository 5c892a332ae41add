// What each key does.

import { act } from "./corrections.js";
import { ask } from "./dialogs.js";
import { byId, h } from "./dom.js";
import { back, closeDetail, enterDetail, focusList, follow, move, showView } from "./navigation.js";
import { state } from "./state.js";
import { VIEWS } from "./views.js";

const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const MEANINGS = [
  ["j k", "Next and previous"],
  ["Enter Esc", "Into what is selected, and back"],
  ["1 … 8", "Switch view"],
  ["/", "Search"],
  ["o", "Open the whole session"],
  ["p x", "Promote or reject what is held"],
  ["a", "Accept"],
  ["e", "Reword"],
  ["r u", "Retract, restore"],
  ["s l", "Apply everywhere, or limit to a folder or branch"],
  ["i v", "Pin, make private"],
  ["b", "Keep both sides of a reversal or conflict"],
  ["m", "Keep a turn of yours as a memory"],
  ["z", "Undo"],
  ["f", "Forget for good"],
];

export function showHelp() {
  const keysOf = (keys) => keys.split(" ").map((key) => (key === "…" ? key : h("kbd", key)));
  const about =
    "CarpeOS keeps what you settle with your agents. Choose anything to see where it was said, and to correct it.";
  const lines = MEANINGS.map(([keys, meaning]) => [h("dt", keysOf(keys)), h("dd", meaning)]);
  return ask("Help", [h("p", about), h("dl.keys", lines)]);
}

export function onKey(event) {
  if (event.target.closest("dialog") || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
}

function commandFor({ key, repeat, target }) {
  if (target.closest("select")) return key === "Escape" && focusList;
  if (target === byId("query")) return whileTyping(key);
  if (key === "Escape") return state.trail.length || isReading(target) || !state.query ? back : endSearch;
  if (key in STEPS) return key.length > 1 && target === byId("detail") ? null : () => move(STEPS[key]);
  // Held down on a button, Enter would run through the queue.
  if (key === "Enter") return target.closest("button, summary") ? repeat && (() => {}) : state.selected && enterDetail;
  if (key === "/") return beginSearch;
  if (key === "?") return showHelp;
  const view = Object.keys(VIEWS)[key - 1];
  if (view) return () => showView(view) && focusList();
  return !repeat && correctionFor(key);
}

function whileTyping(key) {
  if (key.startsWith("Arrow") && key in STEPS) return () => move(STEPS[key]);
  return { Enter: focusList, Escape: state.query ? endSearch : focusList }[key];
}

/** A key acts only on what the person can see, and not on what is about to be replaced. */
function correctionFor(key) {
  const shown =
    byId("detail").offsetWidth > 0 && !byId("list").ariaBusy && state.detail?.id === state.selected
      ? state.detail
      : null;
  const action = shown?.actions.find((each) => each.key === key);
  if (action) return () => act(shown, action);
  if (key === "o" && shown?.session) return () => follow(shown.session.id);
  return ["z", "u"].includes(key) && (() => byId("undo")?.click());
}

const isReading = (target) => byId("detail").contains(target) || !byId("list").offsetWidth;

const endSearch = () => showView(state.view);

/** In a narrow window an open memory hides the search box, which could then not take the focus. */
function beginSearch() {
  closeDetail();
  byId("query").select();
}
