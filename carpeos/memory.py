"""The facade that every front end calls."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Self, Unpack

import attrs

from carpeos.app import (
    claims,
    forget,
    form,
    ingest,
    lookup,
    relate,
    remember,
    review,
    search,
    statistics,
    trace,
    verify,
)
from carpeos.app.adjudicate import Adjudicator
from carpeos.app.catch_up import catch_up
from carpeos.app.context import pack
from carpeos.app.filters import STATUSES, Filters, ReadFilter, place_named, statuses_for
from carpeos.app.projections import search_index
from carpeos.app.sync import Replica
from carpeos.app.zone import Formation, Zone
from carpeos.domain import candidate
from carpeos.domain.acceptance import Decision
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.domain.record import IN_FORCE, Record
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos.errors import InvalidInput, NotFound
from carpeos.ports import Cache, EventStore, Extractor, Progress, SearchIndex, Spool, Vault

Records = list[Record]
_PACK_STATUSES = IN_FORCE.union(("conflicted", "outdated", "draft", "rejected"))


class Memory:
    """One trust zone's memory, seen from one project.

    Every call first takes in pending captures, so what was just said can be found. Wherever an id is taken, that of
    a memory, a claim, a turn or an event will do, or a unique start of it. Use one instance per thread.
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
        zone: str = "tz_local_default",
        place: Place | None = None,
        project: str | None = None,
        locate: Callable[[Place], Place] = lambda place: place,
        also_reads: Sequence[Memory] = (),
        via: str = "library",
        formation: Formation = "on",
        after_erasure: Callable[[Memory], None] = lambda _: None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        """`extractor` is what `form` runs; by default the rules. `locate` fills in what git knows of a place.

        `project`, a name or a path, overrides `place`. Reads also see the zones in `also_reads`; writes never do.
        With `via="mcp"` nothing can be done in the person's name.
        """
        self._zone = Zone(
            name=zone,
            store=store,
            vault=vault,
            cache=cache,
            index=index,
            spool=spool,
            here=place or Place(path="default"),
            locate=locate,
            via=via,
            formation=formation,
            after_erasure=lambda: after_erasure(self),
            clock=clock,
            random_bytes=random_bytes,
        )
        self._extractor = extractor or DEFAULT_RULES
        self._others = [other._zone for other in also_reads]
        self._session_id = self._zone.new_id("session")
        self.backlog = 0
        """How many captures and turns the last call left for later. `form` works them off."""
        if project is not None:
            # The name may be known only from a capture that still waits.
            ingest.take_captures(self._zone)
            self._zone.move_to(place_named(self._zone, project))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Saves snapshots, which makes the next start quicker. Nothing is lost without it."""
        self._zone.save()

    @property
    def zone(self) -> str:
        return self._zone.name

    @property
    def place(self) -> Place:
        return self._zone.here

    @property
    def project(self) -> str:
        return self._caught_up().view().projects.name_of(self._zone.here)

    @property
    def adjudicator(self) -> Adjudicator:
        return Adjudicator(self._zone, self._extractor)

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
        return ingest.capture(self._zone, turn)

    def capture_once(self, turn: Turn, idempotency_key: str | None = None) -> ingest.Captured:
        """Raises IdempotencyConflict when the key was used for another turn."""
        return ingest.capture_once(self._zone, turn, idempotency_key)

    def ingest(self, turns: Iterable[Turn]) -> ingest.Intake:
        """Store a stream of turns of any length. Safe to repeat."""
        ingest.take_captures(self._zone)
        return ingest.ingest(self._zone, turns, "mcp" if self._zone.via == "mcp" else "import")

    def remember(
        self, text: str, *, kind: candidate.Kind | None = None, scope: candidate.Scope | None = None
    ) -> Record:
        """The person states a memory; it is active at once."""
        return remember.remember(self._caught_up(), text, kind, scope)

    def form(
        self,
        extractor: Extractor | None = None,
        *,
        limit: int | None = None,
        materialize: bool = True,
        progress: Progress | None = None,
    ) -> form.Formed:
        """Form memories from the turns that an extractor has not read. Without `materialize` nothing is stored."""
        ingest.take_captures(self._zone)
        reader = extractor or self._extractor
        try:
            return form.form(self._zone, reader, limit=limit, materialize=materialize, progress=progress)
        finally:
            relate.link(self._zone)

    # Reading

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        include_held: bool = False,
        include_outdated: bool = False,
        include_evidence: bool = False,
        rerank: bool = False,
        widen: bool = False,
        **filters: Unpack[Filters],
    ) -> Records:
        """Best first, and nothing when nothing is relevant. `widen` adds what the graph ties to the results."""
        statuses = statuses_for(held=include_held, outdated=include_outdated)

        def within(zone: Zone) -> Records:
            hits = search.search(
                zone, query, filters, limit=limit, statuses=statuses, evidence=include_evidence, rerank=rerank
            )
            return trace.widen(zone, hits, filters, limit=limit, statuses=statuses) if widen else hits

        return self._best(within)[:limit]

    def list(
        self, *, status: str | Collection[str] = IN_FORCE, limit: int | None = None, **filters: Unpack[Filters]
    ) -> Records:
        """Newest first. `status` is one status, several, or "all"."""
        statuses = None if status == "all" else {status} if isinstance(status, str) else set(status)
        if statuses and not statuses.issubset(STATUSES):
            raise InvalidInput(f"A status is one of {', '.join(STATUSES)}, or all.")
        records = self._across(lambda zone: [each.record for each in ReadFilter(zone, filters).rows(statuses)])
        return sorted(records, key=lambda record: (record.said_at, record.id), reverse=True)[:limit]

    def timeline(self, *, limit: int | None = None, include_held: bool = False, **filters: Unpack[Filters]) -> Records:
        """The latest `limit` entries of the history, oldest first, with reversals, retractions and drafts."""
        hidden = {"erased", "rejected", "evidence"} | (set() if include_held else {"held"})
        return self.list(status=set(STATUSES) - hidden, limit=limit, **filters)[::-1]

    def get(self, reference: str) -> Record:
        zone = self._holding(reference)
        return self._marked(zone, lookup.record_of(zone, lookup.find(zone, reference)))

    def trace(self, reference: str, *, depth: int = 4) -> trace.Trace:
        """Why a record exists and what became of it."""
        return trace.trace(self._holding(reference), reference, depth)

    def related(self, reference: str, *, depth: int = 2, limit: int = 10, include_held: bool = False) -> Records:
        statuses = statuses_for(held=include_held, outdated=True)
        return trace.related(self._holding(reference), reference, depth=depth, limit=limit, statuses=statuses)

    def conversation(self, reference: str, *, around: int = 3) -> Records:
        """The cited turn in full, between the turns said before and after it."""
        return trace.conversation(self._holding(reference), reference, around)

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
            lambda zone: search.search(zone, task, filters, limit=limit, statuses=statuses, evidence=include_evidence)
        )
        rules = [record for record in self.list(**filters) if record.kind in ("constraint", "preference")]
        return pack.pack(ranked, rules, max_items, max_characters, measure)

    def projects(self) -> dict[str, str]:
        """Each project's name, by a value for `project=` that names it alone."""
        projects = self._caught_up().view().projects
        return {place.remote or place.path: projects.name_of(place) for place in projects.all()}

    # Claims

    def propose_claim(self, request: claims.ClaimRequest) -> claims.Proposed:
        """The claim stays a draft until a person decides."""
        return claims.propose(self._caught_up(), request)

    def draft_claim(self, reference: str) -> Record:
        """An active memory as a draft claim."""
        return claims.draft_from(self._caught_up(), reference)

    def decide_claim(self, reference: str, decision: Decision = "accepted", *, rationale: str | None = None) -> Record:
        """Given an active memory, drafts its claim first."""
        return claims.decide(self._caught_up(), reference, decision, rationale)

    # A person's corrections

    def retract(self, reference: str, *, reason: str | None = None, replacement: str | None = None) -> Record:
        return review.retract(self._caught_up(), reference, reason, replacement)

    def restore(self, reference: str) -> Record:
        return review.restore(self._caught_up(), reference)

    def promote(self, reference: str) -> Record:
        return review.review(self._caught_up(), reference, "promote")

    def reject(self, reference: str) -> Record:
        return review.review(self._caught_up(), reference, "reject")

    def reword(self, reference: str, statement: str) -> Record:
        """The quote stays as it was said."""
        return review.reword(self._caught_up(), reference, statement)

    def rescope(self, reference: str, scope: candidate.Scope) -> Record:
        return review.rescope(self._caught_up(), reference, scope)

    def keep_both(self, reference: str, other: str) -> Record:
        """Say that two memories do not conflict, so that neither outdates the other."""
        return review.keep_both(self._caught_up(), reference, other)

    def plan_erasure(
        self,
        reference: str | None = None,
        *,
        session: str | None = None,
        project: str | None = None,
        matching: str | None = None,
    ) -> forget.ErasurePlan:
        """What would go. Nothing does until the plan is given to `erase`."""
        ingest.take_captures(self._zone)
        return forget.plan(self._caught_up(), reference, session=session, project=project, matching=matching)

    def erase(self, plan: forget.ErasurePlan) -> None:
        """For good. After a crash the next call on this zone finishes the job."""
        forget.erase(self._zone, plan)

    # Upkeep

    def update_index(self, *, rebuild: bool = False, progress: Progress | None = None) -> int:
        """Do now all the indexing that reads would do bit by bit. Returns how many records are indexed."""
        if rebuild:
            search_index.drop_everything(self._zone)
        return search_index.update_everything(self._caught_up(), progress)

    def statistics(self) -> statistics.Statistics:
        return statistics.count(self._caught_up(), self._extractor.policy)

    def verify(self) -> verify.Verification:
        return verify.verify(self._zone)

    def replica(self) -> Replica:
        """The log as one copy among several: to sync, back up or export."""
        return Replica(self._zone)

    def _caught_up(self) -> Zone:
        self.backlog = catch_up(self._zone)
        return self._zone

    def _visible(self) -> Sequence[Zone]:
        self._caught_up()
        self.backlog += sum(map(catch_up, self._others))
        return [self._zone, *self._others]

    def _across(self, read: Callable[[Zone], Records]) -> Records:
        return [self._marked(zone, record) for zone in self._visible() for record in read(zone)]

    def _best(self, search: Callable[[Zone], Records]) -> Records:
        hits = self._across(search)
        return sorted(hits, key=lambda record: -(record.score or 0)) if self._others else hits

    def _marked(self, zone: Zone, record: Record) -> Record:
        return record if zone is self._zone else attrs.evolve(record, zone=zone.name)

    def _holding(self, reference: str) -> Zone:
        *first, last = self._visible()
        for zone in first:
            with suppress(NotFound):
                lookup.find(zone, reference)
                return zone
        return last
