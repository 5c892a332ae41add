"""Histories in the shapes of Cursor, VS Code, Cline and Antigravity. They were written here, not recorded."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from carpeos_adapters.wiring import open_memory
from tests.intake.samples import DECISION, RULE, jsonl, save, text_block

CHAT = "7d1c2f0e-5b1a-4c55-9a43-0c6f3b1f8e21"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
SHOP = "/code/shop"
FAILURE = "FAILED tests/test_billing.py::test_rounding"
TOOL_RECORDS = [f"$ pytest\n=> failed\n{FAILURE}", f"Edited:\n{SHOP}/billing.py"]


def iso(minute):
    return (START + timedelta(minutes=minute)).isoformat().replace("+00:00", "Z")


def millis(minute):
    return int(START.timestamp() + 60 * minute) * 1000


def uuid(number):
    return f"0198c0de-0000-7000-8000-{number:012}"


def user_folder(editor, root=".config"):
    return Path.home() / root / editor / "User"


def own_words(turns):
    return [turn.text for turn in turns if turn.speaker == "human" and turn.mark is None]


def in_force(zone=None):
    with open_memory(trust_zone=zone) as memory:
        return {record.statement: record for record in memory.list(all_projects=True)}


def write_database(path, tables):
    """`tables` has the rows of each, under its definition."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        for definition, rows in tables.items():
            connection.execute(f"CREATE TABLE {definition}")
            for row in rows:
                connection.execute(f"INSERT INTO {definition.split()[0]} VALUES ({','.join('?' * len(row))})", row)
    return path


# Cursor


def bubble(minute, text="", kind=1, **fields):
    request = {"requestId": uuid(1000 + minute)} if kind == 1 else {}
    return {"_v": 3, "type": kind, "bubbleId": uuid(minute), "text": text, "createdAt": iso(minute)} | request | fields


def tool_bubble(minute, name, params, result, **fields):
    call = {"name": name, "status": "completed", "params": json.dumps(params), "result": json.dumps(result)}
    return bubble(minute, kind=2, capabilityType=15, toolFormerData=call | fields)


def composer(bubbles, folder=SHOP, chat=CHAT, hidden=(), **fields):
    headers = [{"bubbleId": each["bubbleId"], "type": each["type"]} for each in bubbles]
    window = {"workspaceIdentifier": {"id": "w1", "uri": {"fsPath": folder, "scheme": "file"}}} if folder else {}
    data = {"composerId": chat, "createdAt": millis(0), "fullConversationHeadersOnly": headers} | window | fields
    return {f"composerData:{chat}": data} | {
        f"bubbleId:{chat}:{each['bubbleId']}": each for each in (*bubbles, *hidden)
    }


def state_database(folder, values=(), settings=()):
    def rows(items):
        return [(key, each if isinstance(each, bytes) else json.dumps(each)) for key, each in dict(items).items()]

    columns = "(key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"
    tables = {f"ItemTable {columns}": rows(settings), f"cursorDiskKV {columns}": rows(values)}
    return write_database(folder / "state.vscdb", tables)


def cursor_database(values, root=".config"):
    settings = {"cursorAuth/cachedEmail": "dev@example.com"}
    return state_database(user_folder("Cursor", root) / "globalStorage", values, settings)


def cursor_chat(folder=SHOP):
    bubbles = [
        bubble(0, DECISION, attachedCodeChunks=[{"lines": [RULE]}]),
        bubble(1, kind=2, capabilityType=30, thinking={"text": RULE}),
        tool_bubble(2, "run_terminal_command_v2", {"command": "pytest"}, {"output": FAILURE, "exitCode": 1}),
        tool_bubble(3, "search_replace", {"relativeWorkspacePath": "billing.py"}, {}),
        tool_bubble(4, "write", {"relativeWorkspacePath": "refused.py"}, {}, userDecision="rejected"),
        bubble(5, "Noted.", kind=2),
    ]
    return composer(bubbles, folder)


def transcript_line(text, role="user", *calls):
    return {"role": role, "message": {"content": [text_block(text), *calls]}}


def query(text, time=None):
    return transcript_line(
        (f"<timestamp>{time}</timestamp>\n" if time else "") + f"<user_query>\n{text}\n</user_query>"
    )


