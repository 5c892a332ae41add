"""The files that setup writes, run by Node.js in a stand-in for each host, against a stand-in for the hooks."""

import json
import os
import shutil
import subprocess

import pytest

from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.extension_file import ExtensionFile
from carpeos_adapters.hosts.setup.launcher import Launcher

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="needs Node.js")

HOOKS = """payload=$(cat)
printf '%s\\n' "$payload" >>"$0.$1"
case "$1 $payload" in
  capture*) ;;
  *PreToolUse*npm*) echo '{"hookSpecificOutput": {"permissionDecisionReason": "No npm."}}' ;;
  *PostToolUseFailure*) echo '{"hookSpecificOutput": {"additionalContext": "LESSON"}}' ;;
  *SessionStart*|*SubagentStart*) echo '{"hookSpecificOutput": {"additionalContext": "BRIEF"}}' ;;
esac"""
STAND_INS = {
    "pi": """
        const handlers = {}, notes = [];
        const appendEntry = (_, note) => notes.push(note);
        extension.default({ on: (name, handler) => (handlers[name] = handler), appendEntry });
        const sessionManager = { getSessionId: () => "s", getSessionFile() {}, getBranch: () => [] };
        const ctx = { cwd: "/shop", mode: "tui", sessionManager };
        const fire = (name, event = {}) => handlers[name](event, ctx);
        const submit = (text, source = "interactive") => fire("input", { text, source });
        const deliver = (content) => fire("message_start", { message: { role: "user", content } });
        async function begin() {
          await fire("session_start");
          await submit("Hello.");
          const told = await fire("before_agent_start", { prompt: "Hello." });
          await deliver("Hello.");
          return told?.message.content;
        }
        const refusal = async (command) => (await fire("tool_call", { toolName: "bash", input: { command } }))?.reason;
        async function fail(text) {
          const result = { toolName: "bash", input: {}, isError: true, content: [{ type: "text", text }] };
          return ((await fire("tool_result", result)) ?? result).content.map((each) => each.text).join("\\n");
        }
    """,
    "opencode": """
        const client = { session: { get: async ({ path }) => ({ data: { id: path.id } }) } };
        const handlers = await extension.CarpeOS({ client, directory: "/shop" });
        const fire = (type, properties) => handlers.event({ event: { type, properties } });
        async function send(text, sessionID = "s", more = {}) {
          const parts = [{ type: "text", text, ...more }];
          await handlers["chat.message"]({ sessionID }, { message: { id: text }, parts });
          return parts[0].metadata?.carpeos;
        }
        async function system(first = "You are an agent.", sessionID = "s") {
          const system = [first];
          await handlers["experimental.chat.system.transform"]({ sessionID }, { system });
          return system[1];
        }
        async function begin() {
          await fire("session.created", { info: { id: "s" } });
          await send("Hello.");
          return system();
        }
        const refusal = (command, sessionID = "s") =>
          handlers["tool.execute.before"]({ tool: "bash", sessionID }, { args: { command } })
            .catch((error) => error.message);
        async function fail(output) {
          const result = { output, metadata: { exit: 1 } };
          await handlers["tool.execute.after"]({ tool: "bash", sessionID: "s", args: {} }, result);
          return result.output;
        }
    """,
}
A_TURN = 'return [await begin(), await refusal("make"), await refusal("npm i"), await fail("Error")];'
both = pytest.mark.parametrize("name", STAND_INS)


