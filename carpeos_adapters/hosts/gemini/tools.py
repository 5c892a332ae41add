"""What the tools of Gemini CLI and Qwen Code take and give. The hook after each command reads it, so it is light."""

from collections.abc import Iterable, Iterator

from carpeos.domain.regexes import lazy_regex
from carpeos_adapters.transcripts.fields import Fields

_ADDED_BY_HOOKS = lazy_regex(r"\n</untrusted_context>|<hook_context>|&lt;carpeos-memory")
_START = lazy_regex(r"(?m)^Output: ")
_FOOTER = ("Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)")


def outcome_in(result: str) -> tuple[str, int] | None:
    """What a shell command printed, and its exit code. None if it was refused, stopped or left in the background."""
    result = _ADDED_BY_HOOKS.split(result)[0].rstrip()
    if not (start := _START.search(result)):
        return None
    lines, footer = result[start.end() :].split("\n"), {}
    for label in _FOOTER:
        if len(lines) > 1 and lines[-1].startswith(label):
            footer[label] = lines.pop().removeprefix(label)
    if footer.get("Signal: ", "(none)") != "(none)":
        return None
    output, code = "\n".join(lines), footer.get("Exit Code: ", "")[:10]
    return "" if output == "(empty)" else output, int(code) if code.isdecimal() else 0


def edits_by(calls: Iterable[Fields]) -> Iterator[tuple[str, list[str]]]:
    from carpeos_adapters.hosts.edits import added_by_replacement

    for given in (call.child("args") for call in calls):
        yield given.label("file_path") or "", added_by_replacement(given)
