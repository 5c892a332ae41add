import { h } from "./dom.js";
import { capitalised, clock, counted, date, isPast, kindBadge, prose, statusBadge, tags } from "./words.js";

const BY_DAY = ["timeline", "sessions"];

/** The rows of a list, under a heading for each day or for each kind of match. */
export function rowsOf(records, options) {
  let last;
  return records.map((record) => {
    const title = headingOf(record, options);
    const heading = title && title !== last && h("h3.day", { role: "presentation" }, title);
    last = title;
    const attributes = { role: "option", id: `row-${record.id}`, "data-kind": record.kind };
    const content = (record.kind === "session" ? ofSession : ofRecord)(record, options);
    const onclick = () => options.open(record.id);
    return [heading, h(isPast(record) ? "div.row.past" : "div.row", { ...attributes, onclick }, content)];
  });
}

const headingOf = (record, { list }) =>
  BY_DAY.includes(list) ? date(record.ended_at ?? record.said_at) : record.is_close && "Close in meaning";

function ofSession(session, { withProject }) {
  const facts = [session.host, clock(session.ended_at), withProject && session.project, session.branch];
  return [
    h("p.statement", { dir: "auto" }, prose(session.title)),
    h(
      "p.facts",
      facts.map((each) => each && h("span", each)),
    ),
  ];
}

function ofRecord(record, { list, terms, withProject }) {
  const isTheirOwn = record.origin.startsWith("said by") && record.kind !== "evidence";
  const facts = [
    kindBadge(record),
    (record.status !== "active" || record.conflicts_with) && statusBadge(record),
    (list === "timeline" || !isTheirOwn) && h("span", record.origin),
    list !== "timeline" && !record.source.path && h("span", date(record.said_at)),
    record.confirmations && h("span", `said ${record.confirmations + 1} times`),
    withProject && record.scope !== "personal" && h("span", record.project),
    tags(record, { withWriter: list !== "timeline" && isTheirOwn }),
  ];
  return [
    h("p.statement", { dir: "auto" }, prose(record.statement, terms)),
    list === "timeline" ? record.replaces.map(reversalLine) : record.rivals.map((rival) => rivalLine(record, rival)),
    record.problems?.map(({ kind, why }) => aside(capitalised(kind), h("bdi", prose(why)))),
    record.stopped > 0 && aside(`Stopped ${counted(record.stopped, "call")}`),
    record.triggers?.length && h("p.triggers", prose(record.triggers.map((each) => each.action).join(" · "))),
    h("p.facts", facts),
  ];
}

const aside = (label, text) => h("p.rival", h("span", label), text);

const reversalLine = (earlier) =>
  aside(`Reverses what was said on ${date(earlier.said_at)}`, h("s", prose(earlier.statement)));

function rivalLine(record, rival) {
  const relation = rival.id === record.replaced_by ? `Replaced on ${date(rival.said_at)} by` : "Conflicts with";
  return aside(relation, h("bdi", prose(rival.statement)));
}
