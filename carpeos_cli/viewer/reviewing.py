"""What waits for a person, and what they can do with a record. The page and the terminal offer the same keys."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack

import attrs

from carpeos.app.filters import Filters
from carpeos.domain.record import Record
from carpeos.errors import InvalidInput

if TYPE_CHECKING:
    from carpeos.memory import Memory


@attrs.frozen
class Action:
    name: str
    key: str
    label: str
    done: str
    """What to tell the person afterwards."""
    perform: Callable[[Memory, Record, str], Record]
    asks_for: str | None = None
    """What the text that it needs is called."""


def waiting(memory: Memory, **filters: Unpack[Filters]) -> list[Record]:
    """Conflicts, then agents' drafts, then what is held; the newest first in each."""
    records = memory.list(status=("active", "conflicted", "draft", "held"), **filters)
    queue = [each for each in records if each.zone is None and (each.status != "active" or each.conflicts_with)]
    return sorted(queue, key=lambda each: {"draft": 1, "held": 2}.get(each.status, 0))


def rivals_of(record: Record) -> list[str]:
    return [record.replaced_by] if record.status == "outdated" and record.replaced_by else list(record.conflicts_with)


def actions_for(record: Record) -> list[Action]:
    """The likeliest first. Forgetting is apart from these, since the person is first shown what would go."""
    if record.zone or record.source.path:
        return []
    rescope = _NARROW if record.scope == "personal" else _WIDEN
    of_claims = {
        "draft": [_ACCEPT, _REJECT],
        "conflicted": [_ACCEPT, _REJECT, _RETRACT],
        "accepted": [_RETRACT],
        "rejected": [_ACCEPT],
        "retracted": [_RESTORE],
    }
    of_memories = {
        "held": [_PROMOTE, _REJECT, _REWORD, rescope],
        "active": [_REWORD, _RETRACT, rescope, _UNPIN if record.pinned else _PIN, _ACCEPT],
        "expired": [],
        "outdated": [_RETRACT, _REWORD],
        "rejected": [_PROMOTE],
        "retracted": [_RESTORE],
    }
    own = (of_claims if record.kind == "claim" else of_memories).get(record.status, [])
    return [_KEEP_BOTH, *own] if rivals_of(record) else own


def perform(memory: Memory, reference: str, name: str, text: str = "") -> tuple[Action, Record]:
    """Goes by the record as it stands now, which may not be as it was shown."""
    record = memory.get(reference)
    for action in actions_for(record):
        if action.name == name:
            return action, action.perform(memory, record, text)
    raise InvalidInput(f"That cannot be done to something that is {record.status}.")


def _reject(memory: Memory, record: Record, _: str) -> Record:
    return memory.decide_claim(record.id, "rejected") if record.kind == "claim" else memory.reject(record.id)


def _retract(memory: Memory, record: Record, reason: str) -> Record:
    return memory.retract(record.id, reason=reason.strip() or "No longer holds.", replacement=record.replaced_by)


def _keep_both(memory: Memory, record: Record, _: str) -> Record:
    for rival in rivals_of(record):
        record = memory.keep_both(record.id, rival)
    return record


_PROMOTE = Action("promote", "p", "Promote", "Promoted.", lambda memory, record, _: memory.promote(record.id))
_ACCEPT = Action("accept", "a", "Accept", "Accepted.", lambda memory, record, _: memory.decide_claim(record.id))
_REJECT = Action("reject", "x", "Reject", "Rejected.", _reject)
_RETRACT = Action("retract", "r", "Retract", "Retracted.", _retract, "Reason")
_RESTORE = Action("restore", "u", "Restore", "Restored.", lambda memory, record, _: memory.restore(record.id))
_PIN = Action("pin", "i", "Pin", "It stays in the brief.", lambda memory, record, _: memory.pin(record.id))
_UNPIN = Action("unpin", "i", "Unpin", "Unpinned.", lambda memory, record, _: memory.pin(record.id, pinned=False))
_KEEP_BOTH = Action("keep_both", "b", "These do not conflict", "Both are kept.", _keep_both)
_REWORD = Action(
    "reword", "e", "Reword", "Reworded.", lambda memory, record, text: memory.reword(record.id, text), "Statement"
)
_WIDEN = Action(
    "widen",
    "s",
    "Apply everywhere",
    "It applies in all your projects.",
    lambda memory, record, _: memory.rescope(record.id, "personal"),
)
_NARROW = Action(
    "narrow",
    "s",
    "Limit to its project",
    "It applies in its own project only.",
    lambda memory, record, _: memory.rescope(record.id, "project"),
)
