"""Sets the hosts' histories beside the turns that a zone holds already."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from carpeos.app.log import Log
from carpeos.app.zone import KEPT_PREFIX, Zone
from carpeos.domain import ids
from carpeos.domain.evidence import Evidence, admit
from carpeos.domain.observation import Observation
from carpeos.domain.turn import Turn
from carpeos.memory import Memory
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_adapters.hosts.captures import prompt_turns
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.transcripts.formats import format_of
from carpeos_adapters.transcripts.lines import lines_of

_DISOWNED = f"{KEPT_PREFIX}host-marks-1"
_SAME_MOMENT = timedelta(seconds=10)


class StoredTurns:
    """Only reads."""

    def __init__(self, storage: ZoneStorage, memory: Memory) -> None:
        self._times: dict[str, list[datetime]] = {}
        self._words: dict[str, Counter[int]] = {}
        self._met: Counter[int] = Counter()
        self._file: Path | None = None
        self._zone = Zone(
            name=memory.zone,
            log=Log(storage.store, storage.vault),
            cache=storage.cache,
            here=memory.place,
            locate=lambda place: place,
            clock=lambda: datetime.now(UTC),
            user_home=None,
            withheld=lambda _: frozenset(),
        )

    def has_one_at(self, turn: Turn) -> bool:
        """Whether its session had a turn at that moment, erased or not, when it was first asked about."""
        session = ids.session_key(turn.provider, turn.session_id)
        if session not in self._times:
            catalog = self._zone.catalog()
            stored = self._zone.turns([*catalog.session(session), *catalog.erased_in(session)]).values()
            self._times[session] = [each.said_at for each in stored]
        return any(turn.said_at and abs(time - turn.said_at) < _SAME_MOMENT for time in self._times[session])

    def has_the_words(self, turn: Turn, file: Path) -> bool:
        """Whether its session has these words as often as that file has now given them. If not, they count as stored.

        A marked prompt is never known, since its mark may be news.
        """
        if turn.mark or turn.is_tool_record:
            return False
        if file != self._file:
            self._file, self._met = file, Counter()
        session = ids.session_key(turn.provider, turn.session_id)
        if session not in self._words:
            self._words[session] = Counter(_key(session, each.speaker, each.text) for each in self._standing(session))
        key, known = _key(session, turn.speaker, admit(turn.text)), self._words[session]
        self._met[key] += 1
        is_known = self._met[key] <= known[key]
        known[key] += not is_known
        return is_known

    def _standing(self, session: str) -> Iterator[Evidence]:
        """Words that were rewound may be said anew."""
        ledger = self._zone.ledger()
        for each in self._zone.turns(self._zone.catalog().session(session)).values():
            if all(other.sighting_id != each.sighting_id for other in ledger.attributions_of(each.evidence_id)):
                yield each

    def are_unjudged(self) -> bool:
        """Whether the zone has no memory yet, and nothing was erased from it."""
        return not (self._zone.ledger().tombstones or self._zone.view().rows)

    def cited(self) -> list[Evidence]:
        """The person's turns that memories were formed from."""
        if not (cited := {each.evidence_id for each in self._zone.ledger().of_type(Observation)}):
            return []
        catalog = self._zone.catalog()
        turns = self._zone.turns([position for an_id in cited for position in catalog.sightings_of(an_id)])
        return [each for each in turns.values() if each.speaker == "human"]


def _key(session: str, speaker: str, text: str) -> int:
    return hash((session, speaker, ids.normalise(text)))


def disown_once(storage: ZoneStorage, memory: Memory) -> None:
    """Earlier releases stored every prompt as the person's. This asks the hosts' histories about the cited ones.

    It takes in no new words, so it needs no command of the person's.
    """
    if storage.cache.load(_DISOWNED) is None:
        memory.ingest(list(_marked(StoredTurns(storage, memory).cited())))
        storage.cache.save(_DISOWNED, b"done")


def _marked(cited: list[Evidence]) -> Iterator[Turn]:
    sessions: dict[tuple[str, str], list[Evidence]] = defaultdict(list)
    for each in cited:
        if each.words:
            sessions[each.words.provider, each.words.session_id].append(each)
    texts = {(*session, ids.normalise(admit(each.text))) for session, turns in sessions.items() for each in turns}
    for turn in _reported(sessions):
        said = ids.normalise(admit(turn.message or turn.text)) if turn.mark else None
        if (turn.provider, turn.session_id, said) in texts:
            yield turn


def _reported(sessions: dict[tuple[str, str], list[Evidence]]) -> Iterator[Turn]:
    """Those sessions' turns, as the hosts' files and SpecStory's tell them."""
    for host in HOSTS.values():
        transcripts = dict(host.transcripts()) if any(name == host.name for name, _ in sessions) else {}
        for (name, session), stored in sessions.items():
            if name == host.name:
                path = transcripts.get(session)
                yield from _turns_in(path) if path and host.formats() else _as_if_live(host, stored, path)
    for project in {each.place.path for stored in sessions.values() for each in stored if each.place}:
        with suppress(OSError):
            for path in Path(project).glob(".specstory/history/*.md"):
                yield from _turns_in(path)


def _turns_in(path: Path) -> Iterator[Turn]:
    with suppress(OSError):
        if format := format_of(path, named=False):
            yield from (each for each in format.read(lines_of(path), path) if isinstance(each, Turn))


def _as_if_live(host: Host, stored: list[Evidence], transcript: Path | None) -> Iterator[Turn]:
    """Without a history that can be read, the host is asked what it would say of each prompt in a hook."""
    for each in stored:
        if words := each.words:
            fields = {"session_id": words.session_id, "turn_id": words.turn_id, "prompt": words.text}
            fields |= {"transcript_path": str(transcript)} if transcript else {}
            blank = Turn(
                text="",
                provider=host.name,
                session_id=words.session_id,
                turn_id=words.turn_id,
                said_at=each.said_at,
                place=words.place,
            )
            yield from prompt_turns(host, Payload(fields, {}, each.said_at.timestamp()), blank, [words.text])
