"""The facade that every front end calls."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Self, Unpack

import attrs

from carpeos.app import ingest, leads, lessons, lookup, review, search
from carpeos.app.arrivals import Intake
from carpeos.app.author import Author, Principal
from carpeos.app.catch_up import Pipeline, Stage, unreported
from carpeos.app.context import brief, pack, selector
from carpeos.app.context.changes import Changes
from carpeos.app.context.guard.tally import TALLY, Met, tally_in
from carpeos.app.context.handoff import HandOff
from carpeos.app.filters import STATUSES, Filters, ReadFilter, place_named, statuses_for
from carpeos.app.form import Formation, Formed, Former
from carpeos.app.log import Log
from carpeos.app.projections import search_index
from carpeos.app.purge import PurgeWaits
from carpeos.app.records import record_of
from carpeos.app.retired import marked_record
from carpeos.app.turns import turns_matching
from carpeos.app.zone import Zone
from carpeos.domain import candidate
from carpeos.domain.acceptance import Decision
from carpeos.domain.evidence import Evidence
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.domain.record import IN_FORCE, Record
from carpeos.domain.review import Label
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos.errors import InvalidInput, NotFound, Unauthorized
from carpeos.ports import (
    Cache,
    Checkouts,
    EventStore,
    Extractor,
    Progress,
    Readers,
    RelationJudge,
    Routing,
    SearchIndex,
    Spool,
    Vault,
)

# Few commands need these, and every command would wait for them to load.
if TYPE_CHECKING:
    from carpeos.app import check, claims, forget, share, statistics, trace, verify
    from carpeos.app.adjudicate import Adjudicator
    from carpeos.app.context.briefing import Briefing
    from carpeos.app.context.guard.rules import Guarded
    from carpeos.app.sessions import Session
    from carpeos.app.sync import Replica
    from carpeos.app.transcript import Transcript

Records = list[Record]
_PACK_STATUSES = IN_FORCE.union(("conflicted", "outdated", "draft", "rejected"))
_PERSON = Principal("person")


class Memory:
    """One trust zone's memory, seen from one project.

    Reads and corrections first take in what the hooks have captured and apply the rules to it, so what was just said
    can be found. Wherever an id is taken, that of a memory, a claim, a turn or an event will do, or a unique start
    of it. Use one instance per thread.
    """

    def __init__(
        self,
        *,
        store: EventStore,
        vault: Vault,
        index: SearchIndex,
        cache: Cache,
        spool: Spool | None = None,
        extractor: Extractor | None = None,
        judge: RelationJudge | None = None,
        routing: Routing | None = None,
        checkouts: Checkouts | None = None,
        zone: str = "tz_local_default",
        place: Place | None = None,
        project: str | None = None,
        locate: Callable[[Place], Place] = lambda place: place,
        is_unmerged: Callable[[Place], bool] = lambda _: False,
        user_home: str | None = None,
        also_reads: Sequence[Memory] = (),
        principal: Principal = _PERSON,
        formation: Formation = "on",
        brief_characters: Callable[[], int] = lambda: brief.DEFAULT_CHARACTERS,
        after_erasure: Callable[[Memory], None] = lambda _: None,
        after_withdrawal: Callable[[Memory], None] = lambda _: None,
        prepare: Callable[[Memory], None] = lambda _: None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        """`form` and `catch_up` run `extractor` and `judge`, which outrank the built-in rules.

        `locate` and `is_unmerged` tell what git knows of a place, and `project`, a name or a path, overrides `place`.
        Reads also see the zones in `also_reads`; writes never do. `prepare` is called when memory has changed and the
        work is done, to make ready what depends on it.
        """
        self._zone = Zone(
            name=zone,
            log=Log(store, vault),
            cache=cache,
            here=place or Place(path="default"),
            locate=locate,
            is_unmerged=is_unmerged,
            checkouts=checkouts,
            clock=clock,
            user_home=user_home,
            withheld=routing.excluded if routing and principal.kind == "agent" else lambda _: frozenset(),
        )
        self._author = Author(principal, clock, random_bytes, lambda: self._zone.ledger().horizon)
        self._recorder = ingest.Recorder(self._zone, self._author, routing, spool)
        former = Former(self._zone, self._author, formation)
        excluded = routing.excluded if routing else lambda _: frozenset[Place]()
        self._pipeline = Pipeline(
            zone=self._zone,
            author=self._author,
            index=index,
            recorder=self._recorder,
            former=former,
            excluded=excluded,
            judge=judge,
            after_erasure=lambda: after_erasure(self),
            after_withdrawal=lambda: after_withdrawal(self),
            prepare=lambda: prepare(self),
        )
        self._extractor = extractor or DEFAULT_RULES
        self._routing, self._brief_characters = routing, brief_characters
        self._others = [other._pipeline for other in also_reads]
        self._session_id = self._author.new_id("session")
        self.backlog = 0
        """How many captures and turns the last read left for later. `catch_up` works them off."""
        if project is not None:
            # The name may be known only from a capture that still waits.
            self._recorder.take_captures()
            self._zone.move_to(place_named(self._zone, project))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.close()

    def close(self) -> None:
        """Saves snapshots and readies the briefs, which makes the next start quicker. Nothing is lost without it."""
        if self._zone.has_written:
            self._pipeline.prepare()
            self._zone.has_written = False
        self._zone.save()

    @property
    def zone(self) -> str:
        return self._zone.name

    @property
    def place(self) -> Place:
        return self._zone.here

    @property
    def project(self) -> str:
        return self._caught_up().projects().name_of(self._zone.here)

    @property
    def adjudicator(self) -> Adjudicator:
        from carpeos.app.adjudicate import Adjudicator

        return Adjudicator(self._pipeline, self._extractor)

    # Taking in

    def capture(
        self,
        text: str,
        *,
        speaker: Speaker = "human",
        session_id: str | None = None,
        turn_id: str | None = None,
        provider: str = "generic",
        said_at: datetime | None = None,
    ) -> Record:
        """Store one turn as evidence. Whether memory comes of it is for the policies to say."""
        turn = Turn(
            text=text,
            speaker=speaker,
            provider=provider,
            session_id=session_id or self._session_id,
            turn_id=turn_id,
            said_at=said_at or self._zone.clock(),
        )
        return self._recorder.capture(turn)

    def capture_messages(
        self, messages: Iterable[Mapping[str, object]], *, session_id: str | None = None, provider: str = "generic"
    ) -> Intake:
        """Store a chat's `{"role", "content"}` messages. Give the whole chat as it grows: none is stored twice."""
        turns = ingest.turns_in(messages, session_id or self._session_id, provider)
        return self._recorder.ingest(turns, self._author.principal.via)

    def capture_once(self, turn: Turn, idempotency_key: str | None = None) -> ingest.Captured:
        """Raises IdempotencyConflict when the key was used for another turn."""
        return self._recorder.capture_once(turn, idempotency_key)

    def ingest(self, turns: Iterable[Turn]) -> Intake:
        """Store a stream of turns of any length. Safe to repeat."""
        self._recorder.take_captures()
        return self._recorder.ingest(turns)

    def remember(
        self,
        text: str | None = None,
        *,
        kind: candidate.Kind | None = None,
        scope: candidate.Scope | None = None,
        branch: str | None = None,
        path: str | None = None,
        until: datetime | None = None,
        from_turn: str | None = None,
        pin: bool = False,
        private: bool = False,
    ) -> Record:
        """The person states a memory, or keeps a stored turn as one. It is active at once."""
        from carpeos.app import remember

        zone, reach = self._caught_up(), remember.checked_reach(branch, path, scope)
        labels: dict[Label, bool] = {"pinned": pin, "private": private}
        stated = remember.Stated(
            kind=kind, scope=scope, reach=reach, valid_until=until, labels=tuple(filter(labels.get, labels))
        )
        if from_turn is not None:
            return self._changed(remember.keep_turn(zone, self._author, from_turn, text, stated))
        return self._changed(remember.remember(zone, self._author, self._recorder, text or "", stated))

    def form(
        self,
        extractor: Extractor | None = None,
        *,
        limit: int | None = None,
        materialize: bool = True,
        after: Sequence[Formed] = (),
        progress: Progress | None = None,
    ) -> Formed:
        """Form memories from the turns that an extractor has not read.

        Without `materialize` none is stored, and the outcome is as if the previews in `after` had been.
        """
        return self._pipeline.read(
            extractor or self._extractor, limit=limit, materialize=materialize, after=after, progress=progress
        )

    def catch_up(
        self, *also: Extractor, limit: int | None = None, index: bool = True, stage: Stage = unreported
    ) -> Sequence[Formed]:
        """Do all that waits: the rules, this memory's extractor and then `also` read up to `limit` turns each."""
        extractors = {each.policy: each for each in (DEFAULT_RULES, self._extractor, *also)}
        return self._pipeline.run([*extractors.values()], limit=limit, index=index, stage=stage)

    def read_sessions(
        self,
        readers: Readers,
        *,
        is_over: Callable[[Evidence], bool] = lambda _: True,
        limit: int | None = None,
        materialize: bool = True,
        after: Sequence[Formed] = (),
        progress: Progress | None = None,
    ) -> Formed:
        """Have a model read the sessions that wait, of those whose last turn `is_over` accepts.

        A model's failure is not raised but given as `failure`, beside what was read before it.
        """
        return self._pipeline.read_sessions(
            readers, is_over=is_over, limit=limit, materialize=materialize, after=after, progress=progress
        )

    def unread_by(self, readers: Readers) -> int:
        """How many prompts wait for these readers."""
        return self._pipeline.sessions.waiting(readers)

    # What agents are told

    def brief(self, *, project: str | None = None, max_characters: int | None = None) -> str:
        """What the next session in the project is told. Empty during a pause, and in an excluded folder.

        `max_characters` bounds all of it. Without that, the rules and the hand-off each have their own budget.
        """
        characters = self._brief_characters() if max_characters is None else max_characters
        return self.briefing(project=project).text(characters, bounds_all=max_characters is not None)

    def handoff(
        self, *, branch: str | None = None, project: str | None = None, all_projects: bool = False
    ) -> HandOff | None:
        """Where the latest session on a branch stopped, at any age. By default on this one, or elsewhere on any."""
        return self.briefing(project=project).last_handoff(branch, all_projects=all_projects)

    def handoff_of(self, session: str) -> HandOff | None:
        """Where any one session stopped, given our id of it or the host's. None if nobody typed in it."""
        from carpeos.app import transcript

        return transcript.handoff(self._holding(session, transcript.find).zone, session)

    def in_force(self, *, project: str | None = None) -> Records:
        """What the project's briefs are made from, for any branch and folder, the most important first."""
        return self.briefing(project=project).records

    def briefing(self, *, project: str | None = None) -> Briefing:
        """The parts of the project's briefs, for whoever keeps those ready."""
        from carpeos.app.context.briefing import Briefing

        return Briefing(self._caught_up(), self._routing, project)

    def changes(self) -> Changes:
        """Which of the briefs that are kept ready still hold."""
        return Changes(self._caught_up())

    def triggers(self, reference: str | None = None, *, project: str | None = None) -> dict[str, Sequence[Guarded]]:
        """What the guard refuses for each rule in force in the project, by id; with `reference`, for that one too."""
        from carpeos.app.context.guard.rules import guarded_by

        named = [self.get(reference)] if reference else []
        records = {each.id: each for each in (*named, *self.in_force(project=project))}
        return {**guarded_by([each for each in records.values() if each.status in IN_FORCE])}

    def met_by_guard(self) -> dict[str, Met]:
        """The rules that a tool call on this device has gone against, by id."""
        return tally_in(self._zone.cache.load(TALLY))

    # Reading

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        include_held: bool = False,
        include_outdated: bool = False,
        include_evidence: bool = False,
        widen: bool = False,
        **filters: Unpack[Filters],
    ) -> Records:
        """Best first, and nothing when nothing is relevant. `widen` adds what the graph ties to the results."""
        if filters.get("kind") == "lesson":
            return self.lessons(query, limit=limit, **filters)
        statuses = statuses_for(held=include_held, outdated=include_outdated)

        def within(source: Pipeline) -> Records:
            zone, index = source.zone, source.index
            hits = search.search(
                zone,
                index,
                query,
                filters,
                limit=limit,
                statuses=statuses,
                evidence=include_evidence,
                with_files=True,
            )
            if not widen:
                return hits
            from carpeos.app import trace

            return trace.widen(zone, hits, filters, limit=limit, statuses=statuses)

        return self._best(within)[:limit]

    def leads(
        self, query: str, *, beside: Collection[Record] = (), asked_in: str | None = None, **filters: Unpack[Filters]
    ) -> Records:
        """Up to three passages that the person typed on the subject and that are no memory in force. Unconfirmed.

        None repeats the search results in `beside`, or the latest prompt of the host's session `asked_in`.
        """
        found = self._best(lambda source: leads.leads(source.zone, source.index, query, filters, beside, asked_in))
        return found[: leads.MOST_LEADS]

    def lessons(self, query: str, *, limit: int = 3, **filters: Unpack[Filters]) -> Records:
        """Past errors and their fixes that bear on the query, best first. They are the assistant's, and unverified."""
        found = self._across(lambda source: lessons.matching(source.zone, query, filters))
        return sorted(found, key=lambda record: -(record.score or 0))[:limit]

    def list(
        self,
        *,
        status: str | Collection[str] = IN_FORCE,
        limit: int | None = None,
        include_files: bool = False,
        **filters: Unpack[Filters],
    ) -> Records:
        """Newest first. `status` is one status, several, or "all". Turns and lessons come only when named.

        "all" has the lessons, and not the turns. With `include_files`, the lines of rule files come last.
        """
        statuses = None if status == "all" else {status} if isinstance(status, str) else set(status)
        if statuses and not statuses.issubset(STATUSES):
            raise InvalidInput(f"A status is one of {', '.join(STATUSES)}, or all.")
        records = self._across(lambda source: [row.record for row in ReadFilter(source.zone, filters).rows(statuses)])
        if filters.get("kind") == "evidence" or (not filters.get("kind") and "evidence" in (statuses or ())):
            records += self._across(lambda source: [*islice(turns_matching(source.zone, filters), limit)])
        if filters.get("kind") == "lesson" or statuses is None or "unverified" in statuses:
            wanted = {"unverified"} if status is IN_FORCE else statuses
            records += self._across(lambda source: lessons.listed(source.zone, filters, wanted))
        records.sort(key=lambda record: (record.said_at, record.id), reverse=True)
        if include_files:
            records += self._across(
                lambda each: [r.record for r in ReadFilter(each.zone, filters).file_lines(statuses)]
            )
        return records[:limit]

    def timeline(self, *, limit: int | None = None, include_held: bool = False, **filters: Unpack[Filters]) -> Records:
        """The latest `limit` entries of the history, oldest first, with reversals, retractions and drafts."""
        hidden = {"erased", "rejected", "evidence", "unverified"} | (set() if include_held else {"held"})
        return self.list(status=set(STATUSES) - hidden, limit=limit, **filters)[::-1]

    def sessions(self, *, limit: int | None = None, **filters: Unpack[Filters]) -> Sequence[Session]:
        """The sessions with a turn that the filters admit, the one that was active last first."""
        from carpeos.app import sessions

        found = [each for source in self._visible() for each in islice(sessions.sessions(source.zone, filters), limit)]
        return sorted(found, key=lambda session: session.ended_at, reverse=True)[:limit]

    def get(self, reference: str) -> Record:
        if line := self._line(reference):
            return line
        zone = self._holding(reference).zone
        return self._marked(zone, marked_record(zone, lookup.find(zone, reference)))

    def named(self, reference: str) -> Records:
        """What a correction of that id is about: the memory, or those that were formed from the turn."""
        return [row.record for row in lookup.rows_named(self._caught_up(), reference)]

    def trace(self, reference: str, *, depth: int = 4) -> trace.Trace:
        """Why a record exists and what became of it."""
        from carpeos.app import trace

        if line := self._line(reference):
            return trace.Trace((line,), (), ())
        return trace.trace(self._holding(reference).zone, reference, depth)

    def related(self, reference: str, *, depth: int = 2, limit: int = 10, include_held: bool = False) -> Records:
        from carpeos.app import trace

        if line := self._line(reference):
            alike = self.search(line.statement[: search.MAX_QUERY_CHARACTERS], limit=limit + 1)
            return [each for each in alike if each.id != line.id][:limit]
        statuses = statuses_for(held=include_held, outdated=True)
        source = self._holding(reference)
        return trace.related(source.zone, source.index, reference, depth=depth, limit=limit, statuses=statuses)

    def conversation(self, reference: str, *, around: int = 3) -> Records:
        """The cited turn in full, between the turns said before and after it."""
        return [*self.transcript(reference, before=around, after=around).turns]

    def transcript(self, reference: str, *, before: int | None = None, after: int | None = None) -> Transcript:
        """The turns round a memory or a turn, three each way unless told. Only prompts and replies are counted.

        Given a session's id, ours or the host's: all of it, or its first turns with `after`, or its last with `before`.
        """
        from carpeos.app import transcript
        from carpeos.app.transcript import Transcript

        if line := self._line(reference):
            return Transcript(record=line)
        return transcript.transcript(self._holding(reference, transcript.find).zone, reference, before, after)

    def context_pack(
        self,
        task: str,
        *,
        max_items: int = 16,
        max_characters: int = 8000,
        include_held: bool = False,
        include_evidence: bool = False,
        measure: pack.Measure = pack.json_length,
        **filters: Unpack[Filters],
    ) -> pack.ContextPack:
        """What an agent should load for a task. `measure` gives a pack's length as the caller will print it."""
        statuses, limit = _PACK_STATUSES.union(["held"] if include_held else []), max(4 * max_items, 64)
        ranked = self._best(
            lambda source: search.search(
                source.zone,
                source.index,
                task,
                filters,
                limit=limit,
                statuses=statuses,
                evidence=include_evidence,
                with_files=True,
            )
        )
        ranked += self.lessons(task, limit=2, **filters)
        rules = filter(selector.is_standing_rule, selector.select(self.list(**filters)))
        packed = pack.pack(ranked, rules, max_items, max_characters, measure)
        if any(value for name, value in filters.items() if name not in ("project", "all_projects", "branch")):
            return packed  # It asks about another time, or about one kind of memory.
        last = self.handoff(branch=filters.get("branch"), project=filters.get("project"))
        return pack.with_last_session(packed, last, max_characters, measure)

    def projects(self) -> dict[str, str]:
        """Each project's name, by a value for `project=` that names it alone."""
        projects = self._caught_up().projects()
        return {place.remote or place.path: projects.name_of(place) for place in projects.all()}

    # Beside the repository

    def check(self, *, project: str | None = None, thorough: bool = True) -> check.Inspection:
        """The memories that are stale, that contradict a rule file, or that are shared and have changed since.

        Without `thorough`, only what a brief needs, and git gets little time.
        """
        from carpeos.app import check

        return check.inspect(self._zone, self.in_force(project=project), project, thorough=thorough)

    def shares(self, references: Sequence[str]) -> Sequence[share.Share]:
        """Those memories as a team may be told them. Raises InvalidInput for one that is private or not in force."""
        from carpeos.app import share

        return [*share.shares_of(self._caught_up(), references)]

    # Claims

    def propose_claim(self, request: claims.ClaimRequest) -> claims.Proposed:
        """The claim stays a draft until a person decides."""
        from carpeos.app import claims
        from carpeos.app.quotes import QuoteFinder

        quotes = QuoteFinder(self._visible()[0].zone, self._pipeline.index, self._pipeline.former)
        # Under one lock, so that nobody is told a quote from a paste before it is known to be one.
        with self._zone.store.locked():
            proposed = claims.propose(self._zone, self._author, quotes, request)
            memories = tuple(self._changed(each.id) for each in proposed.memories)
            return attrs.evolve(proposed, claim=self._changed(proposed.claim.id), memories=memories)

    def draft_claim(self, reference: str) -> Record:
        """An active memory as a draft claim."""
        from carpeos.app import claims

        return claims.draft_from(self._caught_up(), self._author, reference)

    def decide_claim(self, reference: str, decision: Decision = "accepted", *, rationale: str | None = None) -> Record:
        """Given an active memory, drafts its claim first."""
        from carpeos.app import claims

        return self._changed(claims.decide(self._caught_up(), self._author, reference, decision, rationale))

    # A person's corrections

    def retract(self, reference: str, *, reason: str | None = None, replacement: str | None = None) -> Record:
        return self._changed(review.retract(self._caught_up(), self._author, reference, reason, replacement))

    def restore(self, reference: str) -> Record:
        return self._changed(review.restore(self._caught_up(), self._author, reference))

    def promote(self, reference: str) -> Record:
        return self._changed(review.review(self._caught_up(), self._author, reference, "promote"))

    def reject(self, reference: str) -> Record:
        return self._changed(review.review(self._caught_up(), self._author, reference, "reject"))

    def reopen(self, reference: str) -> Record:
        """Take back a promotion or a rejection. The memory is held, and waits for review."""
        return self._changed(review.reopen(self._caught_up(), self._author, reference))

    def reword(self, reference: str, statement: str) -> Record:
        """The quote stays as it was said."""
        return self._changed(review.reword(self._caught_up(), self._author, reference, statement))

    def rescope(
        self, reference: str, scope: candidate.Scope = "project", *, branch: str | None = None, path: str | None = None
    ) -> Record:
        from carpeos.app import remember

        reach = remember.checked_reach(branch, path, scope)
        return self._changed(review.rescope(self._caught_up(), self._author, reference, scope, reach))

    def pin(self, reference: str, pinned: bool = True) -> Record:
        """A pinned memory never drops out of the brief."""
        return self._changed(review.label(self._caught_up(), self._author, reference, "pinned", pinned))

    def set_private(self, reference: str, private: bool = True) -> Record:
        """A private memory stays out of all that is meant for others."""
        return self._changed(review.label(self._caught_up(), self._author, reference, "private", private))

    def guard(
        self, reference: str, *, commands: Collection[str] = (), paths: Collection[str] = (), deny: bool = False
    ) -> Record:
        """Add globs to what a rule stops. `deny` refuses them every time; given alone, all that the rule stops."""
        from carpeos.app import guarding

        return self._changed(guarding.tighten(self._caught_up(), self._author, reference, commands, paths, deny=deny))

    def clear_guard(self, reference: str, *, off: bool = False) -> Record:
        """Take back all that `guard` has set. With `off`, the rule's own words stop nothing either."""
        from carpeos.app import guarding

        return self._changed(guarding.clear(self._caught_up(), self._author, reference, off=off))

    def newest(self) -> Record:
        """What `carpeos undo` retracts: this project's latest active memory, or later words that ended a rule."""
        from carpeos.app.undoing import newest_in

        if (newest := newest_in(ReadFilter(self._caught_up(), {}, in_any_part=True))) is None:
            raise NotFound("This project has no active memory.")
        return newest

    def keep_both(self, reference: str, other: str) -> Record:
        """Say that two memories do not conflict, so that neither outdates the other."""
        return self._changed(review.keep_both(self._caught_up(), self._author, reference, other))

    def plan_erasure(
        self,
        reference: str | None = None,
        *,
        session: str | None = None,
        project: str | None = None,
        matching: str | None = None,
    ) -> forget.ErasurePlan:
        """What would go. Nothing does until the plan is given to `erase`."""
        from carpeos.app import forget

        self._recorder.take_captures()
        return forget.plan(self._caught_up(), reference, session=session, project=project, matching=matching)

    def erase(self, plan: forget.ErasurePlan) -> None:
        """For good. After a crash the next call on this zone finishes the job."""
        from carpeos.app import forget

        forget.erase(self._zone, self._author, plan)
        self._pipeline.erase()

    # Upkeep

    def update_index(self, *, rebuild: bool = False, progress: Progress | None = None) -> int:
        """Do now all the indexing that reads would do bit by bit. Returns how many records are indexed."""
        if rebuild:
            search_index.drop_everything(self._zone, self._pipeline.index)
        self.advance_index(progress)
        return len(self._zone.view().rows) + self._zone.catalog().turn_counts()[0]

    def advance_index(self, progress: Progress | None = None) -> None:
        """As `update_index`, but without the count, for which every project has to be read."""
        search_index.update_everything(self._caught_up(), self._pipeline.index, progress)

    def statistics(self) -> statistics.Statistics:
        from carpeos.app import statistics

        return statistics.count(self._caught_up(), self._extractor.policy, self._recorder.waiting())

    def verify(self) -> verify.Verification:
        from carpeos.app import verify

        return verify.verify(self._zone)

    def replica(self) -> Replica:
        """The log as one copy among several: to sync, back up or export."""
        from carpeos.app.sync import Replica

        return Replica(self._zone, self._author.new_id, self._pipeline.settle)

    def _caught_up(self) -> Zone:
        self.backlog = self._pipeline.before_a_read()
        return self._zone

    def _changed(self, an_id: str) -> Record:
        """The record as it stands once it has been set beside the others."""
        self._pipeline.relate()
        with suppress(PurgeWaits):
            self._pipeline.erase()
        return record_of(self._zone, self._zone.row(an_id) or lookup.find(self._zone, an_id))

    def _visible(self) -> Sequence[Pipeline]:
        if self._author.principal.kind == "agent" and self._routing and self._routing.is_silent(self._zone.here):
            raise Unauthorized("The person has turned memory off, for now or for this folder.")
        self._caught_up()
        self.backlog += sum(other.before_a_read() for other in self._others)
        return [self._pipeline, *self._others]

    def _across(self, read: Callable[[Pipeline], Records]) -> Records:
        return [self._marked(source.zone, record) for source in self._visible() for record in read(source)]

    def _best(self, search: Callable[[Pipeline], Records]) -> Records:
        hits = self._across(search)
        return sorted(hits, key=lambda record: -(record.score or 0)) if self._others else hits

    def _line(self, reference: str) -> Record | None:
        for source in self._visible() if lookup.is_of_a_line(reference) else ():
            if line := lookup.line_named(source.zone, reference):
                return self._marked(source.zone, line)
        return None

    def _marked(self, zone: Zone, record: Record) -> Record:
        return record if zone is self._zone else attrs.evolve(record, zone=zone.name)

    def _holding(self, reference: str, find: Callable[[Zone, str], object] = lookup.find) -> Pipeline:
        *first, last = self._visible()
        for source in first:
            with suppress(NotFound):
                find(source.zone, reference)
                return source
        return last
