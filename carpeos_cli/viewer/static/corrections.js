// Carries out what the person does to a record, one thing at a time.

import { read, write } from "./api.js";
import { askFor } from "./dialogs.js";
import { byId } from "./dom.js";
import { confirmForgetting, showReceipt } from "./forgetting.js";
import { back, follow, refresh } from "./navigation.js";
import { notify } from "./notice.js";
import { state } from "./state.js";
import { shortened } from "./words.js";

export const act = (record, action) =>
  alone(() => (action.name === "forget" ? forget(record) : correct(record, action)));

async function alone(task) {
  const pane = byId("detail");
  if (pane.ariaBusy) return;
  pane.ariaBusy = "true";
  try {
    await task();
  } finally {
    pane.ariaBusy = null;
  }
}

async function correct(record, action) {
  const send = (answers) => write("act", { ...answers, id: action.id, action: action.name });
  const done = await (Object.keys(action.asks_for).length ? askFor(record, action, send) : send({}));
  if (!done) return;
  if (action.name === "keep") await follow(done.memory.id);
  await report(done, done.can_undo && (() => alone(async () => report(await write("undo", { id: action.id })))));
}

async function report({ message, memory, remarks = [] }, undo) {
  await refresh();
  notify([message, `“${shortened(memory.statement)}”`, ...remarks].join(" "), { undo });
}

async function forget({ id }) {
  const plan = await read("forget", { id });
  if (!(await confirmForgetting(plan, id))) return;
  notify("Erasing…");
  const { lines } = await write("forget", { id, ids: plan.ids });
  while (state.trail.length) await back();
  await refresh();
  notify("Erased.");
  await showReceipt(lines);
}
