"""Sets arriving turns beside the log: which are new, which are known, and which the person has erased."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta

import attrs

from carpeos.app.author import Author
from carpeos.app.zone import Zone
from carpeos.domain import ids
from carpeos.domain.attribution import Attribution
from carpeos.domain.candidate import Policy
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence, is_global, session_of
from carpeos.domain.ids import derive_id
from carpeos.domain.project import Projects, place_key
from carpeos.domain.tool_record import tool_record_in
from carpeos.domain.turn import Place, Turn

Sight = Callable[[Turn, str], Evidence]
"""Makes a turn into evidence of the session with that key."""

_HOST_MARKS = Policy("host_marks_v1", 101)
# A hook that gives no turn id and its transcript date one prompt this far apart at most.
_SAME_PROMPT = timedelta(minutes=1)


@attrs.define
class Intake:
    """What became of some turns. `turns` and `human_turns` count the new ones."""

    turns: int = 0
    human_turns: int = 0
    duplicates: int = 0
    erased: int = 0
    """Left out because the person has erased them."""
    cut: int = 0
    """Kept only up to the limit on a turn's length."""
    excluded: int = 0
    """Left out by a pause or a folder rule."""
    postdated: int = 0
    """Left out because they are dated more than a day ahead."""


class Arrivals:
    """One batch, under the store's lock. `events` are what is to be committed."""

    def __init__(self, zone: Zone, author: Author, intake: Intake) -> None:
        self.events: list[Event] = []
        self._zone, self._author, self._intake = zone, author, intake
        self._catalog, self._ledger = zone.catalog(), zone.ledger()
        self._seen: set[str | None] = set()
        self._sightings: dict[str, list[Evidence]] = defaultdict(list)
        self._first_places: dict[str, Place | None] = {}
        self._erased: dict[str | None, list[Evidence]] = {}
        self._aliases: dict[str | None, set[str]] = {}
        self._places = set(self._ledger.places)
        self._known_projects: Projects | None = None

    def add(self, turn: Turn, sight: Sight) -> Evidence:
        sighting = self._in_its_own_project(turn, sight)
        prompt = None
        if turn.speaker == "human" and (turn.mark or turn.message):
            # What a hook, which knows less than a transcript, reports of the same prompt.
            whole = attrs.evolve(turn, text=turn.message or turn.text, mark=None, message=None)
            prompt = sight(whole, sighting.session or "")
            aliases = (each for each in prompt.ids_to_erase if each not in sighting.about)
            sighting = attrs.evolve(sighting, aliases=(*sighting.aliases, *aliases))
        if self._is_erased(sighting):
            self._intake.erased += 1
            return sighting
        stored = self._stored_as(prompt) if prompt else []
        if stored or self._is_stored_in_parts(turn, sighting):
            self._intake.duplicates += 1
        else:
            stored = [sighting] if self._add(sighting) and sighting.speaker == "human" else []
        # A paste in a prompt that is stored whole is found by its marks in the text.
        if turn.mark and not (turn.message and turn.mark in ("paste", "file")):
            for each in stored:
                self._disown(each, turn)
        return sighting

    def _add(self, sighting: Evidence) -> bool:
        # A turn that a hook gave is stored again when its transcript adds the id by which forks are known.
        column, an_id = ("origin", sighting.origin) if sighting.origin else ("sighting", sighting.sighting_id)
        is_new = not self._is_known(column, an_id)
        if is_new and not self._is_known("evidence", sighting.evidence_id):
            self._intake.turns += 1
            self._intake.human_turns += sighting.speaker == "human"
            self._intake.cut += sighting.cut
        else:
            self._intake.duplicates += 1
        if is_new:
            self.events.append(sighting)
            self._sightings[sighting.evidence_id].append(sighting)
            self._seen.update((sighting.origin, sighting.sighting_id, sighting.evidence_id))
        return is_new

    def _is_known(self, column: str, an_id: str) -> bool:
        return an_id in self._seen or self._catalog.holds(column, an_id)

    def _is_stored(self, sighting: Evidence) -> bool:
        is_a_copy = sighting.origin is not None and self._is_known("origin", sighting.origin)
        return is_a_copy or self._is_known("sighting", sighting.sighting_id)

    def _sightings_of(self, evidence_id: str) -> list[Evidence]:
        return [*self._zone.turns(self._catalog.sightings_of(evidence_id)).values(), *self._sightings[evidence_id]]

    def _stored_as(self, prompt: Evidence) -> list[Evidence]:
        """The sightings of this very prompt. The same words at another moment may well have been typed."""
        return [
            each
            for each in self._sightings_of(prompt.evidence_id)
            if each.sighting_id == prompt.sighting_id
            or (abs(each.said_at - prompt.said_at) < _SAME_PROMPT and not (_turn_id(each) and _turn_id(prompt)))
        ]

    def _is_stored_in_parts(self, turn: Turn, whole: Evidence) -> bool:
        """A hook may be told where a paste lies in a prompt, and the transcript not."""
        if turn.speaker != "human" or turn.mark or turn.message or self._is_known("evidence", whole.evidence_id):
            return False
        if turn.origin_id and whole.session not in self._aliases:
            stored = self._zone.turns(self._catalog.session(whole.session)).values()
            self._aliases[whole.session] = {alias for each in stored for alias in each.aliases}
        return whole.evidence_id in self._aliases.get(whole.session, ())

    def _disown(self, stored: Evidence, turn: Turn) -> None:
        earlier = {each.sighting_id for each in self._ledger.attributions_of(stored.evidence_id)}
        if stored.sighting_id not in earlier and f"disowned {stored.sighting_id}" not in self._seen:
            self._seen.add(f"disowned {stored.sighting_id}")
            attribution = Attribution(
                **self._author.as_policy(),
                evidence_id=stored.evidence_id,
                sighting_id=stored.sighting_id,
                speaker=turn.true_speaker,
                reason=turn.mark or "",
                policy=_HOST_MARKS.name,
                rank=_HOST_MARKS.rank,
            )
            self.events.append(attribution)

    def _is_erased(self, sighting: Evidence) -> bool:
        tombstones = self._ledger.tombstones
        if not tombstones:
            return False
        if tombstones.covers(sighting) or any(an_id in tombstones for an_id in sighting.ids_to_erase):
            return True
        return not self._is_stored(sighting) and (
            self._is_of_an_erased_exchange(sighting) or tombstones.match(sighting.text, sighting.when)
        )

    def _is_of_an_erased_exchange(self, sighting: Evidence) -> bool:
        """A transcript has more of an exchange than the hooks saw, and it goes with what was erased of it."""
        turn_id, latest = _turn_id(sighting), self._ledger.tombstones.latest
        if turn_id is None or latest is None or (sighting.speaker == "human" and sighting.when > latest):
            return False
        if sighting.session not in self._erased:
            self._erased[sighting.session] = [*self._zone.turns(self._catalog.erased_in(sighting.session)).values()]
        return any(
            each.sighting_id == ids.sighting_id(each.evidence_id, turn_id)
            for each in self._erased[sighting.session]
            if each.speaker == "human" or sighting.speaker != "human"
        )

    def _in_its_own_project(self, turn: Turn, sight: Sight) -> Evidence:
        """Two projects may name their sessions alike. The one that came second then gets a key of its own."""
        place = turn.place or self._zone.here
        shared = session_of(turn, place)
        if not is_global(turn.session_id):
            if shared not in self._first_places:
                stored = self._zone.turns(self._catalog.session(shared)[:1]).values()
                self._first_places[shared] = next((each.place for each in stored), place)
            first = self._first_places[shared]
            return sight(
                turn, self._own_key(shared, place) if self._are_apart(first, place) else self._kept(shared, place)
            )
        # A host's session may move between projects, and the same rule may be said in each.
        sighting = sight(turn, shared)
        is_repeat = turn.speaker == "human" and self._is_known("evidence", sighting.evidence_id)
        earlier = self._sightings_of(sighting.evidence_id) if is_repeat and not self._is_stored(sighting) else []
        if earlier and all(self._are_apart(each.place, place) for each in earlier):
            return sight(turn, self._own_key(shared, place))
        return sighting

    def _kept(self, shared: str, place: Place) -> str:
        """Once the first project's turns are erased, only its key shows that this one came second."""
        if self._first_places[shared] is None and self._catalog.holds("session", own := self._own_key(shared, place)):
            return own
        return shared

    def _own_key(self, shared: str, place: Place) -> str:
        """The same after the project has gained a remote or moved."""
        keys = [derive_id("ses", shared, place_key(each)) for each in (place, *self._projects(place).places_of(place))]
        return next((key for key in dict.fromkeys(keys) if self._catalog.holds("session", key)), keys[0])

    def _are_apart(self, first: Place | None, place: Place) -> bool:
        if first is None or place_key(first) == place_key(place):
            return False
        projects = self._projects(first, place)
        return not projects.are_nested(projects.key_of(first), projects.key_of(place))

    def _projects(self, *places: Place) -> Projects:
        if not self._places.issuperset(places) or self._known_projects is None:
            self._places.update(places)
            self._known_projects = Projects(self._places, self._zone.user_home)
        return self._known_projects


def _turn_id(sighting: Evidence) -> str | None:
    """The id of the exchange, as opposed to the turn's own position. A tool record has its prompt's in any case."""
    turn_id = sighting.words.turn_id if sighting.words else None
    return turn_id if turn_id and (is_global(turn_id) or tool_record_in(sighting)) else None
