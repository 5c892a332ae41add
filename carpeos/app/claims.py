"""Claims: anyone proposes a draft and only a person decides. A quote in it goes through the gate."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import get_args

import attrs

from carpeos.app import search
from carpeos.app.form import Prompt, clauses_in, prompts_at
from carpeos.app.lookup import find, rows_named, turn_named
from carpeos.app.relate import link
from carpeos.app.remember import checked
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision, Decision
from carpeos.domain.candidate import Candidate, Finding, Span
from carpeos.domain.claim import Claim, ClaimType, ClaimWording, Support
from carpeos.domain.events import Actor, Note
from carpeos.domain.ids import derive_id
from carpeos.domain.observation import POINTED, observe
from carpeos.domain.policies import gate
from carpeos.domain.record import Record, Source
from carpeos.domain.view import ViewRow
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


def propose(zone: Zone, request: ClaimRequest) -> Proposed:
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
    pointed = point(zone, checked(request.quote, "quote"), statement, support) if request.quote else None
    if pointed and pointed.source.evidence_id:
        support.append(Support(pointed.source.evidence_id, "quotes"))
    words = ClaimWording(
        statement=statement,
        source=pointed.source if pointed else Source(speaker="assistant", provider=zone.via),
        place=zone.here,
        subject=request.subject and checked(request.subject, "subject"),
        external=tuple(attrs.evolve(each, ref_id=checked(each.ref_id, "reference")) for each in request.external),
    )
    proposed = _record(zone, claim_id, fingerprint, request, support, words)
    return attrs.evolve(proposed, quote_found=True, memories=pointed.memories) if pointed else proposed


def draft_from(zone: Zone, reference: str) -> Record:
    """A promoted memory as a draft claim, for the person to accept."""
    memory = rows_named(zone, reference)[0]
    record, place = memory.record, memory.place
    if record.status != "active" or place is None:
        raise InvalidInput(f"{record.id} is {record.status}. Only an active memory can become a claim.")
    request = ClaimRequest(statement=record.statement, claim_type="decision")
    support = [Support(record.id, "derived_from"), *(Support(turn, "quotes") for turn in memory.evidence_ids[:1])]
    words = ClaimWording(statement=record.statement, source=record.source, place=place)
    return _record(zone, derive_id("claim", record.id), derive_id("req", record.id), request, support, words).claim


def decide(zone: Zone, reference: str, decision: Decision, rationale: str | None) -> Record:
    if decision not in get_args(Decision):
        raise InvalidInput(f"A decision is one of {', '.join(get_args(Decision))}.")
    note, stamp = Note(checked(rationale, "rationale")) if rationale else None, zone.stamp_as_person()
    with zone.store.locked():
        record = rows_named(zone, reference)[0].record
        if record.kind != "claim":
            record = draft_from(zone, record.id)
        if record.status in ("retracted", "erased"):
            raise InvalidInput(f"{record.id} is {record.status}, so there is nothing to decide.")
        replaces = tuple(each.id for each in zone.ledger().about([record.id], AcceptanceDecision))
        zone.commit([AcceptanceDecision(**stamp, claim_id=record.id, decision=decision, replaces=replaces, words=note)])
        return zone.view().by_id[record.id].record


def _record(
    zone: Zone, claim_id: str, fingerprint: str, request: ClaimRequest, support: list[Support], words: ClaimWording
) -> Proposed:
    stamp = zone.stamp(Actor("agent", zone.via))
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
        words=words,
    )
    with zone.store.locked():
        earlier = _stored(zone, claim_id)
        if earlier is None:
            if zone.ledger().tombstones.covers(claim):
                raise InvalidInput("The claim rests on something that has been erased.")
            zone.commit([claim])
        return Proposed(zone.view().by_id[claim_id].record, (earlier or claim).id, replay=earlier is not None)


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


_RECENT_TURNS = 200
# A hold adds doubt but must not outrank a policy that is sure.
_POINTED_IN_DOUBT = attrs.evolve(POINTED, name=f"{POINTED.name}_held", rank=0)


@attrs.frozen
class Pointed:
    source: Source
    memories: tuple[Record, ...]


def point(zone: Zone, quote: str, statement: str, support: Sequence[Support]) -> Pointed | None:
    """None when no turn of the person's in this project holds the quote."""
    projects = zone.view().projects
    for positions in _likely_turns(zone, quote, support):
        for prompt in prompts_at(zone, positions):
            place, span = prompt.turn.place, gate.locate(prompt.turn.text, quote)
            if span and place and projects.key_of(place) == projects.key_of(zone.here):
                return _judge(zone, prompt, span, statement)
    return None


def _likely_turns(zone: Zone, quote: str, support: Sequence[Support]) -> Iterator[list[int]]:
    catalog = zone.catalog()
    yield [at for each in support if each.ref_id.startswith("evd_") for at in catalog.sightings_of(each.ref_id)]
    yield catalog.latest_human(_RECENT_TURNS)
    older = search.search(zone, quote, {"kind": "evidence"}, limit=20, statuses=())
    yield [at for turn in older for at in catalog.sightings_of(turn.id)]


def _judge(zone: Zone, prompt: Prompt, span: Span, statement: str) -> Pointed:
    candidate = Candidate(span=span, kind=gate.kind_of(statement), sure=True, statement=statement, reasons=("pointed",))
    findings = gate.judge(prompt.exchange, [candidate])
    kept = [each for each in findings if each.verdict != "reject" and zone.formation != "off"]
    with zone.store.locked():
        ids = [an_id for finding in kept if (an_id := _record_pointed(zone, prompt, finding))]
        link(zone)
        view = zone.view()
    whole = Span(findings[0].span.start, findings[-1].span.end) if findings else span
    return Pointed(prompt.turn.cite(whole.of(prompt.turn.text)), tuple(view.by_id[an_id].record for an_id in ids))


def _record_pointed(zone: Zone, prompt: Prompt, finding: Finding) -> str | None:
    if zone.formation == "hold_first" and finding.verdict == "promote":
        finding = attrs.evolve(finding, verdict="hold", reasons=(*finding.reasons, "hold_first"))
    policy = POINTED if finding.verdict == "promote" else _POINTED_IN_DOUBT
    observation = observe(finding, policy, prompt.turn, prompt.previous, zone.stamp_as_policy())
    if zone.ledger().tombstones.covers(observation):
        return None
    for clause in clauses_in(zone, prompt):
        if clause.winner.overlaps(observation) and clause.winner.rank >= policy.rank:
            return clause.id
    zone.commit([observation])
    return observation.observation_id
