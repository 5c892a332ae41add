"""A person's corrections. Each validates, appends an event, and returns the id of the record that it was about."""

from collections.abc import Callable, Collection, Iterable
from typing import Literal

from carpeos.app.author import Author
from carpeos.app.lookup import rows_named
from carpeos.app.remember import checked, checked_scope
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.candidate import Scope
from carpeos.domain.claim import Claim, Support, claim_id_for
from carpeos.domain.events import Note, PersonsAct
from carpeos.domain.observation import Observation
from carpeos.domain.record import IN_FORCE
from carpeos.domain.review import Coexistence, Correction, Label, Labelling, Rescoping, Review, Rewording, unreplaced
from carpeos.domain.status.view import ViewRow
from carpeos.domain.supersession import Restoration, Supersession
from carpeos.domain.turn import Reach
from carpeos.errors import InvalidInput

_MEMORY = ("active", "held", "outdated", "expired", "rejected")
_CLAIM = ("draft", "accepted", "conflicted")


def retract(zone: Zone, author: Author, reference: str, reason: str | None, replacement: str | None) -> str:
    note = Note(checked(reason, "reason")) if reason else None
    successor = rows_named(zone, replacement)[0].record.id if replacement else None

    def supersede(each: ViewRow) -> Iterable[Correction]:
        if successor in each.ids:
            raise InvalidInput("A memory cannot replace itself.")
        if each.record.status != "retracted":
            targets = (*each.ids, *_claims_restating(zone, each))
            yield Supersession(**author.as_person(), targets=targets, replacement=successor, words=note)

    return correct(zone, reference, "retracted", (*_MEMORY, *_CLAIM, "unverified", "retracted"), supersede)


def restore(zone: Zone, author: Author, reference: str) -> str:
    def undo(each: ViewRow) -> Iterable[Correction]:
        # It may have fallen with an overlapping clause of its turn, whose Supersession then has to go too.
        ledger = zone.ledger()
        acts = ledger.about(each.ids, Supersession) or ledger.about(_neighbours(zone, each), Supersession)
        targets = tuple(dict.fromkeys(target for act in acts for target in act.targets))
        yield Restoration(**author.as_person(), targets=targets, replaces=tuple(act.id for act in acts))

    return correct(zone, reference, "restored", ("retracted",), undo)


def review(zone: Zone, author: Author, reference: str, verdict: Literal["promote", "reject"]) -> str:
    def judge(each: ViewRow) -> Iterable[PersonsAct]:
        yield Review(**author.as_person(), targets=each.ids, verdict=verdict, replaces=_earlier(zone, each, Review))
        # Or the claim that it was accepted as would keep its words in force.
        for claim_id in filter(zone.row, map(claim_id_for, each.ids)) if verdict == "reject" else ():
            replaces = tuple(act.id for act in zone.ledger().about([claim_id], AcceptanceDecision))
            yield AcceptanceDecision(**author.as_person(), claim_id=claim_id, decision="rejected", replaces=replaces)

    # Of the memories in one turn, the ones that wait are meant.
    waiting = any(each.record.status == "held" for each in rows_named(zone, reference))
    return correct(zone, reference, "reviewed", ("held",) if waiting else _MEMORY, judge, memories_only=True)


def reopen(zone: Zone, author: Author, reference: str) -> str:
    """Reviews that disagree leave a memory held, so the opposite verdict is set beside the person's last one."""

    def disagree(each: ViewRow) -> Iterable[Correction]:
        reviews = unreplaced(zone.ledger().about(each.ids, Review))
        if not reviews:
            raise InvalidInput(f"You have not promoted or rejected {each.record.id}.")
        verdict: Literal["promote", "reject"] = "reject" if reviews[0].verdict == "promote" else "promote"
        yield Review(**author.as_person(), targets=each.ids, verdict=verdict)

    return correct(zone, reference, "reopened", _MEMORY, disagree, memories_only=True)


