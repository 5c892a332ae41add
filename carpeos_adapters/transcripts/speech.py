"""Separates what someone said from what a host put into the same message. Light enough for a hook to import."""

import re
from collections.abc import Sequence

from carpeos.domain.regexes import lazy_regex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos.domain.turn import Mark, Speaker

_RECALLED = "carpeos-memory"

# Hosts put these beside the person's words.
_CONTEXT_TAGS = (
    rf"{_RECALLED}|system[-_]reminder|hook_context|hook_prompt|ide_[a-z_]{{1,40}}"
    r"|(?:user-prompt-submit|session-start|pre-tool-use|post-tool-use|stop)-hook"
    r"|local-command-[a-z]{1,20}|task-notification|environment_context|user_instructions|available-deferred-tools"
    r"|user_info|additional_data|attached_files|git_status|open_and_recently_viewed_files|session_context"
)

# A message that opens in one of these ways was written by the host or a model from start to end.
_NOT_TYPED = lazy_regex(
    r"""<(?P<tag>task-notification|command-(?:name|message|args)|bash-(?:input|stdout|stderr|notification)
        |teammate-message|agent-(?:message|notification)|cross-session-message|scheduled-task|channel(?=\ source)
        |subagent_notification|turn_aborted|user_shell_command|user_action|skill|goal_context|heartbeat
        |codex_internal_context|recommended_plugins)[\s>=]
    |\[Request\ interrupted\ by\ user[^\]\n]{0,40}\]$
    |Caveat:\ The\ messages\ below\ were\ generated
    |This\ session\ is\ being\ continued\ from\ a\ previous\ conversation
    |Another\ language\ model\ started\ to\ solve\ this\ problem
    |Base\ directory\ for\ this\ skill:
    |(?:Stop|SubagentStop)\ hook\ feedback:
    |The\ user\ wants\ to\ clarify\ these\ questions
    |\#\ AGENTS\.md\ instructions
    |PLEASE\ IMPLEMENT\ THIS\ PLAN:
    |Implement\ the\ following\ plan:\s+\#
    |\[Image:\ (?:source:|original\ \d)[^\n]*\]$
    |</?image(?:\ [^>\n]*)?>$
    |/[A-Za-z][\w:-]*$""",
    re.VERBOSE,
)

# Other people's text that a host marks inside a prompt. Each group is named for its mark.
_MARKED = r"""(?msx)
    <pasted_content\ id=[^<>]{1,80}>(?P<paste>.*?)(?:</pasted_content\b[^<>]{0,80}>|\Z)
    |^---\ Content\ from\ referenced\ files\ ---(?P<file>.*)
    |^---\ Cursor\ Command:[^\n]*---$(?P<template>.*?)(?:^---\ End\ Command\ ---|\Z)"""
# A command's name and an image's placeholder are not a part of the sentence, unless they are its subject.
_LEAD_IN = (
    r"(?m)(?:\A/[A-Za-z][\w:-]*+\s++|(?:^|(?<=[.!?。] )|(?<=[.!?。]))(?:\[Image #\d+\][ \t]*+)++)"
    r"(?!(?:is|are|was|has|must|should|needs|can|will|shows|and|or)\s|[はがをの]|(?<=\])[가-힣])"
)
# Their arguments are settings, and reach no model.
_BUILT_IN_COMMANDS = frozenset(
    "add-dir agents clear color compact config context effort exit export fast help hooks ide login mcp memory model "
    "output-style permissions plugin rename resume rewind status theme".split()
)
_IDE_PREAMBLE = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Selected text")
_IDE_REQUEST = r"(?m)^## My request(?: for \w+)?:"


def parts_of(speaker: "Speaker", blocks: Sequence[str]) -> "list[tuple[str, Mark | None]]":
    """What the speaker said in a message's text blocks, and then whatever is marked in them as another's."""
    if speaker != "human":
        return [(whole, None)] if (whole := whole_of(speaker, blocks)) else []
    text = "\n".join(filter(None, (_typed(block, on_suspicion=False) for block in blocks)))
    marks: tuple[Mark, ...] = ("paste", "file", "template")
    marked = [((found[mark] or "").strip(), mark) for found in re.finditer(_MARKED, text) for mark in marks]
    own = re.sub(_LEAD_IN, "", re.sub(_MARKED, "\n", text).strip()).strip()
    return [part for part in ((own, None), *marked) if part[0]]


