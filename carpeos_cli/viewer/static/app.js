// Wires the page together, and keeps it up to date.

import { Refusal, watch } from "./api.js";
import { act } from "./corrections.js";
import { byId } from "./dom.js";
import { onKey, showHelp } from "./keys.js";
import * as navigation from "./navigation.js";
import { notify } from "./notice.js";
import { connect } from "./panes.js";
import { loadAddress, projects } from "./state.js";

const TYPING_PAUSE_MILLISECONDS = 90;
const { closeDetail, focusList, refresh, show } = navigation;
const [search, picker] = [byId("query"), byId("project")];
const fail = (error) => notify(error.message, { isError: true });

connect({ ...navigation, act });
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  fail(event.reason);
});
await loadAddress().catch(fail);
addEventListener("keydown", onKey);
byId("help").addEventListener("click", showHelp);

// The second click of a double-click would land on whatever the first has put there, such as the next memory's button.
addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("#detail, #notice, dialog") && event.stopPropagation(),
  { capture: true },
);

let typingTimer;
search.addEventListener("focus", closeDetail);
search.addEventListener("input", () => {
  clearTimeout(typingTimer);
  const find = () => show({ query: search.value.trim() }, { withOverview: false });
  typingTimer = setTimeout(find, TYPING_PAUSE_MILLISECONDS);
});

// Whoever chooses by keyboard may go on to the next project. After a click, the keys are for the list again.
let isByKeyboard = false;
picker.addEventListener("keydown", () => (isByKeyboard = true));
picker.addEventListener("pointerdown", () => (isByKeyboard = false));
picker.addEventListener("change", () => {
  closeDetail();
  if (!isByKeyboard) focusList();
  show({ project: projects().find((each) => each.handle === picker.value) });
});

await show({}).catch(fail);
await watch(refresh).catch(() => {});
byId("stopped").hidden = false;
