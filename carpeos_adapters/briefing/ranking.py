"""The order in which memories get a place in a brief that cannot hold them all."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import chain, zip_longest

from carpeos.domain.record import Record

_PER_REPEAT = timedelta(days=30)
_REPEATS_COUNTED = 6
_FOR_REVIEW = timedelta(days=180)


def by_importance(records: Sequence[Record]) -> list[Record]:
    """The newest memories and each kind take turns, so that a flood of one kind crowds out no other."""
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
