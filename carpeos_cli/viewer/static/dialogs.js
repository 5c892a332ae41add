import { byId, fill, h } from "./dom.js";
import { capitalised, counted, prose } from "./words.js";

const TOAST_MILLISECONDS = 7000;
const MOST_LISTED = 20;
const KEYS = [
  ["j k", "Next and previous"],
  ["1 2 3 4", "Switch view"],
  ["/", "Search"],
  ["p x", "Promote or reject what is held"],
  ["a", "Accept"],
  ["e", "Reword"],
  ["r u", "Retract, restore"],
  ["s", "Change scope"],
  ["i", "Pin or unpin"],
  ["b", "Keep both sides of a reversal or conflict"],
  ["f", "Forget for good"],
];
let toastTimer;

export function toast(message, { isError = false } = {}) {
  clearTimeout(toastTimer);
  fill(byId("toast"), h(isError ? "p.error" : "p", prose(message)));
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MILLISECONDS);
}

/** Resolves to the text, or to null when cancelled. */
export async function askForText(record, action) {
  const isRewording = action.name === "reword";
  const field = h("textarea", { rows: 3, dir: "auto", autofocus: "", spellcheck: false, onkeydown: submitOnEnter });
  field.value = isRewording ? record.statement : "";
  const hint = isRewording ? "The quote stays as it was said." : "It stays in the history, and you can restore it.";
  const content = [h("p", hint), h("label", action.asks_for, !isRewording && " (optional)", field)];
  return (await ask(action.label, content, h("button.primary", action.label))) ? field.value : null;
}

export function confirmForgetting({ memories, turns, revived }) {
  const going = [...memories, ...turns];
  const label = (each) => (each.kind === "evidence" ? capitalised(each.speaker) : "Memory");
  const item = (each) => h("li", h("small", label(each)), each.statement);
  const amount = `${counted(memories.length, "memory", "memories")} and ${counted(turns.length, "turn")}`;
  const content = [
    h("p", `This erases ${amount}. It cannot be undone.`),
    h("ul.going", going.slice(0, MOST_LISTED).map(item)),
    going.length > MOST_LISTED && h("p", `And ${going.length - MOST_LISTED} more.`),
    revived.length > 0 && [
      h("p.revives", `It also puts ${counted(revived.length, "older memory", "older memories")} back in force:`),
      h("ul.going", revived.map(item)),
    ],
  ];
  return ask("Forget for good?", content, h("button.destroy", "Erase"));
}

export const showReceipt = (lines) => ask("Forgotten", lines.map((line) => h("p.receipt", prose(line))));

export function showKeys() {
  const line = ([keys, meaning]) => [h("dt", keys.split(" ").map((key) => h("kbd", key))), h("dd", meaning)];
  return ask("Keyboard", h("dl.keys", KEYS.map(line)));
}

function ask(title, content, confirm) {
  const cancel = h("button", { onclick: () => dialog.close() }, confirm ? "Cancel" : "Close");
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), content, h("footer", cancel, confirm));
  confirm?.addEventListener("click", () => dialog.close("confirmed"));
  document.body.append(dialog);
  dialog.showModal();
  if (!dialog.querySelector("[autofocus]")) cancel.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed");
    });
  });
}

function submitOnEnter(event) {
  // Enter also ends a word in Japanese and Korean input.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.closest("dialog").close("confirmed");
  }
}
