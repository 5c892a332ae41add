// Lineage as a graph: turns on the left, memories and claims on the right, and time running down.
// A pane that is too narrow for it shows the same as a list.

import { h, svg } from "./dom.js";
import { KINDS, capitalised, date, isPast } from "./words.js";

const [WIDTH, HEIGHT, GUTTER, GAP, MARGIN] = [226, 66, 84, 36, 2];
const MOST_NODES = 14;
const LABELS = { cites: "quotes", conflicts_with: "conflicts with", supported_by: "rests on" };

export function lineage(record, follow) {
  const nodes = record.nodes.slice(0, MOST_NODES);
  const ids = new Set(nodes.map((node) => node.id));
  const edges = record.edges.filter((edge) => ids.has(edge.from) && ids.has(edge.to));
  if (!edges.length) return null;
  const button = (node) => nodeButton(node, node.id === record.id, follow);
  const places = arrange(nodes, edges);
  const bottom = Math.max(...[...places.values()].map((place) => place.y)) + HEIGHT;
  const box = `${-MARGIN} ${-MARGIN} ${2 * WIDTH + GUTTER + 2 * MARGIN} ${bottom + 2 * MARGIN}`;
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  return [
    svg(
      "svg.lineage",
      { viewBox: box, role: "group", "aria-label": "Lineage" },
      svg("marker", arrow, svg("path", { d: "M0 0 8 4 0 8z" })),
      edges.map((edge) => drawEdge(edge, places.get(edge.from), places.get(edge.to))),
      nodes.map((node) => drawNode(button(node), places.get(node.id))),
    ),
    h(
      "ol.chain",
      nodes.toSorted(byTime).map((node) => h("li", button(node))),
    ),
    record.nodes.length > MOST_NODES && h("p.note", `The nearest ${MOST_NODES} are drawn.`),
  ];
}

/** A turn comes before what was kept from it. */
const byTime = (one, other) =>
  one.said_at.localeCompare(other.said_at) || (other.kind === "evidence") - (one.kind === "evidence");

/** Each record gets a row, beside the first of its turns that has none yet. */
function arrange(nodes, edges) {
  const inOrder = nodes.toSorted(byTime);
  const places = new Map();
  let row = 0;
  for (const node of inOrder.filter((each) => each.kind !== "evidence")) {
    const cited = new Set(edges.filter((edge) => edge.from === node.id).map((edge) => edge.to));
    const turns = inOrder.filter((each) => each.kind === "evidence" && cited.has(each.id) && !places.has(each.id));
    const middle = Math.max(turns.length - 1, 0) / 2;
    places.set(node.id, { x: WIDTH + GUTTER, y: (row + middle) * (HEIGHT + GAP) });
    turns.forEach((turn, index) => places.set(turn.id, { x: 0, y: (row + index) * (HEIGHT + GAP) }));
    row += Math.max(turns.length, 1);
  }
  return places;
}

function drawEdge(edge, from, to) {
  const { path, x, y, anchor } = from.x === to.x ? downTheColumn(from, to) : acrossTheGutter(from, to);
  return svg(
    "g.edge",
    { "data-edge": edge.kind },
    svg("path", { d: path, "marker-end": "url(#arrow)" }),
    svg("text", { x, y, "text-anchor": anchor }, LABELS[edge.kind] ?? edge.kind),
  );
}

function acrossTheGutter(from, to) {
  const [start, end, middle] = [from.y + HEIGHT / 2, to.y + HEIGHT / 2, WIDTH + GUTTER / 2];
  const path = `M${from.x} ${start}C${middle} ${start} ${middle} ${end} ${WIDTH} ${end}`;
  return { path, x: middle, y: (start + end) / 2 + (start === end ? -6 : 4), anchor: "middle" };
}

/** Between rows that are not neighbours, the line passes behind the nodes, so each distance has its own lane. */
function downTheColumn(from, to) {
  const rows = Math.abs(from.y - to.y) / (HEIGHT + GAP);
  const x = from.x + 24 + ((Math.floor(rows) - 1) % 3) * 70;
  const [start, end] = from.y < to.y ? [from.y + HEIGHT, to.y] : [from.y, to.y + HEIGHT];
  const y = start + (Math.sign(end - start) * GAP) / 2 + 4;
  return { path: `M${x} ${start}V${end}`, x: x + 8, y, anchor: "start" };
}

const drawNode = (button, place) => svg("foreignObject", { ...place, width: WIDTH, height: HEIGHT }, button);

function nodeButton(node, isCurrent, follow) {
  const label = node.kind === "evidence" ? capitalised(node.speaker) : KINDS[node.kind];
  const isPlain = ["evidence", "active"].includes(node.status) && !node.unverified;
  const state = isPlain ? date(node.said_at) : node.unverified ? "unverified" : node.status;
  return h(
    isPast(node) ? "button.node.past" : "button.node",
    { "data-kind": node.kind, "aria-current": isCurrent, title: node.statement, onclick: () => follow(node.id) },
    h("small", h("b", label), h("span", state)),
    h("span.statement", { dir: "auto" }, node.statement || "(erased)"),
  );
}
