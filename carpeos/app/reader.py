"""A model reads whole sessions, oldest first, with the project's memories in view."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

import attrs

from carpeos.app.author import Author
from carpeos.app.form import Formed, Former, Prompt, disowned_among, preview
from carpeos.app.reader_links import Links, doubts_on_rules
from carpeos.app.reader_request import MOST_PROMPTS, Request, Stretch, request_for, shown_turn
from carpeos.app.reader_states import evidence_of
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Candidate, Exchange, Finding, Policy
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.excerpt import ReaderReply
from carpeos.domain.policies.reader_notes import verified
from carpeos.domain.turn import Excluded, Place
from carpeos.errors import ModelUnavailable
from carpeos.ports import Progress, Reader, Readers

READER = Policy("reader_v1", 302)
_MOST_UNUSABLE_IN_A_ROW = 3
_UNUSABLE = "The model refused, or did not reply as asked. The turns wait; try another --model."

Store = Callable[[Sequence[Event]], None]
"""Commits events, and has the rules compare what is new."""


@attrs.frozen
class _Waiting:
    """The unread prompts of one session in one place."""

    reader: Reader
    project: str
    place: Place
    positions: list[int]


@attrs.frozen
class SessionReading:
    _zone: Zone
    _author: Author
    _former: Former
    _excluded: Excluded

    def waiting(self, readers: Readers, is_over: Callable[[Evidence], bool] = lambda _: True) -> int:
        return sum(len(each.positions) for each in self._queue(readers, is_over))

    def read(
        self,
        readers: Readers,
        is_over: Callable[[Evidence], bool],
        limit: int | None,
        store: Store | None,
        after: Sequence[Formed],
        progress: Progress | None,
    ) -> Formed:
        """Each reply is stored as it comes, so a failure keeps all that was paid for. It ends up in `failure`."""
        queue = self._queue(readers, is_over)
        formed = Formed(pending=sum(len(each.positions) for each in queue), policy=READER.name)
        total = 0 if self._former.mode == "off" else min(formed.pending, formed.pending if limit is None else limit)
        left, unusable, most = total, 0, MOST_PROMPTS
        tried: set[int] = set()
        while queue and left and unusable < _MOST_UNUSABLE_IN_A_ROW:
            group = [each for each in queue if (each.reader, each.project) == (queue[0].reader, queue[0].project)]
            reader, request = group[0].reader, self._request(group, min(most, left))
            try:
                answered = self._ask(reader, request, formed, store, after)
            except ModelUnavailable as error:
                formed.failure = error
                # Another client may still answer for its own sessions.
                queue = [each for each in queue if each.reader != reader]
                continue
            # What was not answered goes once more, in a smaller call if nothing was.
            missed = {*request.positions} - answered
            has_failed = bool(missed) and not answered.difference(request.blank)
            done = answered | (missed if has_failed and len(missed) == 1 else missed & tried)
            if has_failed and done & missed:
                formed.failure = ModelUnavailable(_UNUSABLE)
            unusable, most = (unusable + 1, max(len(missed) // 2, 1)) if has_failed else (0, MOST_PROMPTS)
            tried, left = tried | missed, left - len(done)
            for each in group:
                each.positions[:] = [at for at in each.positions if at not in done]
            queue = [each for each in queue if each.positions]
            if progress:
                progress(total - left, total)
        return formed

    def drafts(self, readers: Readers, prompts: Sequence[Prompt]) -> list[list[Finding] | None]:
        """What each reader would keep of the prompts that it may be sent. None for one that it did not answer."""
        excluded = self._excluded({each.turn.place for each in prompts if each.turn.place})
        sent: dict[Reader, list[Exchange]] = {}
        for prompt in prompts:
            if (words := prompt.turn.words) and words.place not in excluded and (reader := readers(words.provider)):
                sent.setdefault(reader, []).append(prompt.exchange)
        return [found for reader, exchanges in sent.items() for found in preview(LooseTurns(reader), exchanges)]

    def _queue(self, readers: Readers, is_over: Callable[[Evidence], bool]) -> list[_Waiting]:
        """A session that no reader may be sent does not wait, and nor does what was said in an excluded folder."""
        zone, queue = self._zone, []
        with zone.store.locked():
            catalog, projects = zone.catalog(), zone.projects()
            for positions in catalog.by_session(catalog.unread_by(READER)):
                turns = {at: turn.words for at, turn in zone.turns(positions).items() if turn.words}
                first = next(iter(turns), None)
                if first is None or (reader := readers(turns[first].provider)) is None:
                    continue
                [last] = zone.turns(catalog.session(zone.turns([first])[first].session)[-1:] or [first]).values()
                if is_over(last):
                    for place, run in groupby(turns, key=lambda at: turns[at].place):
                        queue.append(_Waiting(reader, projects.key_of(place), place, [*run]))
        excluded = self._excluded({each.place for each in queue})
        return [each for each in queue if each.place not in excluded]

    def _request(self, group: list[_Waiting], most: int) -> Request:
        with self._zone.store.locked():
            return request_for(self._zone, self._stretches(group, most), group[0].project, READER, self._excluded)

    def _stretches(self, group: list[_Waiting], most: int) -> Iterator[Stretch]:
        for each in group:
            if most > 0:
                yield Stretch(each.positions[:most], is_whole=len(each.positions) <= most)
            most -= len(each.positions)

    def _ask(
        self, reader: Reader, request: Request, formed: Formed, store: Store | None, after: Sequence[Formed]
    ) -> set[int]:
        """Returns the positions that are now read. No lock is held while the model works."""
        zone, policy = self._zone, attrs.evolve(READER, model=reader.name)
        answers, reply, last_erasure = {}, ReaderReply(), zone.ledger().tombstones.latest
        if request.has_words:
            reply = reader.read(request.excerpts, request.shown_memories)
            turns = [(each.shown, each.prompt.exchange) for each in request.turns]
            answers = verified(reply, turns, {each.label: each.statement for each in request.shown_memories})
        links = Links(request, answers, self._former.mode == "on")
        judged: list[tuple[Prompt, list[Finding]]] = [(prompt, []) for prompt in request.blank.values() if prompt]
        answered = set(request.blank)
        for turn in (each for each in request.turns if each.shown.number in answers):
            judged += [(prompt, links.findings[turn.shown.number]) for prompt in turn.sightings.values()]
            answered.update(turn.sightings)
        with zone.store.locked():
            events = self._former.outcome(policy, judged, disowned_among(zone, [*request.blank]), after, formed)
            if store:
                store([*links.with_comparisons(events, policy, self._author, zone.projects())])
                # A summary may hold whatever was erased while the model worked.
                if last_erasure == zone.ledger().tombstones.latest:
                    zone.commit(self._states(request, reply, answers))
                formed.pending -= len(answered)
                while doubts := doubts_on_rules(zone.view(), request, events, policy, self._author):
                    store(doubts)
        return answered

    def _states(self, request: Request, reply: ReaderReply, answered: Collection[int]) -> list[Evidence]:
        states = {state.turn: state for state in reply.states if state.turn in answered}
        closing = (each for each in request.turns if each.shown.closing and each.shown.number in states)
        return [
            new for each in closing for new in evidence_of(states[each.shown.number], each.prompt.turn, self._author)
        ]


@attrs.frozen
class LooseTurns:
    """A reader as an extractor, for previews: each turn is a session of its own, and no memory is in view."""

    _reader: Reader

    @property
    def policy(self) -> Policy:
        return attrs.evolve(READER, model=self._reader.name)

    def extract(self, exchanges: Sequence[Exchange]) -> list[list[Candidate] | None]:
        answers: list[list[Candidate] | None] = []
        for start in range(0, len(exchanges), MOST_PROMPTS):
            batch = exchanges[start : start + MOST_PROMPTS]
            turns = [(shown_turn(number, each), each) for number, each in enumerate(batch, 1)]
            excerpts = [(shown,) for shown, _ in turns if shown.person]
            found = verified(self._reader.read(excerpts, ()), turns, {}) if excerpts else {}
            if excerpts and not found:
                raise ModelUnavailable(_UNUSABLE)
            for shown, _ in turns:
                notes = found.get(shown.number, None if shown.person else [])
                answers.append(None if notes is None else [each.candidate for each in notes if each.note.kind])
        return answers
