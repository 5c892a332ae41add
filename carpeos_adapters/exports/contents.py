"""What an export holds: which records, under which project, and how they replace each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

import attrs

from carpeos.app.accepted import folded
from carpeos.app.context.selector import as_seen
from carpeos.domain.record import IN_FORCE, Record, Source
from carpeos.domain.secrets import mask_announced
from carpeos.memory import Memory

EVERYWHERE = "All projects"
PAST = frozenset({"outdated", "expired", "retracted"})
UNSETTLED = frozenset({"held", "draft", "conflicted"})
KIND_TITLES = {
    "constraint": "Constraints",
    "decision": "Decisions",
    "preference": "Preferences",
    "procedure": "Procedures",
    "fact_candidate": "Facts",
    "claim": "Accepted claims",
}
_LESSONS, _WAITING, _ENDED = "Lessons of the assistant", "Waiting for review", "No longer in force"


class Contents:
    """Records come oldest first, so that a new memory never takes an older one's file name."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = sorted(map(_fit_to_write, records), key=lambda record: (record.said_at, record.id))
        self.by_id = {record.id: record for record in self.records}
        self.projects: dict[str, list[Record]] = defaultdict(list)
        self._replaced: dict[str, list[Record]] = defaultdict(list)
        for record in self.records:
            self.projects[home_of(record)].append(record)
            if record.replaced_by:
                self._replaced[record.replaced_by].append(record)

    def relations(self, record: Record) -> dict[str, list[Record]]:
        """Those that the export holds, by a label for people."""
        return {
            "Replaced by": self._among([record.replaced_by]),
            "Replaces": self._replaced.get(record.id, []),
            "Conflicts with": self._among(record.conflicts_with),
        }

    def ended_at(self, record: Record) -> datetime | None:
        successor = self.by_id.get(record.replaced_by or "")
        return record.retracted_at or (successor.last_said_at if successor else None)

    def _among(self, ids: Iterable[str | None]) -> list[Record]:
        return [self.by_id[an_id] for an_id in ids if an_id in self.by_id]


def home_of(record: Record) -> str:
    return EVERYWHERE if record.scope == "personal" else record.project or ""


def by_heading(records: Sequence[Record]) -> dict[str, list[Record]]:
    """What is in force by its kind, then lessons, what waits, and the past. Newest first under each."""
    groups: dict[str, list[Record]] = {title: [] for title in (*KIND_TITLES.values(), _LESSONS, _WAITING, _ENDED)}
    for record in reversed(records):
        if record.status in IN_FORCE:
            groups[KIND_TITLES[record.kind]].append(record)
        elif record.status in PAST:
            groups[_ENDED].append(record)
        else:
            groups[_LESSONS if record.kind == "lesson" else _WAITING].append(record)
    return groups


def exportable(memory: Memory, *, project: str | None, include_held: bool, for_others: bool) -> list[Record]:
    """The opened zone's own records: of one project, or without it of all.

    Others get nothing private. A lesson quotes commands that nobody has looked over, so they get it only on request.
    """
    statuses = {*IN_FORCE, *PAST, *(UNSETTLED if include_held else ())}
    if include_held or not for_others:
        statuses.add("unverified")
    labels = dict(_namesakes(memory))
    records = [
        attrs.evolve(record, project=labels[record.id]) if record.id in labels else record
        for record in memory.list(status=statuses, project=project, all_projects=project is None)
        if record.zone is None and not (for_others and record.private)
        if include_held or record.status != "retracted" or _was_promoted(memory, record)
    ]
    return folded(records)


def _fit_to_write(record: Record) -> Record:
    """Without invisible characters, and without the secrets that an earlier release's masker let through."""
    seen = as_seen(record)
    return attrs.evolve(seen, statement=mask_announced(seen.statement), source=_masked(seen.source))


def _masked(source: Source) -> Source:
    return attrs.evolve(
        source, quote=mask_announced(source.quote), proposal=source.proposal and _masked(source.proposal)
    )


def _was_promoted(memory: Memory, record: Record) -> bool:
    return any(step.action in ("promote", "accepted") for step in memory.trace(record.id, depth=0).history)


def _namesakes(memory: Memory) -> Iterator[tuple[str, str]]:
    """Record ids with a numbered name, for projects that share theirs with an earlier one."""
    seen: Counter[str] = Counter()
    for key, name in sorted(memory.projects().items()):
        seen[name] += 1
        if seen[name] > 1:
            yield from ((record.id, f"{name} ({seen[name]})") for record in memory.list(status="all", project=key))
