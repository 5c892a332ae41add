import { fill, h } from "./dom.js";
import { capitalised, moment, prose } from "./words.js";

const CONTEXT = 140;

/** The turns around a memory, with its quote and any proposal marked. Long turns open on request. */
export function conversation(record) {
  const sources = record.kind === "evidence" ? [] : [record.source, record.source.proposal];
  return record.conversation.map((turn) => {
    const quote = sources.find((source) => source?.evidence_id === turn.id)?.quote ?? "";
    const isCited = Boolean(quote) || turn.id === record.id;
    return h(
      isCited ? "div.turn.cited" : "div.turn",
      { "data-speaker": turn.source.speaker },
      h("p.speaker", h("b", capitalised(turn.speaker)), h("time", moment(turn.said_at))),
      speech(turn.statement, quote, isCited),
    );
  });
}

function speech(text, quote, isCited) {
  const start = quote ? text.indexOf(quote) : -1;
  const before = text.slice(0, Math.max(start, 0));
  const mark = start >= 0 && h("mark", quote);
  const after = text.slice(mark ? start + quote.length : 0);
  const body = h("p.speech", { dir: "auto" });
  const showAll = () => fill(body, prose(before), mark, prose(after));
  const room = isCited && !mark ? 6 * CONTEXT : CONTEXT;
  const lead = before.length > room ? `…${before.slice(-room).replace(/^\S{0,20}\s/, "")}` : before;
  const tail = after.length > room ? `${after.slice(0, room).replace(/\s\S{0,20}$/, "")}…` : after;
  if (lead === before && tail === after) return showAll();
  const shown = (part) => prose(part.toWellFormed().replace(isCited ? /\n\s*\n/g : /\s+/g, isCited ? "\n" : " "));
  return fill(body, shown(lead), mark, shown(tail), " ", h("button.link", { onclick: showAll }, "Show all"));
}
