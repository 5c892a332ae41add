import { byId, fill, h } from "./dom.js";
import { prose } from "./words.js";

const HINTS = {
  reword: "The quote stays as it was said.",
  retract: "It stays in the history, and you can restore it.",
  keep: "Cut it down to what should last, or put it in other words. It keeps your quote and its date.",
  limit: "It then holds only there. Leave both empty for the whole project.",
};

/** Asks what an action needs and gives that to `send`. Resolves to what that answers, or to null when cancelled. */
export function askFor(record, action, send) {
  const isStatement = action.name !== "retract";
  const fields = {
    text: () =>
      h("textarea", { rows: 4, dir: "auto", required: isStatement ? "" : null }, isStatement && record.statement),
    until: () => h("input", { type: "date" }),
    path: () => h("input", { placeholder: "apps/web", value: record.applies_to?.path }),
    branch: () => h("input", { value: record.applies_to?.branch }),
  };
  const inputs = Object.keys(action.asks_for).map((name) => [name, fields[name]()]);
  const labels = inputs.map(([name, input]) =>
    h("label", action.asks_for[name], !input.required && " (optional)", input),
  );
  const confirm = h("button.primary", action.label);
  inputs[0][1].autofocus = true;
  for (const [, input] of inputs) {
    input.spellcheck = false;
    input.addEventListener("keydown", (event) => isSubmit(event) && (event.preventDefault(), confirm.click()));
  }
  const submit = () => send(Object.fromEntries(inputs.map(([name, input]) => [name, input.value])));
  return ask(action.label, [h("p", HINTS[action.name]), labels], confirm, submit);
}

/** If `submit` fails, the dialog stays open with the reason, and with all that was typed. */
export function ask(title, content, confirm, submit = () => true) {
  const cancel = h("button", { onclick: () => dialog.close() }, confirm ? "Cancel" : "Close");
  const problem = h("p.problem", { role: "alert" });
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), content, problem, h("footer", cancel, confirm));
  let submitted = null;
  confirm?.addEventListener("click", async () => {
    if (submitted) return;
    submitted = Promise.resolve(submit());
    try {
      await submitted;
      dialog.close();
    } catch (error) {
      submitted = null;
      fill(problem, prose(error.message));
    }
  });
  // The page may be redrawn meanwhile, and the browser then has no element to give the focus back to.
  const opener = document.activeElement.id;
  document.body.append(dialog);
  dialog.showModal();
  if (!dialog.querySelector("[autofocus]")) cancel.focus({ preventScroll: true });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      byId(opener)?.focus({ preventScroll: true });
      resolve(submitted);
    });
  });
}

// Enter also ends a word in Japanese and Korean input.
const isSubmit = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;
