"""Claims: anyone proposes a draft, and only a person decides."""

from collections.abc import Sequence
from datetime import datetime
from typing import get_args

import attrs

from carpeos.app.author import Author
from carpeos.app.lookup import find, rows_named, turn_named
from carpeos.app.quotes import QuoteFinder
from carpeos.app.remember import checked
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision, Decision
from carpeos.domain.claim import Claim, ClaimType, ClaimWording, Support, claim_id_for
from carpeos.domain.events import Note
from carpeos.domain.ids import derive_id
from carpeos.domain.record import Record, Source
from carpeos.domain.status.view import ViewRow
from carpeos.errors import IdempotencyConflict, InvalidInput

_MAX_SUPPORT = 50


@attrs.frozen(kw_only=True)
class ClaimRequest:
    statement: str
    quote: str | None = None
    """The person's own words. If a turn of theirs holds them, the gate may promote a memory from it."""
    support: Sequence[Support] = ()
    external: Sequence[Support] = ()
    claim_type: ClaimType = "inference"
    confidence: float | None = None
    subject: str | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    idempotency_key: str | None = None


@attrs.frozen
class Proposed:
    claim: Record
    event_id: str
    replay: bool
    quote_found: bool = False
    memories: tuple[Record, ...] = ()
    """What the gate made of the quote."""
    decision_ids: tuple[str, ...] = ()
    """The events in which a person has decided on the claim, if it is a replay."""


def propose(zone: Zone, author: Author, quotes: QuoteFinder, request: ClaimRequest) -> Proposed:
    statement = checked(request.statement, "statement")
    _check(request)
    asked = attrs.evolve(
        request, idempotency_key=None, support=tuple(request.support), external=tuple(request.external)
    )
    fingerprint = derive_id("req", ascii(asked), zone.here.path)
    claim_id = derive_id("claim", ascii(request.idempotency_key or fingerprint))
    earlier = _stored(zone, claim_id)
    if earlier and earlier.fingerprint != fingerprint:
        raise IdempotencyConflict("That idempotency key was used for another request. Send a new key.")
    support = [attrs.evolve(each, ref_id=_id_of(zone, each.ref_id)) for each in request.support]
    pointed = quotes.point(checked(request.quote, "quote"), statement, support) if request.quote else None
    if pointed and pointed.source.evidence_id:
        support.append(Support(pointed.source.evidence_id, "quotes"))
    words = ClaimWording(
        statement=statement,
        source=pointed.source if pointed else Source(speaker="assistant", provider=author.principal.via),
        place=zone.here,
        subject=request.subject and checked(request.subject, "subject"),
        external=tuple(attrs.evolve(each, ref_id=checked(each.ref_id, "reference")) for each in request.external),
    )
    became = pointed.memory_ids[0] if pointed and pointed.is_verified else None
    proposed = _record(zone, author, claim_id, fingerprint, request, support, words, became)
    memories = tuple(zone.views().about(an_id).by_id[an_id].record for an_id in pointed.memory_ids) if pointed else ()
    return attrs.evolve(proposed, quote_found=pointed is not None, memories=memories)


def draft_from(zone: Zone, author: Author, reference: str) -> Record:
    """A promoted memory as a draft claim, for the person to accept."""
    memory = rows_named(zone, reference)[0]
    record, place = memory.record, memory.place
    if record.status != "active" or place is None:
        raise InvalidInput(f"{record.id} is {record.status}. Only an active memory can become a claim.")
    request = ClaimRequest(statement=record.statement, claim_type="decision")
    support = [Support(record.id, "derived_from"), *(Support(turn, "quotes") for turn in memory.evidence_ids[:1])]
    words = ClaimWording(statement=record.statement, source=record.source, place=place)
    return _record(zone, author, claim_id_for(record.id), derive_id("req", record.id), request, support, words).claim


def decide(zone: Zone, author: Author, reference: str, decision: Decision, rationale: str | None) -> str:
    if decision not in get_args(Decision):
        raise InvalidInput(f"A decision is one of {', '.join(get_args(Decision))}.")
    note, stamp = Note(checked(rationale, "rationale")) if rationale else None, author.as_person()
    with zone.store.locked():
        record = rows_named(zone, reference)[0].record
        if record.kind != "claim":
            record = draft_from(zone, author, record.id)
        if record.status in ("retracted", "erased"):
            raise InvalidInput(f"{record.id} is {record.status}, so there is nothing to decide.")
        replaces = tuple(each.id for each in zone.ledger().about([record.id], AcceptanceDecision))
        zone.commit([AcceptanceDecision(**stamp, claim_id=record.id, decision=decision, replaces=replaces, words=note)])
    return record.id


def _record(
    zone: Zone,
    author: Author,
    claim_id: str,
    fingerprint: str,
    request: ClaimRequest,
    support: list[Support],
    words: ClaimWording,
    became: str | None = None,
) -> Proposed:
    stamp = author.as_agent()
    cited = turn_named(zone, words.source.evidence_id) if words.source.evidence_id else None
    claim = Claim(
        **stamp,
        said_at=stamp["recorded_at"],
        session=cited.session if cited else None,
        claim_id=claim_id,
        claim_type=request.claim_type,
        support=tuple(support),
        confidence=request.confidence,
        valid_from=request.valid_from,
        valid_until=request.valid_until,
        fingerprint=fingerprint,
        became=became,
        words=words,
    )
    with zone.store.locked():
        earlier = _stored(zone, claim_id)
        if earlier is None:
            if zone.ledger().tombstones.covers(claim):
                raise InvalidInput("The claim rests on something that has been erased.")
            zone.commit([claim])
        decisions = tuple(each.id for each in zone.ledger().about([claim_id], AcceptanceDecision))
        record = zone.views().about(claim_id).by_id[claim_id].record
    return Proposed(record, (earlier or claim).id, replay=earlier is not None, decision_ids=decisions)


def _stored(zone: Zone, claim_id: str) -> Claim | None:
    return next((each for each in zone.ledger().about([claim_id], Claim) if each.claim_id == claim_id), None)


def _id_of(zone: Zone, reference: str) -> str:
    found = find(zone, reference)
    return found.record.id if isinstance(found, ViewRow) else found.evidence_id


def _check(request: ClaimRequest) -> None:
    if not (request.quote or request.support or request.external):
        raise InvalidInput("A claim needs a `quote` of the person's words, or `support`.")
    if len(request.support) + len(request.external) > _MAX_SUPPORT:
        raise InvalidInput(f"A claim can have at most {_MAX_SUPPORT} references.")
    if request.claim_type not in get_args(ClaimType):
        raise InvalidInput(f"A claim's type is one of {', '.join(get_args(ClaimType))}.")
    if request.confidence is not None and not 0 <= request.confidence <= 1:
        raise InvalidInput("`confidence` lies between 0 and 1.")
    if request.valid_from and request.valid_until and request.valid_until < request.valid_from:
        raise InvalidInput("The valid time ends before it starts.")
