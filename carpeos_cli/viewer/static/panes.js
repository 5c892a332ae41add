// Draws the state into the page's three panes.

import { detail } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { rowsOf } from "./rows.js";
import { session } from "./session.js";
import { ALL_PROJECTS, currentList, currentView, position, projects, searchTerms, state } from "./state.js";
import { VIEWS, emptyState, welcome } from "./views.js";
import { counted, number, prose } from "./words.js";

let handlers;

/** Gives the panes what their buttons do. */
export const connect = (given) => (handlers = given);

const drawn = {};

/** To redraw what has not changed would close an open menu, and lose a selection or a click. */
function isNew(part, ...content) {
  const before = drawn[part];
  drawn[part] = JSON.stringify(content);
  return drawn[part] !== before;
}

export function drawList() {
  const { overview, rows, hasMore, note, brief, query, project } = state;
  const [view, list] = [currentView(), currentList()];
  if (isNew("picker", projects()))
    fill(
      byId("project"),
      projects().map(({ handle, name }) => h("option", { value: handle }, name)),
    );
  byId("project").value = project.handle;
  if (isNew("frame", overview, view.title, list, note)) drawFrame(view, list);
  document.body.classList.toggle("single", !rows.length);
  if (isNew("list", rows, hasMore, brief, list, query, project, overview.is_empty)) {
    fill(byId("list"), rows.length ? withRows(view, list) : withoutRows(list));
  }
  if (document.activeElement === byId("list")) byId("rows")?.focus({ preventScroll: true });
  drawSelection();
}

function drawFrame(current, chosen) {
  const { overview, note } = state;
  const link = ([name, view]) => {
    const count = view.count?.(overview);
    const attributes = { id: `view-${name}`, "aria-current": view === current, onclick: () => handlers.showView(name) };
    const heading = view.opens && h("h2", view.opens);
    return [heading, h("button", attributes, view.title, count && h("span.count", number(count)))];
  };
  const chip = ({ label, count }) => {
    const onclick = () => handlers.show({ listLabel: label });
    const attributes = { id: `list-${label}`, "aria-pressed": label === chosen.label, onclick };
    return h("button", attributes, label, count && h("span", number(count)));
  };
  const lists = current.lists(overview);
  const about = h("p", chosen.about ?? current.about, note && [" ", prose(note)]);
  const [zone, ...readOnly] = overview.zones;
  fill(byId("views"), Object.entries(VIEWS).map(link));
  fill(byId("heading"), h("h1", current.title), about, lists.length > 1 && h("div.chips", lists.map(chip)));
  fill(byId("zone"), `Zone ${zone}`, readOnly.length && `, and read-only ${readOnly.join(", ")}`);
  fill(byId("backlog"), `${counted(overview.backlog, "turn")} not read yet`).hidden = !overview.backlog;
  byId("paused").hidden = !overview.is_paused;
}

function withRows(view, { list }) {
  const options = { list, terms: searchTerms(), withProject: state.project === ALL_PROJECTS, open: handlers.open };
  const attributes = { id: "rows", role: "listbox", tabindex: 0, "aria-label": view.title, "data-list": list };
  const more = state.hasMore && h("button.more", { id: "more", onclick: handlers.showMore }, "Show more");
  return [h("div", attributes, rowsOf(state.rows, options)), more];
}

function withoutRows({ list }) {
  const { text, silence } = state.brief ?? {};
  if (state.overview.is_empty && list === "force") return welcome();
  if (list === "brief" && state.project === ALL_PROJECTS) return emptyState("briefs");
  if (!text) return emptyState(silence ?? list);
  return h("figure.brief", h("pre", text), h("figcaption", counted([...text].length, "character")));
}

export function drawSelection() {
  document.querySelector(".row[aria-selected]")?.removeAttribute("aria-selected");
  const row = byId(`row-${state.rows[position()]?.id}`);
  row?.setAttribute("aria-selected", true);
  byId("rows")?.setAttribute("aria-activedescendant", row?.id ?? "");
  return row;
}

export function drawDetail() {
  const [pane, shown] = [byId("detail"), state.detail];
  // Only its list knows what the guard or the check has to say of a record.
  const { triggers, stopped, met_at, problems } = state.rows.find((row) => row.id === shown?.id) ?? {};
  const record = shown && { ...shown, triggers, stopped, met_at, problems };
  if (!isNew("detail", record, state.trail.length, state.query)) return;
  const back = h(
    state.trail.length ? "button.back.linked" : "button.back",
    { id: "back", onclick: handlers.back },
    "← Back",
  );
  fill(pane, record && [back, (record.kind === "session" ? session : detail)(record, handlers, searchTerms())]);
  if (isNew("selected", shown?.id)) pane.scrollTop = 0;
}
