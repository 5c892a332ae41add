"""Promotes an instruction that the person gave in several sessions of one project.

Each of its turns gets an Observation in that turn's own words, so erasing one leaves none of its words in another.
A relation judge then makes one memory of them.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import attrs

from carpeos.app.author import Author
from carpeos.app.batches import batches
from carpeos.app.bookmarks import Bookmarks
from carpeos.app.form import TRIPPED_BY_TEXT, Formation
from carpeos.app.projections.tellings import Tellings
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Policy
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import Observation, observe
from carpeos.domain.policies.retelling import RETOLD, Telling, gist_of, retold, tellings_in
from carpeos.domain.project import PERSONAL, place_key
from carpeos.domain.status.judgement import attributed
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Place
from carpeos.ports import Head

_BATCH = 2000
_LANGUAGE_MODELS = range(300, 900)
_LAPSED = Policy("retold_lapsed_v1", RETOLD.rank + 1, RETOLD.lane)


@attrs.frozen
class Reteller:
    _zone: Zone
    _author: Author
    _mode: Formation
    _relate: Callable[[], object]
    _read: dict[str, dict[str, Telling]] = attrs.field(init=False, factory=dict)
    """By event id, so that an import reads each turn once."""

    def run(self, *, unless_more_than: int | None = None) -> None:
        """A longer backlog, as after an erasure, is left to a run without that bound."""
        zone = self._zone
        if self._mode == "off":
            return
        with zone.store.locked():
            done, generation = zone.log.position_of(Tellings(zone.cache).stamp), zone.log.head().generation
            waiting = zone.catalog().humans_after(done or 0)
        if unless_more_than is not None and len(waiting) > unless_more_than:
            waiting = []
        for batch in batches(waiting, _BATCH):
            with zone.store.locked():
                tellings = Tellings(zone.cache)
                # Another process has taken these turns in, or has erased something: the next run goes on from there.
                if (zone.log.position_of(tellings.stamp), zone.log.head().generation) != (done, generation):
                    break
                if done is None:
                    tellings.clear()
                turns, done = zone.turns(batch), batch[-1]
                self._take_in(turns, tellings)
                tellings.save(Head(generation, done, turns[done].id).stamp)
        with zone.store.locked():
            bookmarks = Bookmarks(zone, RETOLD.name, also=str(zone.catalog().read_at(_LANGUAGE_MODELS)))
            for overrule in (self._taken_back, self._read_by_models):
                if held := list(overrule(self._standing(bookmarks.behind))):
                    zone.commit(held)
                    self._relate()
            bookmarks.advance({each: set() for each in bookmarks.behind})

    def _take_in(self, turns: dict[int, Evidence], tellings: Tellings) -> None:
        zone, touched = self._zone, {}
        for position, turn in turns.items():
            for subject in self._told_in(turn):
                if turn.place:
                    tellings.add(subject, position, turn.place)
                    touched[subject, zone.projects().key_of(turn.place)] = turn.place
        subjects = (self._tellings_of(subject, place, tellings) for (subject, _), place in touched.items())
        habits = [said for said in subjects if any(retold(said))]
        partitions = [PERSONAL, *map(zone.views().partition_of, touched.values())]
        while habits:
            memories = _Memories(zone.views().of(partitions), zone.ledger())
            due = [(said, new) for said in habits if (new := memories.unrecorded(said))]
            if due:
                zone.commit([self._observe(each) for _, new in due for each in new])
                self._relate()
            habits = [said for said, _ in due]

    def _tellings_of(self, subject: str, place: Place, tellings: Tellings) -> list[Telling]:
        """In that place's project, less those that the person took back or that turned out not to be theirs."""
        zone, ledger = self._zone, self._zone.ledger()
        positions = tellings.positions(subject, map(place_key, zone.projects().places_of(place)))
        return [
            telling
            for turn in (zone.turns(positions).values() if len(positions) > 1 else ())
            if all(each.sighting_id != turn.sighting_id for each in ledger.attributions_of(turn.evidence_id))
            and (telling := self._told_in(turn).get(subject))
        ]

    def _told_in(self, turn: Evidence) -> dict[str, Telling]:
        if turn.words is None or turn.speaker != "human":
            return {}
        if turn.id not in self._read:
            try:
                self._read[turn.id] = tellings_in(turn)
            except TRIPPED_BY_TEXT:
                self._read[turn.id] = {}
        return self._read[turn.id]

    def _observe(self, telling: Telling) -> Observation:
        found = observe(telling.finding, RETOLD, telling.turn, None, self._author.as_policy())
        if self._mode == "hold_first":
            return attrs.evolve(found, verdict="hold", reasons=(*found.reasons, "hold_first"))
        return found

    def _standing(self, partitions: list[str]) -> dict[str, Observation]:
        """This policy's observations that nothing in its lane overrules."""
        events = self._zone.views().events_in(partitions)
        in_lane = [each for each in events if isinstance(each, Observation) and each.lane == RETOLD.lane]
        overruled = {each.observation_id for each in in_lane if each.rank > RETOLD.rank}
        return {each.observation_id: each for each in in_lane if each.words and each.observation_id not in overruled}

    def _taken_back(self, standing: dict[str, Observation]) -> Iterator[Observation]:
        """Without a telling that was taken back, the others may be too few."""
        ledger, lapsed = self._zone.ledger(), set()
        for each in standing.values():
            if each.words and attributed(each, ledger.attributions_of(each.evidence_id))[1]:
                gist = gist_of(each.words.statement)
                said = self._tellings_of(gist[0], each.words.place, Tellings(self._zone.cache)) if gist else []
                uncounted = set(said).difference(*retold(said))
                lapsed |= {each.observation_id, *(telling.observation_id for telling in uncounted)}
        return (self._held(each, _LAPSED, "unsure") for an_id, each in standing.items() if an_id in lapsed)

    def _read_by_models(self, standing: dict[str, Observation]) -> Iterator[Observation]:
        """A language model that has read the turn has the last word. What it promoted stands in its own lane."""
        for each in standing.values():
            readers = self._zone.catalog().readers_of(each.sighting_id)
            if models := [policy for policy in readers if not policy.lane and policy.rank in _LANGUAGE_MODELS]:
                yield self._held(each, models[-1], "not_confirmed")

    def _held(self, observation: Observation, by: Policy, reason: str) -> Observation:
        stamp = self._author.as_policy()
        return attrs.evolve(observation, **stamp, policy=by.name, rank=by.rank, verdict="hold", reasons=(reason,))


