"""Separates what someone said from what a host put into the same message.

Hooks and transcripts both go through here, which is what makes them agree on a turn's text.
"""

import re
from collections.abc import Iterable

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Speaker

_RECALLED = "carpeos-memory"

# Hosts put these beside the person's words.
_CONTEXT_TAGS = (
    rf"{_RECALLED}|system[-_]reminder|hook_context|hook_prompt|[a-z-]{{1,40}}-hook|ide_[a-z_]{{1,40}}"
    r"|local-command-[a-z]{1,20}|task-notification|environment_context|user_instructions|available-deferred-tools"
    r"|user_info|additional_data|attached_files|git_status|open_and_recently_viewed_files|session_context"
)

# A message that opens in one of these ways was written by the host or a model from start to end.
_NOT_TYPED = re.compile(
    r"""<(?:task-notification|command-(?:name|message|args)|bash-(?:input|stdout|stderr|notification)
        |teammate-message|agent-(?:message|notification)|cross-session-message|scheduled-task|channel\ source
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

_IDE_PREAMBLE = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Selected text")
_IDE_REQUEST = re.compile(r"^## My request(?: for \w+)?:", re.MULTILINE)
_MEMORY_NOTE = re.compile(r"<user-memory-input>(.*)</user-memory-input>", re.DOTALL)


def words_of(speaker: Speaker, parts: Iterable[str]) -> str:
    """What the speaker said in a message's text blocks. Empty when none of it is theirs."""
    said = (_typed(part) if speaker == "human" else without_blocks(part, _RECALLED) for part in parts)
    return repair("\n".join(filter(None, said)))


def _typed(text: str) -> str:
    if _NOT_TYPED.match(text.strip()):
        return ""
    text = _request_in(without_blocks(text, _CONTEXT_TAGS))
    return "" if _NOT_TYPED.match(text) else text


def _request_in(text: str) -> str:
    """Some hosts wrap the person's words instead, and everything outside is theirs."""
    if text.startswith(_IDE_PREAMBLE):
        *preamble, request = _IDE_REQUEST.split(text)
        return request.strip() if preamble else ""
    if text.startswith("<") and "<user_query>" in text:
        query = text.rpartition("<user_query>")[2]
        return query.partition("</user_query>")[0].strip()
    note = _MEMORY_NOTE.fullmatch(text)
    return note[1].strip() if note else text


def without_blocks(text: str, tags: str) -> str:
    """The trimmed text without the elements whose names match the pattern `tags`.

    An element that is never closed was cut short if it starts a line, and is only being talked about otherwise.
    """
    if "<" not in text:
        return text.strip()
    kept = []
    position = 0
    for start, end in _blocks(text, tags):
        kept.append(text[position:start])
        position = end
    return "".join([*kept, text[position:]]).strip()


def _blocks(text: str, tags: str) -> list[tuple[int, int]]:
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
        elif mark.start() == 0 or text[mark.start() - 1] == "\n":
            return [*blocks, (mark.start(), len(text))]
    return blocks
