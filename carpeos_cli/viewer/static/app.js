// What the person's keys and clicks do.

import { read, watch, write } from "./api.js";
import { actionsOf } from "./detail.js";
import { askForText, confirmForgetting, showKeys, showReceipt, toast } from "./dialogs.js";
import { byId } from "./dom.js";
import { drawDetail, drawList, drawSelection, drawSidebar } from "./panes.js";
import { ALL_PROJECTS, loadDetail, loadList, position, state } from "./state.js";
import { VIEWS, inForce } from "./views.js";
import { shortened } from "./words.js";

const TYPING_PAUSE_MILLISECONDS = 90;
const search = byId("query");
const isActing = () => byId("detail").ariaBusy === "true";

const handlers = {
  showView(view) {
    history.replaceState(null, "", `#${view}`);
    search.value = "";
    handlers.close();
    return show({ view, query: "", listLabel: null });
  },
  showList: (listLabel) => show({ listLabel }),
  showMore: async () => (await loadList({ append: true, withOverview: false })) && drawList(handlers),
  choose(id) {
    document.body.classList.add("reading");
    return select(id);
  },
  close: () => document.body.classList.remove("reading"),
  async act(record, action) {
    if (isActing()) return;
    byId("detail").ariaBusy = "true";
    try {
      await (action.name === "forget" ? forget(record) : correct(record, action));
    } finally {
      byId("detail").ariaBusy = null;
    }
  },
};

/** Started from a folder that has no memory, the page shows all projects. */
async function start() {
  await show({});
  const { overview } = state;
  if (!overview.is_empty && !overview.waiting && !inForce(overview)) await show({ project: ALL_PROJECTS });
}

async function show(changes, options) {
  Object.assign(state, changes);
  if (!(await loadList(options))) return;
  drawSidebar(handlers);
  drawList(handlers);
  byId("list").scrollTop = 0;
  await select(state.rows[0]?.id);
}

/** Keeps the person's place. If the selected row has left the list, the one that took its place is selected. */
async function refresh() {
  if (!(await loadList({ count: state.rows.length }))) return;
  const wasAt = [...document.querySelectorAll(".row")].findIndex((row) => row.id === `row-${state.selected}`);
  const stays = position() >= 0 || (wasAt < 0 && state.selected && state.rows.length);
  drawSidebar(handlers);
  drawList(handlers);
  await select(stays ? state.selected : state.rows[Math.min(Math.max(wasAt, 0), state.rows.length - 1)]?.id);
}

async function select(id) {
  const hasMoved = id !== state.selected;
  state.selected = id;
  const row = drawSelection();
  if (hasMoved) row?.scrollIntoView({ block: "nearest" });
  await loadLatestDetail();
}

// A held key selects faster than the server answers, so one request is out at a time.
let loadingDetail = Promise.resolve();
let detailTurn = 0;

function loadLatestDetail() {
  const turn = ++detailTurn;
  const load = async () => turn === detailTurn && (await loadDetail()) && drawDetail(handlers);
  return (loadingDetail = loadingDetail.then(load, load));
}

async function move(step) {
  if (position() + step >= state.rows.length && state.rows.length < state.total) await handlers.showMore();
  const row = state.rows[Math.max(position() + step, 0)];
  if (row) await select(row.id);
}

async function correct(record, action) {
  const text = action.asks_for ? await askForText(record, action) : "";
  if (text === null) return;
  const { message, memory } = await write("act", { id: action.id, action: action.name, text });
  await refresh();
  toast(`${message} “${shortened(memory.statement)}”`);
}

async function forget({ id }) {
  const plan = await read("forget", { id });
  if (!(await confirmForgetting(plan))) return;
  toast("Erasing…");
  const { lines } = await write("forget", { id, ids: plan.ids });
  if (position() < 0) state.selected = null;
  await refresh();
  toast("Erased.");
  await showReceipt(lines);
}

function commandFor({ key, repeat, target }) {
  const isTyping = target === search;
  if (key === "ArrowDown" || (key === "j" && !isTyping)) return () => move(1);
  if (key === "ArrowUp" || (key === "k" && !isTyping)) return () => move(-1);
  if (key === "Escape") return state.query ? () => handlers.showView(state.view) : leave;
  if (isTyping) return key === "Enter" && leave;
  if (key === "Enter" && !target.closest("button")) return () => handlers.choose(state.selected);
  if (key === "/") return beginSearch;
  if (key === "?") return showKeys;
  const view = Object.keys(VIEWS)[key - 1];
  if (view) return () => handlers.showView(view);
  // A key acts only on what the person can see, and holding it down does not run through the queue.
  const shown = !repeat && byId("detail").offsetWidth > 0 && state.detail?.id === state.selected && state.detail;
  const action = shown && actionsOf(shown).find((each) => each.key === key);
  return action && (() => handlers.act(shown, action));
}

/** In a narrow window an open memory hides the search box, which could then not take the focus. */
function beginSearch() {
  handlers.close();
  search.select();
}

function leave() {
  handlers.close();
  search.blur();
  byId("rows")?.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  const isElsewhere = event.target.closest("dialog, select") || event.isComposing;
  const command = !isElsewhere && !event.ctrlKey && !event.metaKey && !event.altKey && commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});

// The second click of a double-click would land on whatever the first has put there, such as the next memory's button.
addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("#detail button, dialog button") && event.stopPropagation(),
  { capture: true },
);

let typingTimer;
search.addEventListener("focus", handlers.close);
search.addEventListener("input", () => {
  clearTimeout(typingTimer);
  const find = () => show({ query: search.value.trim() }, { withOverview: false });
  typingTimer = setTimeout(find, TYPING_PAUSE_MILLISECONDS);
});

byId("project").addEventListener("change", ({ target }) => {
  target.blur();
  show({ project: target.value });
});
byId("help").addEventListener("click", showKeys);
addEventListener("unhandledrejection", ({ reason }) => toast(reason.message, { isError: true }));

await start().catch((error) => toast(error.message, { isError: true }));
await watch(() => isActing() || refresh()).catch(() => {});
byId("stopped").hidden = false;
