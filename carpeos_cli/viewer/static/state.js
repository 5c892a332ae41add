// What the page shows, and the loading of it.

import { read } from "./api.js";
import { SEARCH, VIEWS } from "./views.js";

export const ALL_PROJECTS = { key: "*", handle: "all", name: "All projects" };

export const state = {
  project: { key: "", handle: "here" },
  view: "force",
  query: "",
  listLabel: null,
  overview: null,
  rows: [],
  hasMore: false,
  note: "",
  brief: null,
  selected: null,
  /** What was selected before each link that the person has followed. */
  trail: [],
  /** How many turns of the conversation are wanted, `before` and `after`. */
  reach: {},
  detail: null,
};

export const projects = () => [...state.overview.projects, ALL_PROJECTS];

export const currentView = () => (state.query ? SEARCH : VIEWS[state.view]);

export function currentList() {
  const lists = currentView().lists(state.overview);
  return lists.find((each) => each.label === state.listLabel) ?? lists[0];
}

export const searchTerms = () => state.query.split(/\s+/).filter(Boolean);

/** Of the selected row, or of the one that the person left by a link. */
export const position = () => state.rows.findIndex((row) => row.id === (state.trail[0] ?? state.selected));

/** A browser keeps the address in the clear, so it never has a project's name or a search. */
export const saveAddress = () => history.replaceState(null, "", `#${state.view}/${state.project.handle}`);

/** Without a project in the address, it is the one here, or all of them if that has no memory. */
export async function loadAddress() {
  const parts = location.hash.slice(1).split("/");
  state.view = Object.keys(VIEWS).find((name) => parts.includes(name)) ?? state.view;
  state.overview = await read("overview", {});
  const isElsewhere = !state.overview.is_empty && !(await read("start", {})).has_memory_here;
  const handles = [...parts, isElsewhere ? ALL_PROJECTS.handle : "here"];
  state.project = handles.map((handle) => projects().find((each) => each.handle === handle)).find(Boolean);
}

/** The rest of a list, after `rows`, until it has at least `count`. The caller decides whether it is still wanted. */
export async function loadList({ rows = [], count = 0, withOverview = true } = {}) {
  const [project, query] = [state.project.key, state.query];
  if (withOverview) state.overview = await read("overview", { project });
  const { list, part = "" } = currentList();
  const loaded = { rows: [...rows], hasMore: false, note: "", brief: null };
  if (list === "brief")
    return { ...loaded, brief: project === ALL_PROJECTS.key ? null : await read("brief", { project }) };
  do {
    const page = await read("records", { project, list, part, query, offset: loaded.rows.length });
    Object.assign(loaded, { rows: [...loaded.rows, ...page.rows], hasMore: page.has_more, note: page.note });
  } while (loaded.hasMore && loaded.rows.length < count);
  return loaded;
}

/** Null for a session that has been erased meanwhile. */
export const loadDetail = (id) =>
  read("memory", { id, ...state.reach }).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
