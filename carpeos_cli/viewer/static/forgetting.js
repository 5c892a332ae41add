// What forgetting would take, bring back and leave, and afterwards the receipt.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { capitalised, counted, date, prose } from "./words.js";

const MOST_LISTED = 20;

export function confirmForgetting({ memories, turns, echoes, revived, mentions, out_of_reach }, id) {
  const alongside = memories.filter((each) => each.id !== id);
  const [kept, said] = [counted(memories.length, "memory", "memories"), counted(turns.length + echoes.length, "turn")];
  const named = memories.filter((each) => each.id === id);
  const content = [
    h("p", `This erases ${kept} and ${said}. It cannot be undone.`),
    group("Erased", "", [...named, ...turns]),
    group("Erased with it", "A turn is erased whole, so all that was kept from it goes too.", alongside),
    group("Erased as echoes", "An assistant or a tool repeated the words here.", echoes),
    group("In force again", "What replaced these goes, so agents are told them again.", revived),
    group("Not erased", "You mention it here too. `carpeos forget --matching WORD` erases every mention.", mentions),
    out_of_reach.map((where) => h("p.receipt", prose(`Out of reach: ${where}.`))),
  ];
  return ask("Forget for good?", content, h("button.destroy", "Erase"));
}

export const showReceipt = (lines) =>
  ask(
    "Forgotten",
    lines.map((line) => h("p.receipt", prose(line))),
  );

function group(title, why, records) {
  const whose = (each) => (each.kind === "evidence" ? capitalised(each.speaker) : "Memory");
  const item = (each) => h("li", h("small", `${whose(each)} · ${date(each.said_at)}`), h("bdi", each.statement));
  const more = records.length > MOST_LISTED && h("li", `And ${records.length - MOST_LISTED} more.`);
  const list = h("ul.going", records.slice(0, MOST_LISTED).map(item), more);
  return records.length > 0 && h("section", { "aria-label": title }, h("h3", title), why && h("p", prose(why)), list);
}
