import { h } from "./dom.js";
import { date, isPast, kindBadge, prose, statusBadge } from "./words.js";

/** The rows of a list. A timeline has a heading for each day. */
export function rowsOf(records, { list, terms, withProject, choose }) {
  let lastDay;
  return records.map((record) => {
    const day = date(record.said_at);
    const heading = list === "timeline" && day !== lastDay && h("h3.day", { role: "presentation" }, day);
    lastDay = day;
    const facts = [
      kindBadge(record),
      (record.status !== "active" || record.conflicts_with) && statusBadge(record),
      h("span", list === "timeline" || record.kind === "evidence" ? record.origin : day),
      record.confirmations && h("span", `said ${record.confirmations + 1} times`),
      record.scope === "personal" ? h("span", "all projects") : withProject && h("span", record.project),
      record.qualifiers.map((words) => h("span", words)),
      record.trust_zone && h("span", record.trust_zone),
    ];
    const row = h(
      isPast(record) ? "div.row.past" : "div.row",
      { role: "option", id: `row-${record.id}`, "data-kind": record.kind, onclick: () => choose(record.id) },
      h("p.statement", { dir: "auto" }, prose(record.statement, terms)),
      list === "timeline" ? record.replaces.map(reversalLine) : record.rivals.map((rival) => rivalLine(record, rival)),
      h("p.facts", facts),
    );
    return [heading, row];
  });
}

const reversalLine = (earlier) =>
  h("p.rival", h("span", `Reverses what you said on ${date(earlier.said_at)}`), h("s", prose(earlier.statement)));

function rivalLine(record, rival) {
  const relation = rival.id === record.replaced_by ? `Replaced on ${date(rival.said_at)} by` : "Conflicts with";
  return h("p.rival", h("span", relation), h("bdi", prose(rival.statement)));
}
