import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";

/** Runs `capture-hook` or `recall-hook`, and gives what it printed, or {} if it fails or takes too long. */
function run(hook, payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify({ host: SETUP.host, ...payload });
    const child = spawn(SETUP.program, [hook, ...SETUP.arguments], {
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject();
    }, SETUP.seconds * 1000);
    const printed = [];
    child.stdout.on("data", (chunk) => printed.push(chunk));
    child.on("error", () => (clearTimeout(timer), reject()));
    child.on("close", () => (clearTimeout(timer), resolve(Buffer.concat(printed).toString())));
    child.stdin.on("error", () => {}); // It may exit before it has read everything.
    child.stdin.end(input);
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}));
}

function capture(event, payload) {
  return run("capture-hook", { hook_event_name: event, ...payload });
}

/** `context` is for the model, and a `refusal` keeps a tool call from running. `notify` shows the person a line. */
async function recall(event, payload, notify) {
  const answer = await run("recall-hook", { hook_event_name: event, ...payload });
  if (answer.systemMessage) harmless(notify)(answer.systemMessage);
  const { additionalContext, permissionDecisionReason } = answer.hookSpecificOutput ?? {};
  return { context: additionalContext, refusal: permissionDecisionReason };
}

/** The same function, except that it never throws into the host. */
function harmless(handler) {
  return async (...given) => {
    try {
      return await handler(...given);
    } catch {}
  };
}

/** What is kept beside a prompt in the host's history. Without a `mark`, the person typed it. */
function noteOn(session, mark) {
  return { id: randomUUID(), session, ...(mark && { mark }) };
}

/** Whether the hook is asked before a call. Off the record, it refuses our own MCP tools. */
function isWatched(tool) {
  return Boolean(SETUP.tools[tool]) || tool.includes("carpeos");
}

function joined(...texts) {
  return texts.filter(Boolean).join("\n");
}
