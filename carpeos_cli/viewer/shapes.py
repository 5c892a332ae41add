"""Records as the page's scripts get them."""

from contextlib import suppress
from typing import Any

from carpeos.app.trace import Step
from carpeos.domain.policies.reasons import explain
from carpeos.domain.record import Record, iso
from carpeos.errors import NotFound
from carpeos.memory import Memory
from carpeos_cli.render import origin_of, qualifiers_of, speaker_of
from carpeos_cli.viewer.reviewing import actions_for, rivals_of

Json = dict[str, Any]


def card(record: Record) -> Json:
    return record.to_json() | {
        "speaker": speaker_of(record.source),
        "origin": origin_of(record),
        "qualifiers": qualifiers_of(record),
        "retracted_at": record.retracted_at and iso(record.retracted_at),
        "why": [explain(code) for code in record.reasons],
    }


def row(memory: Memory, record: Record) -> Json:
    """A card with those of the memories that replace or contradict it."""
    rivals = []
    for an_id in rivals_of(record) or filter(None, [record.replaced_by]):
        with suppress(NotFound):
            rivals.append(memory.get(an_id))
    return card(record) | {"rivals": [card(each) for each in rivals if each.status != "erased"]}


def details(memory: Memory, reference: str) -> Json:
    trace = memory.trace(reference)
    record, lineage = trace.records[0], trace.to_json()
    reversed_by_it = [each for each in trace.records if each.status == "outdated" and each.replaced_by == record.id]
    actions = _actions(record)
    if len(reversed_by_it) == 1 and not rivals_of(record) and not record.zone:
        actions += [each for each in _actions(reversed_by_it[0]) if each["name"] == "keep_both"]
    return row(memory, record) | {
        "actions": actions,
        "replaces": [card(each) for each in reversed_by_it],
        "conversation": [card(turn) for turn in memory.conversation(record.id, around=2) if turn.statement],
        "history": [_step(step) for step in trace.history],
        "nodes": [card(each) for each in trace.records],
        "edges": lineage["edges"],
    }


def _actions(record: Record) -> list[Json]:
    return [
        {"id": record.id, "name": each.name, "key": each.key, "label": each.label, "asks_for": each.asks_for}
        for each in actions_for(record)
    ]


def _step(step: Step) -> Json:
    return step.to_json() | {"why": [explain(code) for code in step.reasons]}