def reword(zone: Zone, author: Author, reference: str, statement: str) -> str:
    note = Note(checked(statement, "statement"))
    if len(rows_named(zone, reference)) > 1:
        raise InvalidInput("That turn holds several memories. Give the id of one.")

    def rewrite(each: ViewRow) -> Iterable[Correction]:
        yield Rewording(**author.as_person(), targets=each.ids, replaces=_earlier(zone, each, Rewording), words=note)

    return correct(zone, reference, "reworded", _MEMORY, rewrite, memories_only=True)


def rescope(zone: Zone, author: Author, reference: str, scope: Scope, reach: Reach | None) -> str:
    def move(each: ViewRow) -> Iterable[Correction]:
        replaces = _earlier(zone, each, Rescoping)
        yield Rescoping(
            **author.as_person(), targets=each.ids, scope=checked_scope(scope), replaces=replaces, words=reach
        )

    return correct(zone, reference, "rescoped", _MEMORY, move, memories_only=True)


def label(zone: Zone, author: Author, reference: str, name: Label, value: bool) -> str:
    def mark(each: ViewRow) -> Iterable[Correction]:
        replaces = tuple(act.id for act in zone.ledger().about(each.ids, Labelling) if act.label == name)
        yield Labelling(**author.as_person(), targets=each.ids, label=name, value=value, replaces=replaces)

    if name == "pinned" and value:
        return correct(zone, reference, "pinned", IN_FORCE, mark)
    return correct(zone, reference, "labelled", (*_MEMORY, *_CLAIM, "retracted"), mark)


def keep_both(zone: Zone, author: Author, reference: str, other: str) -> str:
    others = [an_id for each in rows_named(zone, other) for an_id in each.ids]

    def separate(each: ViewRow) -> Iterable[Correction]:
        if not set(each.ids).isdisjoint(others):
            raise InvalidInput("Those two ids name the same memory.")
        yield Coexistence(
            **author.as_person(), targets=_with_repeats(zone, each.ids), others=_with_repeats(zone, others)
        )

    return correct(zone, reference, "kept beside another", (*_MEMORY, *_CLAIM), separate)


def correct(
    zone: Zone,
    reference: str,
    done: str,
    statuses: Collection[str],
    acts_for: Callable[[ViewRow], Iterable[PersonsAct]],
    *,
    memories_only: bool = False,
) -> str:
    with zone.store.locked():
        named = rows_named(zone, reference)
        first = named[0].record
        if memories_only and first.kind == "claim":
            raise InvalidInput(f"{first.id} is a claim, and cannot be {done}. Use `carpeos agentic accept-claim`.")
        fit = [each for each in named if each.record.status in statuses]
        if not fit:
            raise InvalidInput(f"{first.id} is {first.status}, so it cannot be {done}.")
        zone.commit([act for each in fit for act in acts_for(each)])
    return fit[0].record.id


def _claims_restating(zone: Zone, row: ViewRow) -> list[str]:
    """A claim that was drafted from a memory would keep its words in force."""
    drafted = {Support(an_id, "derived_from") for an_id in row.ids if row.record.kind not in ("claim", "lesson")}
    return [claim.claim_id for claim in zone.ledger().about(row.ids, Claim) if not drafted.isdisjoint(claim.support)]


def _earlier(zone: Zone, row: ViewRow, kind: type[Correction]) -> tuple[str, ...]:
    return tuple(act.id for act in zone.ledger().about(row.ids, kind))


def _neighbours(zone: Zone, row: ViewRow) -> list[str]:
    ledger = zone.ledger()
    own = ledger.about(row.ids, Observation)
    nearby = ledger.about(row.evidence_ids, Observation)
    return [each.observation_id for each in nearby if any(each.overlaps(mine) for mine in own)]


def _with_repeats(zone: Zone, ids: Collection[str]) -> tuple[str, ...]:
    """A contradiction with any wording of a memory counts for all of them, so all are named."""
    view = zone.views().about(*ids)
    topics = {view.by_id[each].topic for each in ids} - {None}
    return tuple(dict.fromkeys([*ids, *(an_id for each in view.rows if each.topic in topics for an_id in each.ids)]))
