"""aider's chat history: the person's lines start with `####`, aider's own with `>`, and the rest is the model's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format
from carpeos_adapters.transcripts.session import Passage, Session, derived_id
from carpeos_adapters.transcripts.times import Clock, time_or_none

FILE_NAME = ".aider.chat.history.md"

_HEADING = "# aider chat started at "
_PROMPT = lazy_regex(r"####(?:\s|$)")
_LINE_BREAK = "  "


def recognises(line: str) -> bool:
    return line.startswith(_HEADING)


def read(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    # Under another name it is a copy, and its folder says nothing.
    place = Place(path=str(path.parent)) if path.name == FILE_NAME else None
    session, passage = Session(provider="aider", place=place), Passage()
    keeps_line_breaks = False
    for line in lines:
        speaker = _speaker_of(line.text, keeps_line_breaks)
        keeps_line_breaks |= speaker != "assistant" and line.text.endswith(_LINE_BREAK)
        if speaker != passage.speaker:
            yield from passage.said_in(session, _without_commands)
            passage = Passage(speaker, line.number)
        if recognises(line.text):
            session = _session_started(line.text.removeprefix(_HEADING), place)
        passage.add(line._replace(text=line.text[len("#### ") :].rstrip()) if speaker == "human" else line)
    yield from passage.said_in(session, _without_commands)


def _speaker_of(text: str, keeps_line_breaks: bool) -> Speaker | None:
    """aider ends the lines that it writes with two spaces, unless an editor has trimmed them since.

    That is all that tells a prompt from a model's `####` heading.
    """
    written_by_aider = text.endswith(_LINE_BREAK) or not keeps_line_breaks
    if written_by_aider and _PROMPT.match(text):
        return "human"
    if recognises(text) or (written_by_aider and text.rstrip().partition(" ")[0] == ">"):
        return None
    return "assistant"


def _session_started(time: str, place: Place | None) -> Session:
    return Session(provider="aider", id=derived_id(time), place=place, clock=Clock(time_or_none(time)))


def _without_commands(speaker: Speaker, text: str) -> str:
    """aider logs the question of an `/ask` or `/code` once more, by itself."""
    return "" if speaker == "human" and (text.startswith(("/", "!")) or text == "<blank>") else text


FORMAT = Format("aider", read, is_a_hosts=False)