def cursor_lines(_folder=SHOP):
    attached = f"<attached_files>\n<user_query>{RULE}</user_query>\n</attached_files>\n"
    stamp = "<timestamp>Monday, Mar 2, 2026, 2:30 PM (UTC+5:30)</timestamp>\n"
    write = {"type": "tool_use", "name": "StrReplace", "input": {"path": f"{SHOP}/billing.py"}}
    return [
        transcript_line(f"{attached}{stamp}<user_query>\n{DECISION}\n</user_query>"),
        transcript_line("[REDACTED]", "assistant", write),
        transcript_line("Noted.\n\n[REDACTED]", "assistant"),
        {"type": "turn_ended", "status": "success"},
    ]


def cursor_transcript(lines, folder=SHOP, project="code-shop", name=f"{CHAT}/{CHAT}"):
    root = Path.home() / ".cursor" / "projects" / project
    if folder:
        save(root / ".workspace-trusted", json.dumps({"workspacePath": folder}))
    return save(root / "agent-transcripts" / f"{name}.jsonl", jsonl(*map(json.dumps, lines)))


# VS Code


def request(minute, text, *response, **fields):
    message = {"text": text, "parts": [{"kind": "text", "text": text}]}
    return {"requestId": f"request_{uuid(minute)}", "timestamp": millis(minute), "message": message} | {
        "response": list(response),
        **fields,
    }


def whole_chat(*requests):
    head = {"version": 3, "responderUsername": "GitHub Copilot", "sessionId": CHAT, "creationDate": millis(0)}
    return head | {"requests": list(requests)}


def vscode_log(_folder=SHOP):
    terminal = {
        "kind": "terminal",
        "commandLine": {"original": "pytest"},
        "terminalCommandState": {"exitCode": 1},
        "terminalCommandOutput": {"text": FAILURE},
    }
    call = {"kind": "toolInvocationSerialized", "toolCallId": "call_1", "toolSpecificData": terminal}
    edit = {"kind": "textEditGroup", "uri": {"$mid": 1, "path": f"{SHOP}/billing.py", "scheme": "file"}}
    attached = {"variables": [{"kind": "file", "value": RULE}]}
    response = [call, call | {"subAgentInvocationId": "s"}, {"value": "\n```\n"}, edit, {"value": "\n```\n"}]
    return [
        {"kind": 0, "v": whole_chat() | {"inputState": {"inputText": RULE}}},
        {"kind": 2, "k": ["requests"], "v": [request(0, DECISION, {"value": "No"}, variableData=attached)]},
        {"kind": 1, "k": ["inputState", "inputText"], "v": RULE},
        {"kind": 2, "k": ["requests", 0, "response"], "v": [{"kind": "thinking", "value": RULE}, *response], "i": 0},
        {"kind": 2, "k": ["requests", 0, "response"], "v": [{"value": "Not"}, {"value": "ed."}]},
        {"kind": 3, "k": ["requests", 0, "followups"]},
    ]


def vscode_chat(content, folder=SHOP, editor="Code", root=".config"):
    window = user_folder(editor, root) / "workspaceStorage" / "w1"
    if folder:
        save(window / "workspace.json", json.dumps({"folder": Path(folder).as_uri()}))
    if isinstance(content, dict):
        return save(window / "chatSessions" / f"{CHAT}.json", json.dumps(content, indent=4))
    return save(window / "chatSessions" / f"{CHAT}.jsonl", jsonl(*map(json.dumps, content)))


# Cline


def message(minute, role, *content, **fields):
    blocks = [text_block(each) if isinstance(each, str) else each for each in content]
    return {"id": f"msg_{minute}", "role": role, "content": blocks, "ts": millis(minute)} | fields


def tool_exchange(minute, name, given, content):
    call = {"type": "tool_use", "id": f"call_{minute}", "name": name, "input": given}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": content}
    return [message(minute, "assistant", call), message(minute, "user", result)]


def cline_messages(_folder=SHOP):
    ran = {"query": "pytest", "result": FAILURE, "error": "Command exited with code 1", "success": False}
    prompt = f'<user_input mode="act"><mode_notice>{RULE}</mode_notice>{DECISION}</user_input>'
    return [
        message(0, "user", prompt, {"type": "file", "path": "notes.md", "content": RULE}),
        *tool_exchange(1, "run_commands", {"commands": ["pytest"]}, [ran]),
        *tool_exchange(2, "editor", {"path": "billing.py"}, json.dumps({"result": RULE, "success": True})),
        message(3, "user", RULE, metadata={"kind": "compaction_summary"}),
        message(4, "user", '<user_input mode="act">[TASK RESUMPTION] Go on.</user_input>'),
        message(5, "assistant", {"type": "thinking", "thinking": RULE}, "Noted."),
    ]


