"""Codex's tool calls, as tool records.

A rollout may tell of one call twice: as the model's call with its output, and as an event. Whichever comes first
counts. A command that the model runs from a script, with the `exec` tool, is there as an event only.
"""

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Place
from carpeos_adapters.hosts.tool_call import files_in_patch
from carpeos_adapters.transcripts.fields import Fields, embedded, parsed
from carpeos_adapters.transcripts.session import derived_id
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, place_of, plan_of

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXIT_CODE = lazy_regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_STILL_RUNNING = lazy_regex(r"^Process running with session ID (\d+)$", re.MULTILINE)


class Used(NamedTuple):
    record: ToolRecord
    origin_id: str
    place: Place | None


class Tools:
    def __init__(self) -> None:
        self._commands = Commands()
        self._calls: dict[str, Fields] = {}
        self._running: dict[str | None, tuple[Fields, str]] = {}
        self._recorded: set[str] = set()

    def take(self, item: Fields, place: Place | None) -> Used | None:
        """For a model item or an event, the call that it completes."""
        item = item.child("item") if item.kind("type") == "itemcompleted" else item
        kind, call_id = item.kind("type"), item.label("call_id", "id") or ""
        if kind in ("functioncall", "customtoolcall", "localshellcall"):
            self._calls[call_id] = item
        elif kind in ("functioncalloutput", "customtoolcalloutput") and (call := self._calls.pop(call_id, None)):
            return self._answered(call, "\n".join(item.texts("output")), place)
        elif kind in ("commandexecution", "execcommandend") and isinstance(code := item.get("exit_code"), int):
            if item.kind("source") != "usershell" and item.kind("status") != "declined":
                return self._ran(call_id, item, item.text("aggregated_output"), code, place)
        elif kind in ("filechange", "patchapplyend") and (item.flag("success") or item.kind("status") == "completed"):
            changes = item.get("changes")
            return self._once(call_id, edit_of(changes if isinstance(changes, Mapping) else (), place), place)
        return None

    def _answered(self, call: Fields, text: str, place: Place | None) -> Used | None:
        header, output, code = _outcome_in(text)
        if call.label("name") == "write_stdin":
            # The model waits for a command that was slow, and reads on.
            call, earlier = self._running.pop(_arguments_of(call).label("session_id"), (Fields(), ""))
            output = earlier + output
        tool, given, call_id = call.label("name"), _arguments_of(call), call.label("call_id", "id") or ""
        if call.has("namespace"):
            return None
        if tool == "update_plan":
            return self._once(call_id, plan_of(given.children("plan")), place)
        if tool == "apply_patch" and (code == 0 or text.startswith("Success")):
            patch = "".join([*call.texts("input"), *given.texts("input")])
            return self._once(call_id, edit_of(files_in_patch(patch), place), place)
        if tool in _SHELLS or call.has("action"):
            if running := _STILL_RUNNING.search(header):
                self._running[running[1]] = (call, output)
            elif code is not None:
                return self._ran(call_id, given, output, code, place)
        return None

    def _ran(self, call_id: str, given: Fields, output: str, code: int, place: Place | None) -> Used | None:
        if call_id in self._recorded:
            return None
        command, place = _command_in(given), _place_of(given, place)
        if command.startswith("apply_patch"):
            return self._once(call_id, None if code else edit_of(files_in_patch(command), place), place)
        return self._once(call_id, self._commands.ran(command, output, code), place, command)

    def _once(self, call_id: str, record: ToolRecord | None, place: Place | None, command: str = "") -> Used | None:
        is_new = call_id not in self._recorded
        self._recorded.add(call_id)
        # Some providers only number their calls, so the id alone would be that of another session's call too.
        return Used(record, derived_id(call_id, command or record.text), place) if record and is_new else None


def _arguments_of(call: Fields) -> Fields:
    return call.child("action") or embedded(call.text("arguments"))


def _outcome_in(text: str) -> tuple[str, str, int | None]:
    """Codex's header, what the command printed, and its exit code. Older versions wrap them in JSON."""
    wrapped = Fields(parsed(text) if text.startswith("{") else None)
    if isinstance(code := wrapped.child("metadata").get("exit_code"), int):
        return "", wrapped.text("output"), code
    header, _, output = text.partition("\nOutput:")
    exited = _EXIT_CODE.search(header)
    return header, output.removeprefix("\n"), int(exited[1]) if exited else None


def _command_in(given: Fields) -> str:
    words = given.texts("cmd", "command")
    is_a_script = len(words) == 1 or (len(words) > 2 and words[-2] in ("-c", "-lc", "-Command"))
    return words[-1] if is_a_script else shlex.join(words)


def _place_of(given: Fields, session: Place | None) -> Place | None:
    folder = given.label("workdir", "cwd") or ""
    if folder.startswith("file://"):
        folder = unquote(folder.removeprefix("file://"))
    return place_of(folder, session)
