export default function (pi) {
  let start; // Why the brief is due, until it has been given.
  let inputs = []; // What was submitted and has not reached the model yet.
  let note; // On the latest prompt.
  let queued; // A brief that is on its way into the session.
  const warnings = new Map(); // By tool call. They can only be given with its result.

  const on = (event, handler) => pi.on(event, harmless(handler));
  const ask = (event, ctx, payload) =>
    recall(event, { ...where(ctx), ...payload }, (notice) => ctx.hasUI && ctx.ui.notify(notice, "info"));
  const where = (ctx) => ({
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
    cwd: ctx.cwd,
  });
  const textsOf = ({ content }) =>
    typeof content === "string" ? [content] : content.filter((each) => each.type === "text").map((each) => each.text);

  /** Sets a prompt, as the model gets it, beside the input that it came from. */
  function trace(prompt, ctx) {
    const unchanged = inputs.findLast(({ text }) => prompt === text || prompt.startsWith(`${text}\n\n[Image`));
    const input = unchanged ?? inputs.find(({ text }) => text.startsWith("/")) ?? inputs.at(-1);
    const isSkill = input?.text.startsWith("/skill:") && prompt.startsWith("<skill ");
    if (isSkill) prompt = input.text;
    // `source` says "interactive" in a headless run too.
    if (ctx.mode !== "tui") return { input, prompt, mark: "script" };
    if (input?.source !== "interactive") return { input, prompt, mark: "host" };
    if (unchanged || isSkill) return { input, prompt };
    return { input, prompt, mark: "template", arguments: input.text.replace(/^\/\S+/, "") };
  }

  async function brief(ctx) {
    const source = start;
    start = undefined;
    return source && (await ask("SessionStart", ctx, { source, mark: ctx.mode === "tui" ? "" : "script" })).context;
  }

  on("session_start", (event, ctx) => {
    const isContinued = ctx.sessionManager.getBranch().some((entry) => entry.message?.role === "user");
    start = isContinued ? "resume" : "startup";
  });

  // The new branch may lack what the old one was told.
  on("session_tree", () => void (start = "fork"));

  on("session_before_compact", (event, ctx) => capture("PreCompact", where(ctx)).then(() => {}));

  on("session_compact", async (event, ctx) => {
    start = "compact";
    // In the middle of a run, no prompt comes that the brief could wait for.
    const content = !ctx.isIdle() && (await brief(ctx));
    queued = content && { customType: "carpeos", content, display: false };
    if (queued) pi.sendMessage(queued, { triggerTurn: false });
  });

  // pi adds that message only after the next request, which would go without the rules.
  on("context", ({ messages }) => {
    const message = queued;
    queued = undefined;
    if (message && !messages.some(({ content }) => content === message.content)) {
      return { messages: [...messages, { ...message, role: "custom", timestamp: Date.now() }] };
    }
  });

  on("input", ({ text, source }) => void inputs.push({ text, source }));

  on("before_agent_start", async (event, ctx) => {
    inputs = inputs.slice(-1); // Any before it were taken back, or handled by another extension.
    const { input, ...prompt } = trace(event.prompt ?? "", ctx);
    const content = joined(await brief(ctx), (await ask("UserPromptSubmit", ctx, prompt)).context);
    if (content) return { message: { customType: "carpeos", content, display: false } };
  });

  on("message_start", async ({ message }, ctx) => {
    if (message.role !== "user") return;
    const { input, ...prompt } = trace(textsOf(message).join("\n"), ctx);
    inputs = inputs.filter((each) => each !== input);
    note = noteOn(where(ctx).session_id, prompt.mark);
    pi.appendEntry("carpeos", note);
    await capture("UserPromptSubmit", { ...where(ctx), ...prompt, turn_id: note.id });
  });

  on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!isWatched(toolName)) return;
    // Its tools take `@path` for `path`.
    const tool_input = { ...input, path: input.path?.replace(/^@/, "") };
    const { context, refusal } = await ask("PreToolUse", ctx, { tool_name: toolName, tool_input });
    if (refusal) return { block: true, reason: refusal };
    if (context) warnings.set(toolCallId, context);
  });

  on("tool_result", async (result, ctx) => {
    const call = { tool_name: result.toolName, tool_input: result.input, tool_response: textsOf(result).join("\n") };
    const event = result.isError ? "PostToolUseFailure" : "PostToolUse";
    const lesson = SETUP.tools[result.toolName] === "shell" && (await ask(event, ctx, call)).context;
    const text = joined(warnings.get(result.toolCallId), lesson);
    warnings.delete(result.toolCallId);
    const { content, structuredContent } = result; // pi drops the second unless it is given back.
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  on("agent_end", async ({ messages }, ctx) => {
    const last = messages.findLast(({ role }) => role === "assistant" || role === "user");
    const reply = last?.role === "assistant" ? textsOf(last) : [];
    await capture("Stop", { ...where(ctx), turn_id: note?.id, last_assistant_message: reply });
  });

  on("session_shutdown", async (event, ctx) => {
    if (note) await capture("SessionEnd", where(ctx));
  });
}
