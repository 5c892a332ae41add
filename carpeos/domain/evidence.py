"""Evidence: a turn as it was said. It is never memory by itself."""

from datetime import datetime

import attrs

from carpeos.domain import ids
from carpeos.domain.events import Event, Spoken, Stamp
from carpeos.domain.project import place_key
from carpeos.domain.record import Source
from carpeos.domain.secrets import MASKER, mask_announced, mask_for_ids
from carpeos.domain.turn import Place, Speaker, Turn

MAX_TURN_CHARACTERS = 100_000
MAX_LABEL_CHARACTERS = 1_000
_UUID_DIGITS = 32
# Masking reads past the cut, so that a secret lying across it is still recognised.
_MASK_MARGIN = 10_000


@attrs.frozen(kw_only=True)
class Utterance:
    text: str
    provider: str
    session_id: str
    place: Place
    turn_id: str | None = None
    name: str | None = None


@attrs.frozen(kw_only=True)
class Evidence(Spoken):
    """One sighting of an utterance. The same words said twice in a session are two sightings of one evidence id."""

    evidence_id: str
    sighting_id: str
    speaker: Speaker
    origin: str | None = None
    cut: bool = False
    masker: int = 1
    """The version that masked the text. Ids come from version 1's text, whichever it was."""
    aliases: tuple[str, ...] = ()
    """Other ids and origins that these words go by, such as that of the prompt which they are a part of."""
    words: Utterance | None = None

    @property
    def about(self) -> tuple[str, ...]:
        return (self.evidence_id, self.origin, *self.aliases) if self.origin else (self.evidence_id, *self.aliases)

    @property
    def place(self) -> Place | None:
        return self.words.place if self.words else None

    @property
    def ids_to_erase(self) -> tuple[str, ...]:
        """A hook gives no origin, but a turn id that is a UUID is in a fork's copy of the turn too."""
        turn_id = self.words.turn_id if self.words else None
        if turn_id and is_global(turn_id):
            return (*self.about, ids.origin_key(turn_id, self.speaker, self.text))
        return self.about

    @property
    def text(self) -> str:
        return self.words.text if self.words else ""

    def cite(self, quote: str) -> Source:
        if self.words is None:
            return Source(evidence_id=self.evidence_id, speaker=self.speaker)
        return Source(
            evidence_id=self.evidence_id,
            quote=quote,
            speaker=self.speaker,
            provider=self.words.provider,
            session_id=self.words.session_id,
            turn_id=self.words.turn_id,
            name=self.words.name,
        )


@attrs.frozen(kw_only=True)
class Reading(Event):
    """A policy has read these sightings. What it found, if anything, is in Observations beside this event."""

    policy: str
    rank: int
    lane: str = ""
    model: str | None = None
    gate: int = 1
    sightings: tuple[str, ...]


def is_global(an_id: str) -> bool:
    """A UUID names one thing everywhere. A shorter id is local to its session or its file."""
    return len(an_id) >= _UUID_DIGITS


def repair(text: str) -> str:
    """Make text encodable: half a surrogate pair becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def admit(text: str) -> str:
    """The form in which any free text is stored."""
    return _masked(text)[1]


def session_of(turn: Turn, place: Place) -> str:
    return ids.session_key(_label(turn.provider), _label(turn.session_id) or place.path)


def sight(turn: Turn, place: Place, session: str, stamp: Stamp) -> Evidence:
    (named_by, text), speaker = _masked(turn.text), turn.true_speaker
    words = Utterance(
        text=text,
        provider=_label(turn.provider),
        session_id=_label(turn.session_id),
        turn_id=turn.turn_id and _label(turn.turn_id),
        name=turn.mark if speaker != turn.speaker else turn.name and _label(turn.name),
        place=place,
    )
    evidence_id, is_masked_further = ids.evidence_id(session, speaker, named_by), text != named_by
    has_global_turn = words.turn_id and is_global(words.turn_id)
    origin = origin_of(turn, place, named_by)
    # One exchange may run the same command many times.
    occasion = origin if turn.is_tool_record else words.turn_id
    return Evidence(
        **stamp,
        said_at=turn.said_at or stamp["recorded_at"],
        session=session,
        evidence_id=evidence_id,
        sighting_id=ids.sighting_id(evidence_id, occasion or _occasion(turn.said_at)),
        speaker=speaker,
        origin=origin,
        cut=len(turn.text.strip()) > MAX_TURN_CHARACTERS,
        masker=MASKER if is_masked_further else 1,
        aliases=(ids.origin_key(words.turn_id or "", speaker, named_by),)
        if is_masked_further and has_global_turn
        else (),
        words=words,
    )


def origin_of(turn: Turn, place: Place, text: str) -> str | None:
    """A tool record's leaves out its text, so that a release which keeps other lines of an output still knows it."""
    if not turn.origin_id:
        return None
    return ids.origin_key(_origin(turn.origin_id, place), turn.true_speaker, "" if turn.is_tool_record else text)


def _masked(text: str) -> tuple[str, str]:
    """The text that ids are made from, and the text that is stored. A better masker changes only the second."""
    raw = repair(text.strip()[: MAX_TURN_CHARACTERS + _MASK_MARGIN])
    named_by, further = mask_for_ids(raw), mask_announced(raw)
    stored = named_by if further == raw else mask_for_ids(further)
    return named_by[:MAX_TURN_CHARACTERS], stored[:MAX_TURN_CHARACTERS]


def _origin(origin_id: str, place: Place) -> str:
    """An origin that starts with `#` only counts a file's lines, so it holds within one project."""
    return f"{place_key(place)}{origin_id}" if origin_id.startswith("#") else _label(origin_id)


def _label(text: str) -> str:
    return repair(text[:MAX_LABEL_CHARACTERS])


def _occasion(said_at: datetime | None) -> str:
    return f"{said_at.timestamp():.6f}" if said_at else ""