@attrs.frozen(slots=False)
class _Memories:
    """What memory already says about the things that are retold."""

    _view: View
    _ledger: Ledger

    def unrecorded(self, said: list[Telling]) -> list[Telling]:
        """The tellings to record next. A new habit comes alone, since a later rule may be found to overturn it."""
        rows = {each: list(self._made_from(each)) for each in said}
        successors = {row.record.replaced_by or "" for found in rows.values() for row in found}
        later = (each for an_id in successors & self._view.by_id.keys() for each in self._view.by_id[an_id].judgements)
        settled = {each.instruction.sense for each in said if any(map(_is_settled, rows[each])) or self._is_known(each)}
        due: list[Telling] = []
        for group in retold(said, [when for each in later for when in each.occasions]):
            new = [each for each in group if each.instruction.sense not in settled and not self._is_recorded(each)]
            if new and len(group) > 1:
                return due or new
            due += new
        return due

    def _made_from(self, telling: Telling) -> Iterator[ViewRow]:
        turn = telling.turn.evidence_id
        for row in self._view.citing(turn):
            if any(each.winner.anchor == turn and each.winner.span.overlaps(telling.span) for each in row.judgements):
                yield row

    def _is_recorded(self, telling: Telling) -> bool:
        return any(each.lane == RETOLD.lane for each in self._ledger.about([telling.observation_id], Observation))

    def _is_known(self, telling: Telling) -> bool:
        gist, place = (telling.instruction.subject, telling.instruction.sense), telling.turn.place
        return any((scope, gist) in self._settled for scope in (PERSONAL, place and self._view.projects.key_of(place)))

    @cached_property
    def _settled(self) -> set[tuple[str | None, tuple[str, str] | None]]:
        return {(row.scope_key, gist_of(row.record.statement)) for row in self._view.rows if _is_settled(row)}


def _is_settled(row: ViewRow) -> bool:
    """The person has ruled on it, and no count of tellings adds to that."""
    record = row.record
    return record.status == "retracted" or record.reviewed_at is not None or row.scope_key != row.project