def words_of(speaker: "Speaker", blocks: Sequence[str]) -> str:
    """The speaker's own part alone."""
    return "".join(text for text, mark in parts_of(speaker, blocks) if mark is None)


def whole_of(speaker: "Speaker", blocks: Sequence[str]) -> str:
    """The message in one piece, without anything that looks like a host's.

    Stores know a message, and its erasure, by this text. So it must stay as it is when `parts_of` learns more.
    """
    said = (
        _typed(block, on_suspicion=True) if speaker == "human" else without_blocks(block, _RECALLED) for block in blocks
    )
    return "\n".join(filter(None, said))


def as_typed(block: str) -> str:
    """A transcript has a slash command in tags, where a hook is given what was typed."""
    name, arguments = _command_in(block)
    return f"/{name} {arguments}" if name and arguments else block


def is_built_in(typed: str) -> bool:
    return typed.startswith("/") and typed.split()[0][1:] in _BUILT_IN_COMMANDS


def runs_a_template(block: str) -> bool:
    return bool(_command_in(block)[0])


def _command_in(block: str) -> tuple[str, str]:
    """The name and arguments of a custom command."""
    name = re.search(r"<command-name>/?([\w:.-]+)<", block) if block.lstrip().startswith("<command-") else None
    if not name or name[1] in _BUILT_IN_COMMANDS:
        return "", ""
    return name[1], block.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()


def _typed(text: str, *, on_suspicion: bool) -> str:
    """A host closes its tags. With `on_suspicion`, what only opens like a host's text is left out too."""
    if _is_the_hosts(text.strip(), on_suspicion):
        return ""
    if on_suspicion:
        text = without_blocks(text, rf"{_CONTEXT_TAGS}|[a-z-]{{1,40}}-hook")
    else:
        text = without_blocks(text, _CONTEXT_TAGS, cut_short=rf"<{_RECALLED}[^<>]*>\n")
    text = _request_in(text, on_suspicion)
    return "" if _is_the_hosts(text, on_suspicion) else text


def _is_the_hosts(text: str, on_suspicion: bool) -> bool:
    opening = _NOT_TYPED.match(text)
    return opening is not None and (on_suspicion or not opening["tag"] or f"</{opening['tag']}>" in text)


def _request_in(text: str, on_suspicion: bool) -> str:
    """Some hosts wrap the person's words instead, and everything outside is theirs."""
    if text.startswith(_IDE_PREAMBLE):
        *preamble, request = re.split(_IDE_REQUEST, text)
        return request.strip() if preamble or not on_suspicion else ""
    if text.startswith("<") and "<user_query>" in text and (on_suspicion or "</user_query>" in text):
        query = text.rpartition("<user_query>")[2]
        return query.partition("</user_query>")[0].strip()
    note = re.fullmatch(r"(?s)<user-memory-input>(.*)</user-memory-input>", text)
    return note[1].strip() if note else text


def without_blocks(text: str, tags: str, cut_short: str = "<") -> str:
    """The trimmed text without the elements whose names match the pattern `tags`.

    An element that is never closed was cut short if it starts a line and matches the pattern `cut_short`. Otherwise
    it is only being talked about.
    """
    if "<" not in text:
        return text.strip()
    kept = []
    position = 0
    for start, end in _blocks(text, tags, cut_short):
        kept.append(text[position:start])
        position = end
    return "".join([*kept, text[position:]]).strip()


def _blocks(text: str, tags: str, cut_short: str) -> list[tuple[int, int]]:
    marks = list(re.finditer(rf"(?<!`)<(?P<closing>/?)(?P<name>{tags})(?:\s[^<>]{{0,500}})?>", text))
    last_closing = {mark["name"]: mark.start() for mark in marks if mark["closing"]}
    blocks: list[tuple[int, int]] = []
    name, depth = "", 0
    for mark in marks:
        if mark["closing"]:
            if mark["name"] == name:  # Also when it is one too many: then the first was part of the content.
                depth = max(depth - 1, 0)
                blocks[-1] = (blocks[-1][0], mark.end())
        elif depth and last_closing[name] > mark.start():
            depth += mark["name"] == name
        elif last_closing.get(mark["name"], -1) > mark.start():
            name, depth = mark["name"], 1
            blocks.append(mark.span())
        elif re.compile(f"^{cut_short}", re.MULTILINE).match(text, mark.start()):
            return [*blocks, (mark.start(), len(text))]
    return blocks
