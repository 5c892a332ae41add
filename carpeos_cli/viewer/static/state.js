// What the page shows, and the loading of it. Only the view is in the address, which the browser keeps in the clear.

import { read } from "./api.js";
import { SEARCH, VIEWS } from "./views.js";

export const ALL_PROJECTS = "*";

export const state = {
  project: location.hash === "#all" ? ALL_PROJECTS : "",
  view: Object.keys(VIEWS).find((name) => location.hash === `#${name}`) ?? "force",
  query: "",
  listLabel: null,
  overview: null,
  rows: [],
  total: 0,
  brief: null,
  selected: null,
  detail: null,
};

export const currentView = () => (state.query ? SEARCH : VIEWS[state.view]);

export function currentList() {
  const lists = currentView().lists(state.overview);
  return lists.find((each) => each.label === state.listLabel) ?? lists[0];
}

export const position = () => state.rows.findIndex((row) => row.id === state.selected);

let listTurn = 0;

/** Loads at least `count` rows. Returns false if a later call has taken over. */
export async function loadList({ count = 0, withOverview = true, append = false } = {}) {
  const turn = ++listTurn;
  const { project, query } = state;
  if (withOverview || !state.overview) state.overview = await read("overview", { project });
  const { list, kind = "" } = currentList();
  const loaded = { rows: append ? [...state.rows] : [], total: 0, brief: null };
  if (list === "brief") {
    loaded.brief = project === ALL_PROJECTS ? null : await read("brief", { project });
  } else {
    let page;
    do {
      page = await read("records", { project, list, kind, query, offset: loaded.rows.length });
      loaded.rows.push(...page.rows);
      loaded.total = page.total;
    } while (page.rows.length && loaded.rows.length < Math.min(count, loaded.total) && turn === listTurn);
  }
  if (turn === listTurn) Object.assign(state, loaded);
  return turn === listTurn;
}

/** Returns false if the selection has moved on meanwhile. */
export async function loadDetail() {
  const id = state.selected;
  const detail = id && (await read("memory", { id }));
  if (id === state.selected) state.detail = detail;
  return id === state.selected;
}
