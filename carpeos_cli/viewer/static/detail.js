// One record: what it says, what can be done with it, and how it came to be.

import { conversation } from "./conversation.js";
import { h } from "./dom.js";
import { history } from "./history.js";
import { lineage } from "./lineage.js";
import { actionButton, linkTo, section } from "./parts.js";
import { capitalised, counted, date, kindBadge, moment, prose, statusBadge, tags } from "./words.js";

const WHY = { held: "Why it waits for you", rejected: "What the policy found" };
const WRITERS = { model: "A model", agent: "An agent" };
const SETTINGS = { s: "Applies", l: "Applies", i: "Brief", v: "Sharing" };
const LONG = 200;

export function detail(record, handlers, terms) {
  const { follow, act } = handlers;
  const isTurn = record.kind === "evidence";
  const buttons = (setting) =>
    record.actions.filter((each) => SETTINGS[each.key] === setting).map((each) => actionButton(record, each, act));
  const turns = conversation(record, handlers, terms);
  const isLong = record.statement.length > LONG || record.kind === "lesson";
  const where = record.project && h("span", record.branch ? `${record.project} on ${record.branch}` : record.project);
  return [
    h(
      "header",
      h("p.facts", kindBadge(record), statusBadge(record), where, tags(record)),
      !isTurn && h(isLong ? "h2.long" : "h2", { dir: "auto" }, prose(record.statement || "(erased)")),
      byline(record),
      caveat(record),
      h("div.actions", buttons(undefined)),
    ),
    section("What the check found", record.problems?.map(problem)),
    section("Guard", record.triggers && guard(record)),
    section(
      record.replaced_by ? "Replaced by" : "In conflict with",
      record.rivals.map((each) => linkTo(each, follow)),
    ),
    section(
      "Reverses",
      record.replaces.map((each) => linkTo(each, follow)),
    ),
    section(WHY[record.status] ?? "Why it was kept", record.why.length && h("p.reasons", prose(record.why.join(" ")))),
    section("In conversation", turns.length && [record.session && sessionLink(record.session, follow), turns]),
    section("Where and while", record.actions.some((each) => each.key in SETTINGS) && settings(record, buttons)),
    section("Lineage", lineage(record, follow)),
    section("History", !isTurn && history(record)),
    h("p.id", record.id),
  ];
}

function byline(record) {
  const isReworded = record.kind !== "evidence" && record.history.some((step) => step.action === "reword");
  const when = !record.source.path && ` · ${moment(record.said_at)}`;
  return h(
    "p.byline",
    record.source.path ? `From ${record.speaker}` : capitalised(record.origin),
    isReworded && ", reworded by you",
    when,
  );
}

/** Says so when the words are not the person's own, or cannot be corrected here. */
function caveat(record) {
  const { quote, path } = record.source;
  const isUndecided = record.origin.startsWith("proposed") && ["draft", "rejected"].includes(record.status);
  const notes = [
    record.worded_by && [`${WRITERS[record.worded_by]} worded this from the quote `, h("q", { dir: "auto" }, quote)],
    isUndecided && "These are an agent's words. They are unverified, and in force only if you accept them.",
    record.kind === "lesson" && "An assistant did this, by its tools' output. It is unverified, and no rule of yours.",
    path && "This is a line of a rule file. To change it, edit the file.",
    record.trust_zone && prose(`It is only read here. \`carpeos ui --trust-zone ${record.trust_zone}\` corrects it.`),
  ];
  return notes.map((note) => note && h("p.caveat", note));
}

function settings(record, buttons) {
  const { path, branch } = record.applies_to ?? {};
  const limits = [path && `only in ${path}`, branch && `only on ${branch}`].filter(Boolean).join(", ");
  const values = {
    Applies:
      record.scope === "personal" ? "In all your projects" : capitalised(limits) || `In all of ${record.project}`,
    Ends: record.valid_until && `After ${date(record.valid_until)}`,
    Brief: buttons("Brief").length && (record.pinned ? "Always told" : "Told while there is room"),
    Sharing: buttons("Sharing").length && (record.private ? "For you and your agents alone" : "Can be shared"),
  };
  const entry = ([name, value]) => value && [h("dt", name), h("dd", h("span", value), h("div.actions", buttons(name)))];
  return h("dl.settings", Object.entries(values).map(entry));
}

const problem = ({ kind, why, advice }) =>
  h("div.finding", h("b", capitalised(kind)), h("p", { dir: "auto" }, prose(why)), h("p.note", prose(advice)));

function guard({ triggers, stopped, met_at }) {
  const line = ({ action, deny, origin }) =>
    h("li", h("span", prose(action)), h("small", `${deny ? "every time" : "once a session"}, ${origin}`));
  const tally = met_at
    ? `It has stopped ${counted(stopped, "call")} on this device. A call last went against it on ${moment(met_at)}.`
    : "No call has gone against it on this device.";
  return [h("p.reasons", tally, !triggers.length && " It stops nothing now."), h("ul.history", triggers.map(line))];
}

function sessionLink(session, follow) {
  return h(
    "button.session",
    { id: "session", "aria-keyshortcuts": "o", onclick: () => follow(session.id) },
    h("bdi", session.title),
    h("small", "Whole session"),
    h("kbd", { "aria-hidden": true }, "o"),
  );
}
