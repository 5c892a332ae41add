"""Evidence: a turn as it was said. It is never memory by itself."""

from datetime import datetime

import attrs

from carpeos.domain import ids
from carpeos.domain.events import Event, Spoken, Stamp
from carpeos.domain.record import Source
from carpeos.domain.secrets import mask_secrets
from carpeos.domain.turn import Place, Speaker, Turn

MAX_TURN_CHARACTERS = 100_000
MAX_LABEL_CHARACTERS = 1_000
_UUID_DIGITS = 32
# Masking reads past the cut, so that a secret lying across it is still recognised.
_MASK_MARGIN = 10_000
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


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
    words: Utterance | None = None

    @property
    def about(self) -> tuple[str, ...]:
        return (self.evidence_id, self.origin) if self.origin else (self.evidence_id,)

    @property
    def place(self) -> Place | None:
        return self.words.place if self.words else None

    @property
    def ids_to_erase(self) -> tuple[str, ...]:
        """A hook gives no origin, but a turn id that is a UUID is in a fork's copy of the turn too."""
        if self.words is None or self.words.turn_id is None or len(self.words.turn_id) < _UUID_DIGITS:
            return self.about
        return (*self.about, ids.origin_key(self.words.turn_id, self.speaker, self.text))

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
    sightings: tuple[str, ...]


def repair(text: str) -> str:
    """Make text encodable: stray bytes are read as Windows-1252, and half a surrogate pair becomes U+FFFD."""
    try:
        text.encode()
    except UnicodeEncodeError:
        paired = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
        return paired.translate(_STRAY_BYTES).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text


def admit(text: str) -> str:
    """The form in which any free text is stored."""
    return mask_secrets(repair(text.strip()[: MAX_TURN_CHARACTERS + _MASK_MARGIN]))[:MAX_TURN_CHARACTERS]


def sight(turn: Turn, place: Place, stamp: Stamp) -> Evidence:
    text = admit(turn.text)
    words = Utterance(
        text=text,
        provider=_label(turn.provider),
        session_id=_label(turn.session_id),
        turn_id=turn.turn_id and _label(turn.turn_id),
        name=turn.name and _label(turn.name),
        place=place,
    )
    session = ids.session_key(words.provider, words.session_id or place.path)
    evidence_id = ids.evidence_id(session, turn.speaker, text)
    return Evidence(
        **stamp,
        said_at=turn.said_at or stamp["recorded_at"],
        session=session,
        evidence_id=evidence_id,
        sighting_id=ids.sighting_id(evidence_id, words.turn_id or _occasion(turn.said_at)),
        speaker=turn.speaker,
        origin=ids.origin_key(_label(turn.origin_id), turn.speaker, text) if turn.origin_id else None,
        cut=len(turn.text.strip()) > MAX_TURN_CHARACTERS,
        words=words,
    )


def _label(text: str) -> str:
    return repair(text[:MAX_LABEL_CHARACTERS])


def _occasion(said_at: datetime | None) -> str:
    return f"{said_at.timestamp():.6f}" if said_at else ""
