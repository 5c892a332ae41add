"""Keeps a result within what a host will show the model."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import attrs

from carpeos.app.context.pack import budget_json, compact_json
from carpeos_mcp.tools import ContextBudget, Read

Json = dict[str, Any]

# Hosts cut or refuse results much over 10 KB, and they count bytes.
_DEFAULT_BYTES = 9000
_BYTES_PER_ASKED_ITEM = 900
_ENVELOPE = 200
_CLIPS = (200, 120)
# For a tool's turn and for any other, from the mildest.
_TURN_CLIPS = ((600, 6000), (300, 2500), (200, 1200))
_LAPSE_CLIP, _OPENING = 120, 8
_ESSENTIAL = ("id", "kind", "status", "statement", "said_at")


@attrs.frozen
class Budget:
    items: int
    size: int
    in_bytes: bool

    @classmethod
    def of(cls, call: Read, default_items: int) -> "Budget":
        given = call.context_budget or ContextBudget()
        asked = [count for count in (call.limit, given.max_items) if count]
        if given.max_characters:
            return cls(min(asked, default=default_items), given.max_characters, in_bytes=False)
        size = max(_DEFAULT_BYTES, _BYTES_PER_ASKED_ITEM * min(asked, default=0))
        return cls(min(asked, default=default_items), size, in_bytes=True)

    def cost(self, value: object) -> int:
        text = compact_json(value)
        return len(text.encode()) if self.in_bytes else len(text)

    def fit(self, records: Sequence[Json], beside: object = None) -> tuple[list[Json], Json]:
        """The first records that fit, and an account of the rest. Turns and quotes are cut before any is dropped."""
        room, kept = self.size - _ENVELOPE - self.cost(beside), list(records[: self.items])
        for length in _CLIPS:
            if self.cost(kept) > room:
                kept = [_clipped(record, length, record["kind"] == "evidence") for record in kept]
        costs = [self.cost(record) + 1 for record in kept]
        while kept and sum(costs) > room:
            kept.pop()
            costs.pop()
        shortened = self.fit_one(records[0]) if records and not kept else None
        if shortened and shortened["statement"] and self.cost(shortened) <= room:
            kept = [shortened]
        left_out = records[len(kept) :]
        return kept, budget_json(kept, len(left_out), sum(len(record["statement"]) for record in left_out))

    def fit_turns(self, turns: Sequence[Json], focus: int, beside: object) -> tuple[int, list[Json]]:
        """The turns nearest to the focus that fit, and the number of the first. Long ones are cut before any goes."""
        room, shown = self.size - _ENVELOPE - self.cost(beside), list(turns)
        nearest = sorted(range(len(turns)), key=lambda number: (abs(number - focus), -number))[: self.items]
        for tool, spoken in _TURN_CLIPS:
            if self.cost([shown[number] for number in nearest]) > room:
                shown = [
                    _clipped(each, tool if each["source"]["speaker"] == "tool" else spoken, True) for each in turns
                ]
        totals = accumulate(self.cost(shown[number]) + 1 for number in nearest)
        kept = sorted(number for number, total in zip(nearest, totals, strict=True) if total <= room)
        if turns and not kept:
            return focus, [attrs.evolve(self, size=room + _ENVELOPE).fit_one(turns[focus])]
        return min(kept, default=0), [shown[number] for number in kept]

    def fit_one(self, record: Json) -> Json:
        """A memory gives up its source before any of its statement."""
        length = len(record["statement"])
        shown = record if self.cost(record) <= self.size - _ENVELOPE else _clipped(record, _CLIPS[0], statement=False)
        if self.cost(shown) > self.size - _ENVELOPE and record["kind"] != "evidence":
            shown = {name: record[name] for name in _ESSENTIAL} | {"clipped": True}
        while length and self.cost(shown) > self.size - _ENVELOPE:
            length = min(length * 9 // 10, max(self.size, 0))
            shown = shown | {"statement": record["statement"][:length], "clipped": True}
            shown = _clipped(shown, length, statement=True) if "not_in_force" in shown else shown
        return shown


def _clipped(record: Json, length: int, statement: bool) -> Json:
    """A memory's statement is never cut to make room for another: its last words may be the "not"."""
    changed = {**record}
    if quote := record["source"].get("quote"):
        changed["source"] = record["source"] | {"quote": quote[:length]}
    if statement:
        changed["statement"] = record["statement"][:length]
    if lapses := record.get("not_in_force"):
        shown = [each | {"words": each["words"][:_LAPSE_CLIP]} if "words" in each else each for each in lapses]
        changed["not_in_force"] = [each for each in shown if each.get("words", "")[:_OPENING] in changed["statement"]]
    return record if changed == record else changed | {"clipped": True}
