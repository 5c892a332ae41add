"""The status of claims."""

from collections import defaultdict
from collections.abc import Iterator

import attrs

from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.claim import Claim, ClaimWording, claim_id_for
from carpeos.domain.record import IN_FORCE, Record, Source, Status
from carpeos.domain.review import Correction, Guarding, Labelling, guard_set_by, labelled, unreplaced
from carpeos.domain.status.judgement import Moment
from carpeos.domain.status.view import ViewRow

_STATUS_OF: dict[str, Status] = {"accepted": "accepted", "rejected": "rejected", "needs_review": "draft"}


def with_claims(moment: Moment, memories: list[ViewRow]) -> list[ViewRow]:
    claims: dict[str, Claim] = {}
    for claim in sorted(moment.ledger.of_type(Claim), key=lambda each: (each.recorded_at, each.id)):
        if moment.has_passed(claim.said_at):
            claims.setdefault(claim.claim_id, claim)
    if not claims:
        return memories
    known = {an_id: memory for memory in memories for an_id in memory.ids}
    rows = {claim_id: _row(claim, known, moment) for claim_id, claim in claims.items()}
    absorbed: dict[str, list[str]] = defaultdict(list)
    for claim_id, claim in claims.items():
        if claim.became in known and not moment.ledger.about([claim_id], AcceptanceDecision):
            absorbed[known[claim.became].record.id].append(claim_id)
            del rows[claim_id]
    known |= rows
    rivals: dict[str, set[str]] = defaultdict(set)
    for claim_id, claim in claims.items():
        if claim_id in rows and rows[claim_id].record.status == "accepted":
            for rival in _rivals(claim, known):
                if not moment.coexist(claim_id, rival):
                    rivals[claim_id].add(rival)
                    rivals[rival].add(claim_id)
    return [
        *(
            attrs.evolve(each, ids=(*each.ids, *absorbed[each.record.id])) if each.record.id in absorbed else each
            for each in memories
        ),
        *(_in_conflict(each, rivals[claim_id]) if claim_id in rivals else each for claim_id, each in rows.items()),
    ]


def _row(claim: Claim, memories: dict[str, ViewRow], moment: Moment) -> ViewRow:
    words = None if moment.ledger.tombstones.covers(claim) else _wording(claim, memories)
    made = moment.ledger.about([claim.claim_id], AcceptanceDecision)
    decisions = unreplaced(each for each in made if moment.has_passed(each.recorded_at))
    verdicts = {_STATUS_OF[each.decision] for each in decisions} or {"draft"}
    retraction = moment.retraction(moment.ledger.about([claim.claim_id], Correction))
    decided: Status = verdicts.pop() if len(verdicts) == 1 else "conflicted"
    source = words.source if words else Source(speaker="assistant")
    labels = moment.ledger.about([claim.claim_id], Labelling)
    private = labelled(labels, "private")
    restated = memories.get(_restated_by(claim) or "") if words else None
    record = Record(
        id=claim.claim_id,
        kind="claim",
        status="erased" if words is None else "retracted" if retraction else decided,
        statement=words.statement if words else "",
        project=moment.projects.name_of(words.place) if words else None,
        said_at=claim.said_at,
        recorded_at=claim.recorded_at,
        source=source,
        replaced_by=retraction.replacement if retraction else None,
        guard=guard_set_by(moment.ledger.about([claim.claim_id], Guarding)) if words else None,
        pinned=bool(labelled(labels, "pinned")),
        private=_rests_on_private_words(claim, memories, moment) if private is None else private,
        reviewed_at=max((each.recorded_at for each in decisions), default=None),
        retracted_at=retraction.recorded_at if retraction else None,
        valid_from=claim.valid_from,
        valid_until=restated.record.valid_until if restated else claim.valid_until,
        applies_to=restated.record.applies_to if restated else None,
        worktree=words.place.worktree if words else None,
        branch=words.place.branch if words else None,
    )
    cited = (source.evidence_id, *(each.ref_id for each in claim.support))
    return ViewRow(
        record=record,
        ids=(claim.claim_id,),
        evidence_ids=tuple(dict.fromkeys(an_id for an_id in cited if an_id and an_id.startswith("evd_"))),
        place=words.place if words else None,
        project=moment.projects.key_of(words.place) if words else None,
    )


def _rests_on_private_words(claim: Claim, memories: dict[str, ViewRow], moment: Moment) -> bool:
    cited = [each.ref_id for each in claim.support]
    if restated := [memories[an_id].record for an_id in cited if an_id in memories]:
        return any(each.private for each in restated)
    return any(each.private for an_id in cited for each in moment.ledger.attributions_of(an_id))


def _restated_by(claim: Claim) -> str | None:
    """The memory that the claim was drafted from, whose wording, reach and end it follows."""
    return next((each.ref_id for each in claim.support if claim.claim_id == claim_id_for(each.ref_id)), None)


def _wording(claim: Claim, memories: dict[str, ViewRow]) -> ClaimWording | None:
    """A claim that restates a memory follows the person's rewording of it. Any other is in an agent's words."""
    if claim.words is None:
        return None
    restated = _restated_by(claim)
    if restated is None:
        return attrs.evolve(claim.words, source=attrs.evolve(claim.words.source, speaker="assistant"))
    for each in memories[restated].judgements if restated in memories else ():
        if restated in each.ids and each.wording_id != each.winner.id:
            return attrs.evolve(claim.words, statement=each.statement)
    return claim.words


def _rivals(claim: Claim, known: dict[str, ViewRow]) -> Iterator[str]:
    """What is in force and at odds with the claim: what it contradicts, or what replaced the memory it restates."""
    for support in claim.support:
        if support.ref_id not in known:
            continue
        other = known[support.ref_id].record
        if support.relationship in ("contradicts", "supersedes") and other.status in IN_FORCE:
            yield other.id
        elif support.relationship == "derived_from" and other.status == "outdated" and other.replaced_by:
            yield other.replaced_by


def _in_conflict(row: ViewRow, rivals: set[str]) -> ViewRow:
    record = attrs.evolve(row.record, status="conflicted", conflicts_with=tuple(sorted(rivals)))
    return attrs.evolve(row, record=record)
