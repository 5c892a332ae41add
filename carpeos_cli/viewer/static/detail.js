// One memory: what it says, what can be done with it, and how it came to be.

import { conversation } from "./conversation.js";
import { h } from "./dom.js";
import { lineage } from "./lineage.js";
import { capitalised, date, kindBadge, moment, prose, statusBadge } from "./words.js";

const STEPS = {
  promote: "Promoted",
  hold: "Held",
  reject: "Rejected",
  propose: "Proposed",
  retract: "Retracted",
  restore: "Restored",
  reword: "Reworded",
  keep_both: "Kept beside another",
  not_pinned: "Unpinned",
  private: "Made private",
  not_private: "Made shareable",
  scope_personal: "Applied everywhere",
  scope_project: "Limited to its project",
};
const WHY = { held: "Why it waits for you", rejected: "What the policy found" };
const ACTORS = { person: "you", agent: "an agent" };
const FORGET = { name: "forget", key: "f", label: "Forget" };

export const actionsOf = (record) =>
  record.trust_zone || record.source.path || record.status === "erased" ? [] : [...record.actions, FORGET];

export function detail(record, { choose, act, close }) {
  const project = record.branch ? `${record.project} on ${record.branch}` : record.project;
  const where = record.scope === "personal" ? "all projects" : project;
  const isTurn = record.kind === "evidence";
  return [
    h(
      "header",
      h("button.back", { onclick: close }, "← Back"),
      h("p.facts", kindBadge(record), statusBadge(record), [where, ...record.qualifiers].map((each) => h("span", each))),
      !isTurn && h(record.statement.length > 200 ? "h2.long" : "h2", { dir: "auto" }, prose(record.statement)),
      h("p.byline", `${capitalised(record.origin)} · ${moment(record.said_at)}`),
      h("div.actions", actionsOf(record).map((action) => button(record, action, act))),
    ),
    section(record.replaced_by ? "Replaced by" : "In conflict with", record.rivals.map((each) => pair(each, choose))),
    section("Reverses", record.replaces.map((each) => pair(each, choose))),
    section(WHY[record.status] ?? "Why it was kept", record.why.length && h("p.reasons", prose(record.why.join(" ")))),
    section("In conversation", conversation(record)),
    section("Lineage", lineage(record, choose)),
    section("History", !isTurn && h("ol.history", record.history.map((each) => step(each, record)))),
    h("p.id", record.id),
  ];
}

function section(title, content) {
  return content && content.length !== 0 && h("section", h("h3", title), content);
}

function button(record, action, act) {
  const isAwaited = ["held", "draft"].includes(record.status) && action === record.actions[0];
  const look = action === FORGET ? ".danger" : isAwaited ? ".primary" : "";
  const attributes = { "aria-keyshortcuts": action.key, onclick: () => act(record, action) };
  return h(`button${look}`, attributes, action.label, h("kbd", { "aria-hidden": true }, action.key));
}

function pair(other, choose) {
  return h(
    "button.pair",
    { onclick: () => choose(other.id) },
    h("span.statement", { dir: "auto" }, prose(other.statement)),
    h("small", `${capitalised(other.origin)} · ${date(other.said_at)}`),
  );
}

function step(taken, record) {
  const what = STEPS[taken.action] ?? capitalised(taken.action.replace("_", " "));
  const why = taken.note ?? taken.why.filter((sentence) => !record.why.includes(sentence)).join(" ");
  return h(
    "li",
    h("span", `${what} by `, ACTORS[taken.by] ?? ["the policy ", h("code", taken.by)]),
    h("time", moment(taken.at)),
    why && h("p", { dir: "auto" }, prose(why)),
  );
}
