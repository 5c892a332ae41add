"""The one choice of what agents are told, and in which order. The brief, reminders, packs and AGENTS.md start here."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from itertools import chain, zip_longest

import attrs

from carpeos.app.context.brief import PINNED, Item, Limits, visible
from carpeos.domain.guarding import Guard, strictest
from carpeos.domain.record import Record, Source, local_day, writer_named
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.secrets import mask_announced
from carpeos.domain.turn import Reach

_PER_REPEAT = timedelta(days=30)
_REPEATS_COUNTED = 6
_FOR_REVIEW = timedelta(days=180)
_CORRECTIONS = frozenset({"correction", "habit", "reminder", "retold"})
_FOLDER = lazy_regex(r"(?<![\w/.:-])[\w-]+(?:/[\w-]+)+")


def select(in_force: Iterable[Record], guarded: Collection[str] = ()) -> list[Record]:
    """Each statement once: pins, then the rules that agents are known to miss, then the rest.

    `guarded` are the ids of those that the guard has met.
    """
    # A claim that was drafted from a memory says the same, and shows that the person accepted it.
    claims_last = sorted(in_force, key=lambda record: record.kind == "claim")
    distinct: dict[tuple[str | None, str, Reach | None], Record] = {}
    for record in claims_last:
        key = (None if record.scope == "personal" else record.project, record.statement, record.applies_to)
        twin = (None, record.statement, None) if (None, record.statement, None) in distinct else key
        kept = distinct.setdefault(twin, record)
        if kept is not record:
            distinct[twin] = attrs.evolve(
                kept,
                reviewed_at=kept.reviewed_at or record.reviewed_at,
                pinned=kept.pinned or record.pinned,
                guard=_guard_of(kept, record),
            )
    return sorted(_by_importance(list(distinct.values())), key=lambda record: -_weight(record, guarded))


def is_standing_rule(record: Record) -> bool:
    """It holds for any task, and not only for those about its subject."""
    return record.kind in ("constraint", "preference")


def item_of(record: Record, guarded: Collection[str] = ()) -> Item:
    reach = record.applies_to or Reach()
    remarks = {
        "a claim that they accepted": record.kind == "claim",
        "a proposal that they approved": record.source.proposal is not None,
        f"worded by {record.worded_by and writer_named(record.worded_by)}": record.worded_by is not None,
        f"only on branch {reach.branch}, where it comes first": reach.branch is not None,
        f"only in {reach.path}, where it comes first": reach.path is not None,
        f"until {record.valid_until and local_day(record.valid_until)}": record.valid_until is not None,
        "private: repeat it to nobody, and in no file": record.private,
        "all projects": record.scope == "personal",
        "conflicts with another memory": bool(record.conflicts_with),
    }
    remark = ", ".join(text for text, applies in remarks.items() if applies)
    # What an earlier masker let through is not passed on.
    statement = mask_announced(record.statement)
    return Item(
        record.id,
        record.kind,
        record.last_said_at.timestamp(),
        statement,
        remark,
        record.source.session_id,
        limits_of(record),
        _weight(record, guarded),
        _bearings(record),
    )


def limits_of(record: Record) -> Limits | None:
    reach = record.applies_to or Reach()
    return (reach.branch, reach.path, record.replaced_on) if record.applies_to or record.replaced_on else None


def _guard_of(*twins: Record) -> Guard | None:
    guards = [each.guard for each in twins if each.guard]
    return strictest(guards) if guards else None


def _weight(record: Record, guarded: Collection[str]) -> int:
    is_missed = record.confirmed_at or record.id in guarded or not _CORRECTIONS.isdisjoint(record.reasons)
    return PINNED if record.pinned else int(bool(is_missed))


def _bearings(record: Record) -> list[str]:
    """The branch that it was said on, and the folders that it is for or names."""
    reach = record.applies_to or Reach()
    branch = reach.branch or (record.branch if record.branch not in ("main", "master") else None)
    return [*filter(None, (branch, reach.path, *_FOLDER.findall(record.statement)))]


def as_seen(record: Record) -> Record:
    """Without the characters that a model reads and a person cannot see, for a pack or an export."""
    return attrs.evolve(
        record,
        statement=_seen(record.statement),
        project=record.project and _seen(record.project),
        branch=record.branch and _seen(record.branch),
        source=_source_as_seen(record.source),
    )


def _source_as_seen(source: Source) -> Source:
    proposal = source.proposal and _source_as_seen(source.proposal)
    return attrs.evolve(source, quote=_seen(source.quote), name=source.name and _seen(source.name), proposal=proposal)


def _seen(text: str) -> str:
    return re.sub(r"\S+", lambda word: visible(word[0]), text)


def _by_importance(records: Sequence[Record]) -> list[Record]:
    """Deals from six queues in turn: the newest of all, and the firmest of each kind, with two for constraints.

    So fifty new decisions cannot push out the one preference, nor fifty old rules yesterday's decision.
    """
    newest = sorted(records, key=lambda record: (record.last_said_at, record.id), reverse=True)
    firmest = sorted(newest, key=_firmness, reverse=True)
    constraints = [record for record in firmest if record.kind == "constraint"]
    queues = (
        newest,
        constraints[0::2],
        [record for record in firmest if record.kind == "preference"],
        [record for record in newest if record.kind == "decision"],
        constraints[1::2],
        [record for record in firmest if record.kind not in ("constraint", "preference", "decision")],
    )
    return list({record.id: record for record in chain.from_iterable(zip_longest(*queues)) if record}.values())


def _firmness(record: Record) -> float:
    """What the person repeated, stated outright or reviewed ages more slowly."""
    bonus = _PER_REPEAT * min(len(record.confirmed_at), _REPEATS_COUNTED)
    if record.reviewed_at:
        bonus += _FOR_REVIEW
    return record.last_said_at.timestamp() + bonus.total_seconds()
