// Draws the state into the page's three panes.

import { detail } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { rowsOf } from "./rows.js";
import { ALL_PROJECTS, currentList, currentView, state } from "./state.js";
import { VIEWS, emptyState, welcome } from "./views.js";
import { counted, number } from "./words.js";

export function drawSidebar({ showView }) {
  const { overview } = state;
  const projects = [...overview.projects, { key: ALL_PROJECTS, name: "All projects" }];
  fill(byId("project"), projects.map(({ key, name }) => h("option", { value: key }, name)));
  byId("project").value = state.project || overview.here;
  const link = ([name, view]) => {
    const count = view.count?.(overview);
    const attributes = { id: `view-${name}`, "aria-current": view === currentView(), onclick: () => showView(name) };
    return h("button", attributes, view.title, count && h("span.count", number(count)));
  };
  fill(byId("views"), Object.entries(VIEWS).map(link));
  fill(byId("zone"), `Zone ${overview.zone}`);
  fill(byId("backlog"), `${counted(overview.backlog, "turn")} not read yet`).hidden = !overview.backlog;
}

export function drawList({ choose, showList, showMore }) {
  const [view, { list, label: chosen }] = [currentView(), currentList()];
  const lists = view.lists(state.overview);
  const chip = ({ label, count }) => {
    const attributes = { id: `list-${label}`, "aria-pressed": label === chosen, onclick: () => showList(label) };
    return h("button", attributes, label, count && h("span", number(count)));
  };
  fill(byId("heading"), h("h1", view.title), h("p", view.about), lists.length > 1 && h("div.chips", lists.map(chip)));
  document.body.classList.toggle("single", !state.rows.length);
  if (!state.rows.length) return fill(byId("list"), withoutRows(list));
  const terms = state.query.split(/\s+/).filter(Boolean);
  const rows = rowsOf(state.rows, { list, terms, withProject: state.project === ALL_PROJECTS, choose });
  const left = state.total - state.rows.length;
  const box = h("div", { id: "rows", role: "listbox", tabindex: 0, "aria-label": view.title, "data-list": list }, rows);
  fill(byId("list"), box, left > 0 && h("button.more", { onclick: showMore }, `Show more (${number(left)} left)`));
  drawSelection();
}

export function drawSelection() {
  document.querySelector(".row[aria-selected]")?.removeAttribute("aria-selected");
  const row = byId(`row-${state.selected}`);
  row?.setAttribute("aria-selected", true);
  byId("rows")?.setAttribute("aria-activedescendant", row?.id ?? "");
  return row;
}

let drawn;

export function drawDetail(handlers) {
  const pane = byId("detail");
  const current = JSON.stringify(state.detail);
  if (current === drawn) return;
  if (pane.dataset.id !== state.detail?.id) pane.scrollTop = 0;
  drawn = current;
  pane.dataset.id = state.detail?.id;
  fill(pane, state.detail && detail(state.detail, handlers));
}

function withoutRows(list) {
  const { text, silence } = state.brief ?? {};
  if (state.overview.is_empty && list === "force") return welcome();
  if (list === "brief" && state.project === ALL_PROJECTS) return emptyState("briefs");
  if (!text) return emptyState(silence ?? list);
  return h("figure.brief", h("pre", text), h("figcaption", counted([...text].length, "character")));
}
