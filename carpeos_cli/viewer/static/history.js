// Who did what to a record, and when.

import { h } from "./dom.js";
import { capitalised, moment, prose } from "./words.js";

const STEPS = {
  promote: "Promoted",
  hold: "Held",
  reject: "Rejected",
  reopen: "Put back in review",
  needs_review: "Put back in review",
  propose: "Proposed",
  retract: "Retracted",
  restore: "Restored",
  reword: "Reworded",
  guard: "Guard set",
  keep_both: "Kept beside another",
  not_pinned: "Unpinned",
  private: "Made private",
  not_private: "Made shareable",
  scope_personal: "Applied everywhere",
  scope_project: "Scope set",
};
const ACTORS = { person: "you", agent: "an agent" };

export function history(record) {
  const step = (taken) => {
    const what = STEPS[taken.action] ?? capitalised(taken.action.replace("_", " "));
    const why = taken.note ?? taken.why.filter((sentence) => !record.why.includes(sentence)).join(" ");
    return h(
      "li",
      h("span", `${what} by `, ACTORS[taken.by] ?? ["the policy ", h("code", taken.by)]),
      h("time", moment(taken.at)),
      why && h("p", { dir: "auto" }, prose(why)),
    );
  };
  return record.history.length > 0 && h("ol.history", record.history.map(step));
}
