// Moving about: between views, through a list, and along links.

import { byId } from "./dom.js";
import { clearNotice } from "./notice.js";
import { drawDetail, drawList, drawSelection } from "./panes.js";
import { loadDetail, loadList, position, saveAddress, state } from "./state.js";

const EVERY_TURN = 1_000_000;
const SCROLL_PIXELS = 60;

/** In a narrow window the list scrolls together with its heading. */
const scrollers = () => document.querySelectorAll("main, #list");

/** Runs tasks one after another, so that a slow answer cannot overwrite a later one. */
function queue() {
  let last = Promise.resolve();
  return (task) => (last = last.then(task, task));
}

const [withList, withDetail] = [queue(), queue()];
// Each `show` has a number, and only the latest is drawn.
let [wanted, shown] = [0, 0];

export function show(changes, options) {
  const own = ++wanted;
  Object.assign(state, changes);
  saveAddress();
  clearNotice();
  byId("list").ariaBusy = "true";
  return withList(async () => {
    try {
      const loaded = own === wanted && (await loadList(options));
      if (own !== wanted) return;
      Object.assign(state, loaded);
    } finally {
      shown = own;
      byId("list").ariaBusy = shown === wanted ? null : "true";
    }
    drawList();
    scrollers().forEach((pane) => pane.scrollTo(0, 0));
    await select(state.rows[0]?.id);
  });
}

export function showView(view) {
  byId("query").value = "";
  closeDetail();
  return show({ view, query: "", listLabel: null });
}

/** Keeps the person's place. If the selected row has left the list, the one that took its place is selected. */
export const refresh = () =>
  withList(async () => {
    const loaded = shown === wanted && (await loadList({ count: state.rows.length }));
    if (!loaded || shown !== wanted) return;
    const wasAt = Math.max(position(), 0);
    Object.assign(state, loaded);
    drawList();
    const stays = position() >= 0 || (state.trail.length && state.rows.length);
    await (stays ? showSelected() : select(state.rows[Math.min(wasAt, state.rows.length - 1)]?.id));
  });

export const showMore = () =>
  withList(async () => {
    const loaded = shown === wanted && (await loadList({ rows: state.rows, withOverview: false }));
    if (!loaded || shown !== wanted) return;
    Object.assign(state, loaded);
    drawList();
  });

function select(id, trail = []) {
  Object.assign(state, { selected: id, trail, reach: {} });
  drawSelection()?.scrollIntoView({ block: "nearest" });
  return showSelected();
}

/** A held key selects faster than the server answers, so what has been passed is not asked for. */
function showSelected() {
  const id = state.selected;
  return withDetail(async () => {
    const detail = id && id === state.selected ? await loadDetail(id) : null;
    if (id !== state.selected) return;
    state.detail = detail;
    drawDetail();
  });
}

export async function move(step) {
  if (!state.rows.length) return scrollers().forEach((pane) => pane.scrollBy(0, step * SCROLL_PIXELS));
  if (position() + step >= state.rows.length && state.hasMore) await showMore();
  const row = state.rows[Math.max(position() + step, 0)];
  if (row) await select(row.id);
}

/** In a narrow window the detail takes the list's place. */
export function open(id) {
  document.body.classList.add("reading");
  return select(id);
}

export function enterDetail() {
  document.body.classList.add("reading");
  byId("detail").focus();
}

export const follow = (id) => id === state.selected || select(id, [...state.trail, state.selected]);

export function readOn(side) {
  state.reach = { ...state.reach, [side]: EVERY_TURN };
  return showSelected();
}

export const closeDetail = () => document.body.classList.remove("reading");

export function focusList() {
  closeDetail();
  (byId("rows") ?? byId("list")).focus({ preventScroll: true });
}

/** Along the last link, or else to the list. */
export const back = () => (state.trail.length ? select(state.trail.at(-1), state.trail.slice(0, -1)) : focusList());
