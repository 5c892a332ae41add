// One session: where it stopped, what was kept from it, and all that was said.

import { conversation } from "./conversation.js";
import { h } from "./dom.js";
import { actionButton, linkTo, section } from "./parts.js";
import { capitalised, kindBadge, period, prose, tags } from "./words.js";

const LABELLED = /^([^:.]{1,40}): (.*)$/s;

export function session(shown, handlers, terms) {
  const { handoff } = shown;
  const state = handoff && handoff.state !== "trivial" && handoff.state;
  const badge = state && h("span.status", { "data-status": state }, capitalised(state));
  const where = h("span", shown.branch ? `${shown.project} on ${shown.branch}` : shown.project);
  return [
    h(
      "header",
      h("p.facts", kindBadge(shown), badge, where, tags(shown)),
      h("h2", { dir: "auto" }, prose(shown.title)),
      h("p.byline", `${shown.host} · ${period(shown.started_at, shown.ended_at)}`),
      h(
        "div.actions",
        shown.actions.map((action) => actionButton(shown, action, handlers.act)),
      ),
    ),
    section("Where it stopped", state && account(handoff.lines)),
    section("To resume it", shown.resume && h("code.command", shown.resume)),
    section(
      "Kept from it",
      shown.memories.map((each) => linkTo(each, handlers.follow)),
    ),
    section("Conversation", conversation(shown, handlers, terms)),
    h("p.id", shown.id),
  ];
}

function account(lines) {
  const entry = (line) => {
    const [, label, text] = line.match(LABELLED) ?? [line, "", line];
    return [h("dt", label), h("dd", { dir: "auto" }, prose(text))];
  };
  return h(
    "div.unverified",
    h("p", "The assistant's account and tools' output. Unverified."),
    h("dl", lines.map(entry)),
  );
}