@pytest.fixture
def drive(programs, tmp_path):
    """Runs a function's body in the host's stand-in, and gives what it returned."""

    def drive(name, body, *arguments, hooks=HOOKS, seconds=b"600"):
        change = ExtensionFile(HOSTS[name]).installing(Launcher(find_home(), programs.folder))
        if hooks:
            programs.add("carpeos", hooks)
        # By default no hook is cut short, however busy the machine is.
        (tmp_path / "extension.mjs").write_bytes(change.content.replace(b'"seconds": 10', b'"seconds": ' + seconds))
        script = f'import * as extension from "./extension.mjs";{STAND_INS[name]}'
        (tmp_path / "host.mjs").write_text(f"{script}console.log(JSON.stringify(await (async () => {{{body}}})()));")
        done = subprocess.run([NODE, tmp_path / "host.mjs", *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return drive


def sent(programs, hook, *fields):
    lines = (programs.folder / f"carpeos.{hook}-hook").read_text().splitlines()
    return [tuple(json.loads(line).get(field) or None for field in fields) for line in lines]


@both
def test_the_model_gets_the_brief_a_refusal_and_a_lesson(name, drive):
    assert drive(name, A_TURN) == ["BRIEF", None, "No npm.", "Error\nLESSON"]


@both
@pytest.mark.parametrize("hooks", [None, "echo null; exit 2", "echo '{'"], ids=["missing", "null", "cut"])
def test_a_broken_hook_changes_nothing_in_the_host(name, hooks, drive):
    assert drive(name, A_TURN, hooks=hooks) == [None, None, None, "Error"]


@both
def test_a_hook_that_never_answers_is_given_up_on(name, drive, tmp_path):
    os.mkfifo(tmp_path / "silence")
    assert drive(name, A_TURN, hooks=f"exec cat {tmp_path}/silence", seconds=b"0.05") == [None, None, None, "Error"]


@both
def test_an_event_of_another_shape_is_not_thrown_back(name, drive):
    body = "for (const handler of Object.values(handlers)) await handler(null, null); return 'calm';"
    assert drive(name, body) == "calm"


def test_pi_tells_whose_each_prompt_is_even_when_they_were_queued(drive, programs):
    notes = drive(
        "pi",
        """
        await submit("Typed."); await submit("Made up.", "extension"); await submit("/review the lexer");
        await deliver("Made up."); await deliver("Look for faults in the lexer"); await deliver("Typed.");
        await submit("/skill:tidy this"); await deliver('<skill name="tidy">Tidy up.</skill>');
        ctx.mode = "print"; await submit("Scripted."); await deliver("Scripted.");
        return notes;
        """,
    )
    assert sent(programs, "capture", "prompt", "mark", "arguments") == [
        ("Made up.", "host", None),
        ("Look for faults in the lexer", "template", " the lexer"),
        ("Typed.", None, None),
        ("/skill:tidy this", None, None),
        ("Scripted.", "script", None),
    ]
    assert sent(programs, "capture", "turn_id", "mark") == [(note["id"], note.get("mark")) for note in notes]
    assert {key for note in notes for key in note} == {"id", "session", "mark"}


@pytest.mark.parametrize(("arguments", "marks"), [((), [None, "template", "host"]), (("run",), ["script"] * 3)])
def test_opencode_tells_whose_each_prompt_is(drive, programs, arguments, marks):
    body = """
        const typed = await send("Typed.");
        await handlers["command.execute.before"]({ sessionID: "s", arguments: "the lexer" });
        return [typed, await send("Look for faults."), await send("A task ended.", "s", { synthetic: true })];
    """
    notes = drive("opencode", body, *arguments)
    assert sent(programs, "capture", "turn_id", "mark") == [(note["id"], note.get("mark")) for note in notes]
    assert [note.get("mark") for note in notes] == marks


def test_opencode_is_told_on_every_request_but_the_titles_and_asks_once(drive, programs):
    body = 'return [await begin(), await system(), await system("You are a title generator.")];'
    assert drive("opencode", body) == ["BRIEF", "BRIEF", None]
    assert sent(programs, "recall", "hook_event_name") == [("SessionStart",), ("UserPromptSubmit",)]


def test_opencodes_subagent_is_told_and_guarded_within_its_parents_session(drive, programs):
    body = """
        await fire("session.created", { info: { id: "child", parentID: "s" } });
        return [await send("Do this.", "child"), await system("", "child"), await refusal("npm i", "child")];
    """
    assert drive("opencode", body) == [None, "BRIEF", "No npm."]
    assert set(sent(programs, "recall", "session_id", "agent_id")) == {("s", "child")}
    assert not (programs.folder / "carpeos.capture-hook").exists()


def test_opencodes_reply_is_captured_before_it_exits_and_a_summary_is_no_reply(drive, programs):
    body = """
        const say = (messageID, text) =>
          handlers["experimental.text.complete"]({ sessionID: "s", messageID }, { text });
        await begin(); await say("m1", "Let me look."); await say("m2", "Found it.");
        await fire("message.updated", { info: { id: "m3", sessionID: "s", role: "assistant", summary: true } });
        await say("m3", "BRIEF");
        fire("session.idle", { sessionID: "s" });
        await handlers.dispose();
        console.log("0"); process.exit();
    """
    drive("opencode", body)
    captured = sent(programs, "capture", "hook_event_name", "last_assistant_message")
    assert captured[1:] == [("Stop", ["Found it."]), ("SessionEnd", None)]
