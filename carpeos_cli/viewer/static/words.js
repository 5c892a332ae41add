// How records, times and numbers are put into words.

import { h } from "./dom.js";

export const KINDS = {
  decision: "Decision",
  constraint: "Constraint",
  preference: "Preference",
  procedure: "Procedure",
  fact_candidate: "Fact",
  claim: "Claim",
  lesson: "Lesson",
  evidence: "Turn",
  session: "Session",
};

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

// A turn that its host did not date is stored on this day.
const dated = (time, words) => (time.startsWith("1970-01-02") ? "undated" : words);
export const date = (time) => dated(time, DATE.format(new Date(time)));
export const moment = (time) => dated(time, MOMENT.format(new Date(time)));
export const clock = (time) => CLOCK.format(new Date(time));
export const period = (start, end) => dated(start, MOMENT.formatRange(new Date(start), new Date(end)));
export const number = (count) => count.toLocaleString();
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const shortened = (text) => text.replace(/^(.{80}).+/su, "$1…");

export const isPast = (record) => ["outdated", "expired", "retracted", "rejected", "erased"].includes(record.status);

export const kindBadge = (record) => h("span.kind", { "data-kind": record.kind }, KINDS[record.kind] ?? record.kind);

/** Of the turns, only those that the person did not type have one. */
export function statusBadge(record) {
  const whenActive = record.conflicts_with ? "conflicted" : record.is_accepted ? "accepted" : "active";
  const status = record.unverified ? "unverified" : record.status === "active" ? whenActive : record.status;
  const label = { active: "in force", conflicted: "in conflict" }[status] ?? status;
  return status !== "evidence" && h("span.status", { "data-status": status }, capitalised(label));
}

/** Where and until when it holds, and its labels. */
export function tags(record, { withWriter = false } = {}) {
  const words = [
    withWriter && record.worded_by && `worded by ${record.worded_by === "agent" ? "an agent" : "a model"}`,
    record.scope === "personal" && "all projects",
    ...(record.qualifiers ?? []),
    record.trust_zone && `${record.trust_zone}, read-only`,
  ];
  return words.map((each) => each && h("span.tag", each));
}

/** Text with `code` spans set as code, and each of `terms` marked. */
export function prose(text, terms = []) {
  return text
    .split(/(?<!`)`([^`\n]+)`(?!`)/)
    .map((part, index) => (index % 2 ? h("code", marked(part, terms)) : marked(part, terms)));
}

function marked(text, terms) {
  if (!terms.length) return text;
  const anyTerm = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return text.split(new RegExp(`(${anyTerm})`, "i")).map((part, index) => (index % 2 ? h("mark", part) : part));
}
