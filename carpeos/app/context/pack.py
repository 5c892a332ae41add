"""The context pack: what an agent should load for a task, within a budget."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs

from carpeos.app.context.handoff import HandOff
from carpeos.app.context.selector import as_seen
from carpeos.domain.claim import claim_id_for
from carpeos.domain.policies.subjects import subjects_of
from carpeos.domain.record import Record
from carpeos.errors import InvalidInput

# What changes least comes first, which suits a prompt cache. Erased and redacted things leave nothing to show, so
# those two sections are always empty.
SECTIONS = (
    "accepted_facts",
    "conflicts",
    "supersessions",
    "observations",
    "evidence_summaries",
    "draft_claims",
    "rejected_claims",
    "erasures",
    "verification_gaps",
    "redactions",
    "lessons",
)
_SLOTS = {
    "accepted_facts": 6,
    "conflicts": 2,
    "supersessions": 1,
    "observations": 4,
    "procedures": 2,
    "evidence": 1,
    "lessons": 2,
}
_SPARE_ORDER = (tuple(_SLOTS), ("verification_gaps", "draft_claims", "rejected_claims"))
_PER_SUBJECT = 8
_BRIEF_FIELDS = ("id", "kind", "status", "statement", "said_at", "unverified", "private")


@attrs.frozen
class ContextPack:
    sections: Mapping[str, tuple[Record, ...]]
    omitted: int
    omitted_characters: int
    brief: bool = False
    """The budget had no room for sources, so the JSON leaves them out."""
    last_session: str = ""
    """The hand-off, which is the assistant's and unverified."""

    @property
    def records(self) -> list[Record]:
        return [record for section in self.sections.values() for record in section]

    def to_json(self, *, lean: bool = False) -> dict[str, Any]:
        sections = {name: [self._shown(record, lean) for record in self.sections[name]] for name in SECTIONS}
        items = [item for section in sections.values() for item in section]
        handoff = {"last_session": self.last_session} if self.last_session else {}
        return {**sections, **handoff, "budget": budget_json(items, self.omitted, self.omitted_characters)}

    def _shown(self, record: Record, lean: bool) -> dict[str, Any]:
        fields = record.to_lean_json() if lean else record.to_json()
        if len({each.project for each in self.records if each.scope != "personal"}) > 1:
            fields["project"] = record.project
        # Without its source, a rule file's line would pass for the person's.
        is_cut = self.brief and not record.source.path
        return {name: fields[name] for name in _BRIEF_FIELDS if name in fields} if is_cut else fields


Measure = Callable[[ContextPack], int]


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def budget_json(items: Sequence[object], omitted: int, omitted_characters: int) -> dict[str, Any]:
    return {
        "used": {"items": len(items), "characters": sum(len(compact_json(item)) for item in items)},
        "truncated": omitted > 0,
        "omitted": {"items": omitted, "characters": omitted_characters},
    }


def json_length(pack: ContextPack) -> int:
    return len(compact_json(pack.to_json()))


def pack(
    ranked: Sequence[Record], standing: Iterable[Record], max_items: int, max_characters: int, measure: Measure
) -> ContextPack:
    """`ranked` bears on the task, best first. `standing` rules hold for any task, and get the room that is left."""
    if max_items < 1 or max_characters < 1:
        raise InvalidInput("A budget must be at least 1.")
    # A memory that the person has accepted is told once, as the accepted fact.
    accepted = {record.id for record in ranked if record.status == "accepted"}
    ranked = [record for record in ranked if claim_id_for(record.id) not in accepted]
    standing = [record for record in standing if claim_id_for(record.id) not in accepted]
    # Scores shift as an index fills, and the same state has to give the same bytes.
    relevant = [attrs.evolve(as_seen(record), score=None) for record in ranked if _slot(record)]
    known = {record.id for record in relevant}
    background = [as_seen(record) for record in standing if record.id not in known]
    wanted = [*_allot(relevant, max_items), *background][:max_items]
    everything = [*relevant, *background]
    for brief in (False, True):
        chosen: list[Record] = []
        for record in wanted:
            if measure(_arrange([*chosen, record], everything, brief)) <= max_characters:
                chosen.append(record)
            elif not chosen and not brief:
                break
        if chosen:
            return _arrange(chosen, everything, brief)
    return _arrange([], everything, brief=False)


def with_last_session(
    packed: ContextPack, handoff: HandOff | None, max_characters: int, measure: Measure
) -> ContextPack:
    """In the room that the memories have left: in full if it is unfinished and fits, else in a line."""
    if handoff is None or handoff.state == "trivial":
        return packed
    texts = [*([handoff.in_full()] if handoff.state == "unfinished" else []), handoff.in_one_line()]
    longer = (attrs.evolve(packed, last_session=text) for text in texts)
    return next((each for each in longer if measure(each) <= max_characters), packed)


def _slot(record: Record) -> str | None:
    if record.status == "conflicted" or (record.status == "active" and record.conflicts_with):
        return "conflicts"
    if record.status == "active":
        return "procedures" if record.kind == "procedure" else "observations"
    if record.status == "rejected":
        return "rejected_claims" if record.kind == "claim" else None
    return {
        "accepted": "accepted_facts",
        "outdated": "supersessions",
        "evidence": "evidence",
        "draft": "draft_claims",
        "held": "verification_gaps",
        "unverified": "lessons",
    }.get(record.status)


def _allot(ranked: Sequence[Record], max_items: int) -> list[Record]:
    """Each kind gets its own slots first; spare ones are handed on. What is in force leads the result."""
    taken: Counter[object] = Counter()
    chosen: dict[str, Record] = {}
    rounds = [(tuple(_SLOTS), True), *((slots, False) for slots in _SPARE_ORDER)]
    for slots, capped in rounds:
        for record in sorted(ranked, key=lambda each: each.status == "outdated"):
            slot = _slot(record) or ""
            subject = (slot, *(name.casefold() for name in subjects_of(record.statement)[:1] or [record.id]))
            full = (
                len(chosen) >= max_items
                or taken[subject] >= _PER_SUBJECT
                or (capped and taken[slot] >= _SLOTS.get(slot, 0))
            )
            if slot in slots and record.id not in chosen and not full:
                chosen[record.id] = record
                taken.update([slot, subject])
    return sorted(
        (record for record in ranked if record.id in chosen), key=lambda each: each.status not in ("active", "accepted")
    )


def _arrange(chosen: Sequence[Record], everything: Sequence[Record], brief: bool) -> ContextPack:
    def section(record: Record) -> str | None:
        return "evidence_summaries" if _slot(record) in ("procedures", "evidence") else _slot(record)

    sections = {name: tuple(record for record in chosen if section(record) == name) for name in SECTIONS}
    left_out = sum(len(record.statement) for record in everything) - sum(len(record.statement) for record in chosen)
    return ContextPack(sections, len(everything) - len(chosen), left_out, brief)
