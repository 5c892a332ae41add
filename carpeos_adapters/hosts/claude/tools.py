"""Claude Code's tool calls, as tool records."""

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import Plan, ToolRecord
from carpeos.domain.turn import Place
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, plan_of, step_of

EDITS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
_EXIT_CODE = lazy_regex(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_NEW_TASK = lazy_regex(r"Task #(\S+) created")
# The command was refused or stopped, so its result says nothing about it.
_NOT_RUN = lazy_regex(
    r"<tool_use_error>|The user doesn't want|\[Request interrupted|Permission |PreToolUse:|Hook PreToolUse"
    r"|.{0,200}(?:requires? approval|was blocked|requested permissions|<carpeos-memory)"
)


def record_of(call: Fields, result: Fields, place: Place | None, commands: Commands) -> ToolRecord | None:
    tool, given = call.label("name"), call.child("input")
    output, is_error = "\n".join(result.texts("content")), result.flag("is_error")
    if tool in ("Bash", "PowerShell"):
        exited = _EXIT_CODE.match(output) if is_error else None
        if given.flag("run_in_background") or (is_error and not exited and _NOT_RUN.match(output)):
            return None
        exit_code = int(exited[1]) if exited else int(is_error)
        return commands.ran(given.text("command"), output[exited.end() if exited else 0 :], exit_code)
    if is_error:
        return None
    if tool in EDITS:
        return edit_of(given.texts("file_path", "notebook_path"), place)
    if tool == "TodoWrite":
        return plan_of(given.children("todos"))
    if tool == "TaskCreate" and (created := _NEW_TASK.match(output)):
        return Plan((step_of(given, created[1]),), is_whole=False)
    if tool == "TaskUpdate" and given.has("status") and (key := given.label("taskId")):
        return Plan((step_of(given, key),), is_whole=False)
    return None