def cline_session(messages, folder=SHOP, agent="lead", **manifest):
    name = "1772442000000_k3x9q"
    root = Path.home() / ".cline" / "data" / "sessions" / name
    save(root / f"{name}.json", json.dumps({"started_at": iso(0), "cwd": folder, "interactive": True} | manifest))
    file = {"version": 1, "agent": agent, "sessionId": name, "messages": messages}
    return save(root / f"{name}.messages.json", json.dumps(file, indent=2))


def shown(minute, kind, text="", how="say", **fields):
    return {
        "ts": millis(minute),
        "type": how,
        how: kind,
        "text": text if isinstance(text, str) else json.dumps(text),
    } | fields


def cline_panel(folder=SHOP):
    details = f"<environment_details>\n# Current Working Directory ({folder}) Files\n</environment_details>"
    attached = "<file_content>\n# Current Working Directory (/code/other) Files\n</file_content>\n"
    return [
        shown(0, "task", DECISION),
        shown(
            1, "api_req_started", {"request": f"<task>\n{DECISION}\n</task>\n{attached + details if folder else ''}"}
        ),
        shown(2, "reasoning", RULE),
        shown(3, "command", "pytestREQ_APP", "ask"),
        shown(4, "command_output", FAILURE, "ask"),
        shown(5, "api_req_started", {"request": f"Result:\n<feedback>{RULE}</feedback>"}),
        shown(6, "tool", {"tool": "editedExistingFile", "path": "billing.py"}, "ask"),
        shown(7, "api_req_started", {"request": "The content was saved."}),
        shown(8, "tool", {"tool": "newFileCreated", "path": "refused.py"}, "ask"),
        shown(9, "api_req_started", {"request": "The user denied this operation."}),
        shown(10, "completion_result", "Noted."),
    ]


def cline_task(messages, _folder=SHOP, name="ui_messages.json"):
    extension = user_folder("Code") / "globalStorage" / "saoudrizwan.claude-dev"
    return save(extension / "tasks" / str(millis(0)) / name, json.dumps(messages))


# Antigravity


def step(index, kind, content="", source="MODEL", minute=None, **fields):
    head = {"step_index": index, "source": source, "type": kind, "status": "DONE"}
    return head | {"created_at": iso(index if minute is None else minute), "content": content} | fields


def user_step(index, text, minute=None):
    content = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\n{RULE}\n</ADDITIONAL_METADATA>"
    return step(index, "USER_INPUT", content, "USER_EXPLICIT", minute)


def antigravity_steps(_folder=SHOP):
    calls = [
        {"name": "run_command", "args": {"CommandLine": '"pytest"'}},
        {"name": "write_to_file", "args": {"TargetFile": f"{SHOP}/billing.py"}},
    ]
    return [
        user_step(0, DECISION),
        step(1, "VIEW_FILE", f"The USER performed the following action:\n{RULE}", "USER_EXPLICIT"),
        step(2, "PLANNER_RESPONSE", thinking=RULE, tool_calls=calls),
        step(3, "RUN_COMMAND", f"\t\tThe command failed with exit code: 1\n\t\tOutput:\n\t\t{FAILURE}"),
        step(4, "CODE_ACTION", RULE),
        step(5, "SYSTEM_MESSAGE", RULE, "SYSTEM"),
        step(6, "PLANNER_RESPONSE", "Noted."),
    ]


def proto(field, data):
    size = bytes([len(data)]) if len(data) < 128 else bytes([len(data) % 128 + 128, len(data) // 128])
    return bytes([field * 8 + 2]) + size + data


def antigravity_transcript(steps, folder=SHOP, chat=CHAT, more=b"", name="transcript_full.jsonl"):
    root = Path.home() / ".gemini" / "antigravity-cli"
    if folder:
        metadata = proto(1, proto(1, Path(folder).as_uri().encode())) + b"\x88\x01\x00" + more
        write_database(
            root / "conversations" / f"{chat}.db", {"trajectory_metadata_blob (id, data)": [("main", metadata)]}
        )
    return save(root / "brain" / chat / ".system_generated" / "logs" / name, jsonl(*map(json.dumps, steps)))


STORES = {
    "cursor editor": (cursor_chat, lambda values, _folder: cursor_database(values)),
    "cursor transcript": (cursor_lines, cursor_transcript),
    "vscode chat": (vscode_log, vscode_chat),
    "cline session": (cline_messages, cline_session),
    "cline task": (cline_panel, cline_task),
    "antigravity transcript": (antigravity_steps, antigravity_transcript),
}
"""For each format: what makes its sample, and what saves that in the host's usual place."""


def saved(store, folder=SHOP):
    make, write = STORES[store]
    return write(make(folder), folder)
