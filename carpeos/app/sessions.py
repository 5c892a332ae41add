"""Sessions: which there were, and the turns of one."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import attrs

from carpeos.app.batches import batches
from carpeos.app.filters import Filters, ReadFilter
from carpeos.app.projections.catalog import Outline
from carpeos.app.retired import standing_sentences
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence
from carpeos.domain.policies.authorship import borrowed_in
from carpeos.domain.policies.text.assent import reply_in
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.record import iso
from carpeos.domain.shortening import shortened_line
from carpeos.domain.turn import Place

PREFIX = "ses_"
_PAGE = 25
_PROMPTS_FOR_A_TITLE = 6
_TITLE_LENGTH = 100
_WORDS_OF_A_REQUEST = 2
_PRELUDE = Pattern(
    r"^/[\w:-]+$|«(?:hi|hello|hey|good (?:morning|afternoon|evening)|how are you|(?:are you )?there|claude|codex"
    r"|continue|go on|keep going|carry on|resume|thanks|please)»|こんにちは|안녕하세요|你好"
)


@attrs.frozen(kw_only=True)
class Session:
    id: str
    provider: str
    session_id: str
    """The host's own id."""
    project: str
    place: Place
    """Where its last turn was said."""
    started_in: Place
    title: str
    """The person's first request. Empty when they typed nothing that still stands."""
    started_at: datetime
    ended_at: datetime
    scripted: bool
    """A program started it, and nobody typed in it."""

    @property
    def branch(self) -> str | None:
        return self.place.branch

    @property
    def is_a_remember(self) -> bool:
        """`remember` stores its words as a session of one turn, which nobody had with an agent."""
        return self.provider == "carpeos"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "provider": self.provider,
            "session_id": self.session_id,
            "project": self.project,
            "branch": self.branch,
            "title": self.title,
            "started_at": iso(self.started_at),
            "ended_at": iso(self.ended_at),
            "scripted": self.scripted,
        }


def sessions(zone: Zone, filters: Filters) -> Iterator[Session]:
    """The latest first. Only a few turns of each are opened, and only as they are asked for.

    A session ends with its last turn that the filters admit.
    """
    read_filter = ReadFilter(zone, filters)
    for page in batches(_outlines(zone, read_filter), _PAGE):
        wanted = [[each.first, *each.prompts[:_PROMPTS_FOR_A_TITLE], each.last] for each in page]
        opened = zone.turns([at for positions in wanted for at in positions])
        for positions in wanted:
            turns = [opened[at] for at in positions if at in opened and opened[at].words]
            session = summary_of(zone, [turn for turn in turns if turn.place not in read_filter.withheld])
            if session and not session.is_a_remember:
                yield session


def named(zone: Zone, reference: str) -> dict[str, str]:
    """The host's id of each session that a whole id, or else the start of one, may mean. This project's come first."""
    if not reference:
        return {}
    for filters in (Filters(), Filters(all_projects=True)):
        turns = zone.turns([each.last for each in _outlines(zone, ReadFilter(zone, filters))]).values()
        names = {turn.session: turn.words.session_id for turn in turns if turn.words and turn.session}
        if whole := {ours: hosts for ours, hosts in names.items() if reference in (ours, hosts)}:
            return whole
    starts = (reference.lower(), f"{PREFIX}{reference.lower()}")
    return {
        ours: hosts for ours, hosts in names.items() if ours.startswith(starts) or hosts.lower().startswith(starts[0])
    }


def turns_of(zone: Zone, session: str, *, last: int | None = None) -> list[Evidence]:
    """A session's distinct turns in order, or its `last` few, without those that are erased or withheld."""
    positions = zone.catalog().distinct_in(session)
    turns = zone.turns(positions[-last:] if last else positions).values()
    withheld = zone.withheld({turn.place for turn in turns if turn.place})
    return [turn for turn in turns if turn.words and turn.place not in withheld]


def summary_of(zone: Zone, turns: Sequence[Evidence]) -> Session | None:
    """From a session's turns in order, of which the first, the last and the first prompts are enough."""
    if not turns or (words := turns[-1].words) is None:
        return None
    prompts = [turn for turn in turns if turn.speaker == "human" and not _is_a_script(turn)]
    return Session(
        id=turns[-1].session or "",
        provider=words.provider,
        session_id=words.session_id,
        project=zone.projects().name_of(words.place),
        place=words.place,
        started_in=turns[0].place or words.place,
        title=_title(zone, prompts[:_PROMPTS_FOR_A_TITLE]),
        started_at=turns[0].said_at,
        ended_at=turns[-1].said_at,
        scripted=not prompts and any(map(_is_a_script, turns)),
    )


def _outlines(zone: Zone, read_filter: ReadFilter) -> Iterator[Outline]:
    places, filters = set(filter(read_filter.admits_place, zone.ledger().places)), read_filter.filters
    until = min(filter(None, (filters.get("until"), filters.get("as_of"))), default=None)
    return zone.catalog().outlines(places, read_filter.withheld, filters.get("since"), until)


def _is_a_script(turn: Evidence) -> bool:
    if turn.speaker != "human":
        return bool(turn.words and turn.words.name in ("script", "scheduled"))
    borrowed = borrowed_in(turn.text)
    return bool(borrowed and borrowed.reason == "script")


def _title(zone: Zone, prompts: Sequence[Evidence]) -> str:
    """A greeting or a "go on" is the title only when nothing more was said."""
    title = ""
    for turn in prompts:
        said = " ".join(span.of(turn.text) for span in standing_sentences(zone, turn))[: 4 * _TITLE_LENGTH]
        if is_a_request(said):
            title = said
            break
        title = title or said
    return shortened_line(title, _TITLE_LENGTH)


def is_a_request(said: str) -> bool:
    words = len(content(_PRELUDE.removed_from(said)))
    reply = reply_in(said) if words <= 2 * _WORDS_OF_A_REQUEST else None
    return words >= _WORDS_OF_A_REQUEST and not (reply and reply.agreement.value)
