import { homedir } from "node:os";
import { resolve } from "node:path";

// OpenCode takes every export for a plugin.
export const CarpeOS = async ({ client, directory }) => {
  const { XDG_DATA_HOME, OPENCODE_DB } = process.env;
  const data = XDG_DATA_HOME || resolve(homedir(), ".local/share");
  const database = resolve(data, "opencode", OPENCODE_DB || "opencode.db");
  const isRunning = (...commands) => process.argv.some((word) => commands.includes(word));
  const notify = (message) => client.tui.showToast({ body: { message, variant: "info" } });

  const sessions = new Map();
  const warnings = new Map(); // By tool call. They can only be given with its result.
  let captures = Promise.resolve(); // OpenCode does not wait for an event's handler, so `dispose` waits for these.
  const record = (event, session, payload) =>
    (captures = captures.then(() => capture(event, { ...session.where, ...payload })));
  const ask = (event, session, payload) => recall(event, { ...session.where, ...payload }, notify);

  /** A subagent has a session of its own. The hooks know it as a part of the one that the person is in. */
  async function sessionOf(id, created) {
    if (!sessions.has(id)) {
      const signal = AbortSignal.timeout(SETUP.seconds * 1000);
      const info = created ?? (await client.session.get({ path: { id }, signal })).data;
      const parent = info.parentID && (await sessionOf(info.parentID));
      const cannotAsk = info.permission?.some((rule) => rule.permission === "question" && rule.action === "deny");
      const own = { session_id: id, transcript_path: database, cwd: directory };
      const session = {
        where: parent ? { ...parent.where, agent_id: id } : own,
        isSubagent: Boolean(parent),
        // `run --attach` leaves the plugin in a server, where only the session shows that nobody is there.
        isScripted: isRunning("run", "github") || (cannotAsk && isRunning("serve", "web")),
        // Why the brief is due. OpenCode stores none of it, so one that is continued has to be told all again.
        start: created ? "startup" : "fork",
        reminders: new Map(), // By prompt.
      };
      if (!sessions.has(id)) sessions.set(id, session);
    }
    return sessions.get(id);
  }

  async function brief(session) {
    const source = session.start;
    session.start = undefined;
    const event = session.isSubagent ? "SubagentStart" : "SessionStart";
    const mark = session.isScripted ? "script" : "";
    if (source) session.brief = (await ask(event, session, { source, mark })).context;
  }

  const check = harmless(async ({ tool, sessionID, callID }, { args }) => {
    if (!isWatched(tool)) return;
    const call = { tool_name: tool, tool_input: args };
    const { context, refusal } = await ask("PreToolUse", await sessionOf(sessionID), call);
    if (context) warnings.set(callID, context);
    return refusal;
  });

  const handlers = {
    async event({ event: { type, properties } }) {
      const { info, sessionID = info?.sessionID ?? info?.id } = properties;
      if (type === "session.created") return sessionOf(info.id, info);
      if (type === "session.updated" && info.revert) {
        // After `/undo`. The prompts that it took back are deleted at the next one, so the history is read now.
        const session = await sessionOf(info.id);
        if (session.undone !== info.revert.messageID) record("Stop", session);
        session.undone = info.revert.messageID;
      }
      const session = sessions.get(sessionID);
      if (!session) return;
      if (type === "session.compacted") session.start = "compact";
      if (type === "message.updated" && info.role === "assistant" && info.summary) session.summary = info.id;
      if (type === "session.idle" && session.isWorking) {
        record("Stop", session, { turn_id: session.note.id, last_assistant_message: session.reply?.texts });
        session.isWorking = false;
      }
    },

    async "command.execute.before"(input) {
      (await sessionOf(input.sessionID)).command = input;
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      await brief(session);
      if (session.isSubagent) return;
      const texts = parts.filter((part) => part.type === "text");
      const typed = texts.filter((part) => !part.synthetic && !part.ignored).map((part) => part.text);
      const mark = session.isScripted ? "script" : session.command ? "template" : typed.length ? "" : "host";
      // The message is dated before the brief was made. "Off the record" reaches back only a moment from the hook.
      const note = { ...noteOn(sessionID, mark), time: Date.now() };
      const prompt = { prompt: typed.join("\n"), mark, arguments: session.command?.arguments, turn_id: note.id };
      if (texts.length) texts[0].metadata = { ...texts[0].metadata, carpeos: note };
      Object.assign(session, { note, isWorking: true, command: undefined, reply: undefined });
      const [{ context }] = await Promise.all([
        ask("UserPromptSubmit", session, prompt),
        record("UserPromptSubmit", session, prompt),
      ]);
      if (context) session.reminders.set(message.id, context);
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const session = sessions.get(sessionID);
      // The title may be asked of another provider's model, which needs none of this.
      if (!session || system[0]?.startsWith("You are a title generator")) return;
      await brief(session);
      if (session.brief) system.push(session.brief);
    },

    // A reminder goes beside its prompt. In the system text it would void the provider's cache of the whole session.
    async "experimental.chat.messages.transform"(input, { messages }) {
      for (const { info, parts } of messages) {
        const text = sessions.get(info.sessionID)?.reminders.get(info.id);
        if (text && !parts.some((part) => part.text === text)) parts.push({ type: "text", text, synthetic: true });
      }
    },

    async "experimental.session.compacting"({ sessionID }) {
      await record("PreCompact", await sessionOf(sessionID));
    },

    async "experimental.text.complete"({ sessionID, messageID }, { text }) {
      const session = sessions.get(sessionID);
      if (!session || messageID === session.summary) return;
      const earlier = session.reply?.messageID === messageID ? session.reply.texts : [];
      session.reply = { messageID, texts: [...earlier, text] };
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const call = { tool_name: tool, tool_input: args, tool_response: result.output };
      const event = result.metadata?.exit ? "PostToolUseFailure" : "PostToolUse";
      const lesson = SETUP.tools[tool] === "shell" && (await ask(event, await sessionOf(sessionID), call)).context;
      const text = joined(warnings.get(callID), lesson);
      warnings.delete(callID);
      if (text) result.output = joined(result.output, text);
    },

    async dispose() {
      for (const session of sessions.values()) if (session.note) record("SessionEnd", session);
      // They run one after another, so there is one limit for all of them.
      await Promise.race([captures, new Promise((done) => setTimeout(done, SETUP.seconds * 1000).unref())]);
    },
  };

  return {
    ...Object.fromEntries(Object.entries(handlers).map(([name, handler]) => [name, harmless(handler)])),
    async "tool.execute.before"(input, output) {
      const refusal = await check(input, output);
      if (refusal) throw new Error(refusal); // This is how a plugin refuses a call.
    },
  };
};
