// The turns of a session, with what a memory quotes marked.

import { fill, h } from "./dom.js";
import { capitalised, counted, moment, prose, statusBadge } from "./words.js";

// How many characters of a turn are shown, before and after a quote or in all.
const [LITTLE, MUCH] = [140, 600];

/** A run of tool records is folded, unless they are what it is about. Long turns open on request. */
export function conversation(record, { follow, readOn }, terms) {
  const { turns, earlier, later } = record.conversation;
  const sources = ["evidence", "session"].includes(record.kind) ? [] : [record.source, record.source.proposal];
  const quoteIn = (turn) => sources.find((source) => source?.evidence_id === turn.id)?.quote ?? "";
  const isCited = (turn) => turn.id === record.id || Boolean(quoteIn(turn));
  const draw = (turn) => {
    const speaker = h(
      "button.link",
      { title: "Open this turn", onclick: () => follow(turn.id) },
      capitalised(turn.speaker),
    );
    const quote = turn.id === record.id ? firstMatch(turn.statement, terms) : quoteIn(turn);
    return h(
      isCited(turn) ? "div.turn.cited" : "div.turn",
      { "data-speaker": turn.source.speaker },
      h("p.speaker", speaker, statusBadge(turn), h("time", moment(turn.said_at))),
      speech(turn.statement, quote, isCited(turn) || ["session", "lesson"].includes(record.kind)),
      turn.not_in_force?.map(lapse),
    );
  };
  const fold = (run) => h("details", h("summary", `${counted(run.length, "turn")} from tools`), run.map(draw));
  const more = (side, count, word) =>
    count > 0 && h("button.link.more", { onclick: () => readOn(side) }, `Show ${counted(count, `${word} turn`)}`);
  const isFolded = (turn) => turn.source.speaker === "tool" && !isCited(turn) && record.kind !== "lesson";
  const drawn = runsOf(turns, isFolded).map((run) => (isFolded(run[0]) ? fold(run) : run.map(draw)));
  return turns.length ? [more("before", earlier, "earlier"), drawn, more("after", later, "later")] : [];
}

function runsOf(turns, kindOf) {
  const runs = [];
  for (const turn of turns) {
    if (runs.length && kindOf(runs.at(-1)[0]) === kindOf(turn)) runs.at(-1).push(turn);
    else runs.push([turn]);
  }
  return runs;
}

function firstMatch(text, terms) {
  const longest = terms.toSorted((one, other) => other.length - one.length)[0] ?? "";
  const start = text.toLowerCase().indexOf(longest.toLowerCase());
  return start < 0 ? "" : text.slice(start, start + longest.length);
}

function lapse({ status, words }) {
  return h("p.lapse", `${capitalised(status.replace("_", " "))}, not in force`, words && [": ", h("q", words)]);
}

/** A turn that is only context is kept short, so that the cited one stays in view. */
function speech(text, quote, isWanted) {
  const start = quote ? text.indexOf(quote) : -1;
  const before = text.slice(0, Math.max(start, 0));
  const mark = start >= 0 && h("mark", quote);
  const after = text.slice(mark ? start + quote.length : 0);
  const body = h("p.speech", { dir: "auto", tabindex: -1 });
  const showAll = () => fill(body, prose(before), mark, prose(after));
  const room = isWanted && !mark ? MUCH : LITTLE;
  const lead = before.length > room ? `…${before.slice(-room).replace(/^\S{0,20}\s/, "")}` : before;
  const tail = after.length > room ? `${after.slice(0, room).replace(/\s\S{0,20}$/, "")}…` : after;
  if (lead === before && tail === after) return showAll();
  const shown = (part) => prose(part.toWellFormed().replace(...(isWanted ? [/\n\s*\n/g, "\n"] : [/\s+/g, " "])));
  return fill(body, shown(lead), mark, shown(tail), " ", h("button.link", { onclick: showAll }, "Show all"));
}
