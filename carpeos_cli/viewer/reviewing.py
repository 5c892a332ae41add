"""What waits for a person, and what they can do with a record. The page and the terminal offer the same keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Unpack

import attrs

from carpeos.app.filters import Filters, read_time
from carpeos.domain.record import Record
from carpeos.domain.turn import Reach
from carpeos.errors import InvalidInput
from carpeos_cli.consequences import consequences_of

if TYPE_CHECKING:
    from carpeos.memory import Memory

Answers = Mapping[str, str]


@attrs.frozen
class Action:
    name: str
    key: str
    label: str
    done: str
    """What to tell the person afterwards."""
    perform: Callable[[Memory, Record, Answers], Record]
    undo: Callable[[Memory, Record], Record] | None = None
    """It is given the record as it was before."""
    asks_for: Mapping[str, str] = attrs.Factory(dict)
    """The label of each answer that it needs, by name."""


class Done(NamedTuple):
    action: Action
    before: Record
    after: Record
    remarks: list[str]
    """What became of other memories."""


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
    scopes = [_NARROW if record.scope == "personal" else _WIDEN, _LIMIT]
    labels = [_UNPIN if record.pinned else _PIN, _NOT_PRIVATE if record.private else _PRIVATE]
    # To put a model's wording back by rewording would make it the person's.
    reword = attrs.evolve(_REWORD, undo=None) if record.worded_by else _REWORD
    of_claims = {
        "draft": [_ACCEPT, _REJECT],
        "conflicted": [_ACCEPT, _REJECT, _RETRACT],
        "accepted": [_RETRACT, *labels],
        "rejected": [_ACCEPT],
        "retracted": [_RESTORE],
    }
    of_the_rest = {
        "held": [_PROMOTE, _REJECT, reword, *scopes],
        "active": [reword, _RETRACT, *scopes, *labels, attrs.evolve(_ACCEPT, undo=None)],
        "outdated": [_RETRACT, reword],
        "rejected": [_PROMOTE],
        "retracted": [_RESTORE],
        "unverified": [_RETRACT],
        "evidence": [] if record.is_unverified else [_KEEP],
    }
    own = (of_claims if record.kind == "claim" else of_the_rest).get(record.status, [])
    return [_KEEP_BOTH, *own] if rivals_of(record) else own


def perform(memory: Memory, reference: str, name: str, answers: Answers) -> Done:
    """Goes by the record as it stands now, which may not be as it was shown."""
    record = memory.get(reference)
    for action in actions_for(record):
        if action.name == name:
            done = consequences_of(partial(action.perform, memory, record, defaultdict(str, answers)), memory)
            return Done(action, record, done.record, [*done.lines()])
    if record.zone:
        raise InvalidInput(
            f"Zone {record.zone} is only read here. `carpeos ui --trust-zone {record.zone}` corrects it."
        )
    raise InvalidInput(f"That cannot be done to something that is {record.status}.")


def undo(memory: Memory, done: Done | None) -> Record:
    if done is None or done.action.undo is None:
        raise InvalidInput("There is nothing to undo.")
    now = memory.get(done.before.id)
    if (now.status, now.statement) != (done.after.status, done.after.statement):
        raise InvalidInput("It has changed again since, so nothing was undone.")
    return done.action.undo(memory, done.before)


def _reject(memory: Memory, record: Record, _: Answers) -> Record:
    return memory.decide_claim(record.id, "rejected") if record.kind == "claim" else memory.reject(record.id)


def _retract(memory: Memory, record: Record, answers: Answers) -> Record:
    reason = answers["text"].strip() or "No longer holds."
    return memory.retract(record.id, reason=reason, replacement=record.replaced_by)


def _keep_both(memory: Memory, record: Record, _: Answers) -> Record:
    for rival in rivals_of(record):
        record = memory.keep_both(record.id, rival)
    return record


def _keep(memory: Memory, turn: Record, answers: Answers) -> Record:
    is_as_said = answers["text"].split() == turn.statement.split()
    until = read_time(answers["until"], end_of_day=True) if answers["until"] else None
    return memory.remember(None if is_as_said else answers["text"], from_turn=turn.id, until=until)


def _limit(memory: Memory, record: Record, answers: Answers) -> Record:
    return memory.rescope(record.id, branch=answers["branch"].strip() or None, path=answers["path"].strip() or None)


def _as_judged(memory: Memory, before: Record) -> Record:
    if before.kind != "claim":
        return memory.reject(before.id) if before.status == "rejected" else memory.reopen(before.id)
    if before.status == "draft":
        return memory.decide_claim(before.id, "needs_review")
    return memory.decide_claim(before.id, "rejected" if before.status == "rejected" else "accepted")


def _as_scoped(memory: Memory, before: Record) -> Record:
    reach = before.applies_to or Reach()
    return memory.rescope(before.id, before.scope, branch=reach.branch, path=reach.path)


def _pinning(name: str, label: str, done: str, *, to: bool) -> Action:
    return Action(name, "i", label, done, lambda m, r, _: m.pin(r.id, to), lambda m, r: m.pin(r.id, not to))


def _privacy(name: str, label: str, done: str, *, to: bool) -> Action:
    return Action(
        name, "v", label, done, lambda m, r, _: m.set_private(r.id, to), lambda m, r: m.set_private(r.id, not to)
    )


_PROMOTE = Action("promote", "p", "Promote", "Promoted.", lambda m, r, _: m.promote(r.id), _as_judged)
_ACCEPT = Action("accept", "a", "Accept", "Accepted.", lambda m, r, _: m.decide_claim(r.id), _as_judged)
_REJECT = Action("reject", "x", "Reject", "Rejected.", _reject, _as_judged)
_RETRACT = Action("retract", "r", "Retract", "Retracted.", _retract, lambda m, r: m.restore(r.id), {"text": "Reason"})
_RESTORE = Action("restore", "u", "Restore", "Restored.", lambda m, r, _: m.restore(r.id), lambda m, r: m.retract(r.id))
_KEEP_BOTH = Action("keep_both", "b", "These do not conflict", "Both are kept.", _keep_both)
_KEEP = Action("keep", "m", "Keep as a memory", "Kept.", _keep, asks_for={"text": "Statement", "until": "Last day"})
_REWORD = Action(
    "reword",
    "e",
    "Reword",
    "Reworded.",
    lambda m, r, answers: m.reword(r.id, answers["text"]),
    lambda m, r: m.reword(r.id, r.statement),
    {"text": "Statement"},
)
_WIDEN = Action(
    "widen",
    "s",
    "Apply everywhere",
    "It applies in all your projects.",
    lambda m, r, _: m.rescope(r.id, "personal"),
    _as_scoped,
)
_NARROW = Action(
    "narrow",
    "s",
    "Only in its project",
    "It applies in its own project only.",
    lambda m, r, _: m.rescope(r.id, "project"),
    _as_scoped,
)
_LIMIT = Action(
    "limit", "l", "Limit", "Its limits are set.", _limit, _as_scoped, {"path": "Folder", "branch": "Branch"}
)
_PIN = _pinning("pin", "Pin", "It stays in the brief.", to=True)
_UNPIN = _pinning("unpin", "Unpin", "Unpinned.", to=False)
_PRIVATE = _privacy("private", "Make private", "It stays out of what is meant for others.", to=True)
_NOT_PRIVATE = _privacy("not_private", "Allow sharing", "It can be shared.", to=False)
