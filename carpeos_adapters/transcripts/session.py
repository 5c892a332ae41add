"""What every reader keeps track of while it goes through a session."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from datetime import datetime

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.ids import derive_id, normalise
from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import TOOL_RECORD, Mark, Place, Speaker, Turn
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import MAX_LINE, TOO_LONG, Line, Problem
from carpeos_adapters.transcripts.speech import as_typed, parts_of, whole_of
from carpeos_adapters.transcripts.times import Clock


@attrs.define(kw_only=True)
class Session:
    provider: str
    id: str | None = None
    """When the source has none, the first turn gives one, so it survives the file being moved or growing."""
    place: Place | None = None
    turn_id: str | None = None
    """The host's id of the exchange under way. Without one, a turn's position stands in."""
    clock: Clock = attrs.Factory(Clock)
    _position: int = 0
    _prompt_id: str | None = None

    def says(
        self,
        speaker: Speaker,
        blocks: Sequence[str],
        at: datetime | None = None,
        origin_id: str | None = None,
        *,
        mark: Mark | None = None,
        is_numbered: bool = True,
    ) -> list[Turn]:
        """The turns in the next message.

        Stores know turns by their positions. So a kind of message that earlier releases passed over is not numbered.
        """
        whole = whole_of(speaker, blocks)
        is_numbered = is_numbered and bool(whole)
        self._position += is_numbered
        blocks = [as_typed(each) for each in blocks] if speaker == "human" else blocks
        if not (turns := turns_in(Turn(text="", speaker=speaker, mark=mark), blocks)):
            return []
        said_at = (self.clock if self.id or is_numbered else copy(self.clock)).tick(at)
        session_id = self.id or derived_id(said_at.isoformat() if said_at else "", whole or turns[0].text)
        self.id = session_id if is_numbered else self.id
        turn_id = self.turn_id or f"{self._position}{'' if is_numbered else '+'}"
        self._prompt_id = turn_id if speaker == "human" else self._prompt_id
        return [
            attrs.evolve(
                turn,
                provider=self.provider,
                session_id=session_id,
                turn_id=turn_id,
                origin_id=origin_id,
                said_at=said_at,
                place=self.place,
            )
            for turn in turns
        ]

    def answers(
        self,
        form: Fields,
        given: Sequence[str],
        at: datetime | None,
        origin_id: str | None = None,
        *,
        mark: Mark | None = None,
    ) -> list[Turn]:
        """A question that the agent put in a form, and the person's answer, which reaches no hook."""
        if not any(given):
            return []
        asked = self.says("assistant", [question_of(form)], at, origin_id, is_numbered=False)
        return asked + self.says("human", [*map(_choice_in, given)], at, origin_id, mark=mark, is_numbered=False)

    def uses(
        self, record: ToolRecord | None, at: datetime | None, origin_id: str, place: Place | None = None
    ) -> list[Turn]:
        """A tool record takes no position and leaves the clock alone. It goes by the id of the prompt before it."""
        if not record or self.id is None:
            return []
        turn = Turn(
            text=repair(record.text),
            speaker="tool",
            name=TOOL_RECORD,
            provider=self.provider,
            session_id=self.id,
            turn_id=self.turn_id or self._prompt_id,
            origin_id=origin_id,
            said_at=copy(self.clock).tick(at),
            place=place or self.place,
        )
        return [turn]


def turns_in(blank: Turn, blocks: Sequence[str]) -> list[Turn]:
    """A message as turns like `blank`. Hooks and transcripts both come here, which makes them agree on the text."""
    whole, parts = repair(whole_of(blank.speaker, blocks)), parts_of(blank.speaker, blocks)
    if blank.mark and whole:
        return [attrs.evolve(blank, text=whole)]
    return [
        attrs.evolve(
            blank, text=repair(text), mark=mark or blank.mark, message=None if repair(text) == whole else whole or None
        )
        for text, mark in parts
    ]


def rewound(turn: Turn) -> Turn:
    return attrs.evolve(turn, mark=turn.mark or "rewound") if turn.speaker == "human" else turn


def question_of(form: Fields) -> str:
    """As the agent would have written it in a reply. Its options are plain strings, or have labels."""
    options = [*map(_choice_in, form.texts("options"))] or [
        ": ".join([*map(_choice_in, each.texts("label")), *each.texts("description")])
        for each in form.children("options")
    ]
    is_yes_or_no = any(re.match(r"Yes\b", each) for each in options)
    listed = [] if is_yes_or_no else [f"{number}. {each}" for number, each in enumerate(options, 1)]
    return "\n".join([*form.texts("question", "response"), *listed])


def _choice_in(label: str) -> str:
    return label.removesuffix(" (Recommended)").removeprefix("(Recommended) ")


def derived_id(*parts: str) -> str:
    return derive_id("import", *(normalise(repair(each)) for each in parts))


@attrs.define
class Passage:
    """A turn of a Markdown history, while its lines are being gathered."""

    speaker: Speaker | None = None
    """None for text that is nobody's turn."""
    first_line: int = 0
    time: datetime | None = None
    mark: Mark | None = None
    _lines: list[str] = attrs.field(factory=list, init=False)
    _size: int = attrs.field(default=0, init=False)
    _problem: Problem | None = attrs.field(default=None, init=False)

    @property
    def text(self) -> str:
        return "\n".join(self._lines).strip()

    def add(self, line: Line) -> None:
        self._size += len(line.text) + 1
        self._problem = self._problem or line.problem
        if self._size > MAX_LINE:
            self._problem = Problem(self.first_line, TOO_LONG)
        elif self.speaker:
            self._lines.append(line.text)

    def said_in(self, session: Session, tidy: Callable[[Speaker, str], str]) -> Iterator[Turn | Problem]:
        """A turn with a bad line is left out whole, since the rest may mean something else."""
        if self.speaker:
            turns = session.says(self.speaker, [tidy(self.speaker, self.text)], self.time, mark=self.mark)
            yield from [self._problem] if self._problem else turns
