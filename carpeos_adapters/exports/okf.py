"""An Open Knowledge Format bundle: a concept for each memory, a folder for each project, indexes and a log."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version

from carpeos.domain.record import IN_FORCE, Record, Source, iso, local_day
from carpeos_adapters.exports.contents import PAST, Contents, by_heading, home_of
from carpeos_adapters.exports.markdown import Keyword, blockquote, document, inline, section
from carpeos_adapters.exports.names import Namer, slug
from carpeos_adapters.exports.phrases import (
    attribution,
    caveats,
    citations,
    guarded,
    kind_of,
    standing,
    statement_of,
    subjects,
    title,
)
from carpeos_adapters.exports.speakers import is_agents_claim

OKF_VERSION = "0.2"
_PERSON = "human:local"


def bundle(contents: Contents) -> dict[str, str]:
    return dict(_Bundle(contents).files())


class _Bundle:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._producer = f"carpeos/{version('carpeos')}"
        namer = Namer("-")
        self._folders = {name: namer.unique(slug(name)) for name in contents.projects}
        self._paths = {
            record.id: f"{namer.unique(slug(title(record)), self._folders[home_of(record)])}.md"
            for record in contents.records
        }

    def files(self) -> Iterator[tuple[str, str]]:
        yield "index.md", self._root_index()
        yield "log.md", self._log()
        for name, records in self._contents.projects.items():
            yield f"{self._folders[name]}/index.md", self._project_index(name, records)
        for record in self._contents.records:
            yield self._paths[record.id], self._concept(record)

    def _root_index(self) -> str:
        projects = (
            f"* [{inline(name)}]({self._folders[name]}/index.md) - "
            f"{sum(record.status in IN_FORCE for record in records):,} in force, {len(records):,} in all"
            for name, records in sorted(self._contents.projects.items())
        )
        return document({"okf_version": OKF_VERSION}, "# Projects", "\n".join(projects))

    def _project_index(self, name: str, records: list[Record]) -> str:
        def entry(record: Record) -> str:
            said = local_day(record.said_at)
            return f"{self._link(record)} - {record.status.capitalize()} {kind_of(record)}, said {said}"

        sections = (section(heading, list(map(entry, each)), "*") for heading, each in by_heading(records).items())
        return document({}, f"# {inline(name)}", *sections)

    def _log(self) -> str:
        days: dict[str, list[str]] = defaultdict(list)
        changes = (change for record in self._contents.records for change in self._changes(record))
        for moment, entry in sorted(changes, reverse=True):
            days[local_day(moment)].append(entry)
        return document({}, "# Log", *(section(date, entries, "*") for date, entries in days.items()))

    def _changes(self, record: Record) -> Iterator[tuple[datetime, str]]:
        yield record.said_at, f"**Creation**: {self._link(record)}"
        if ended_at := self._contents.ended_at(record):
            successor = self._contents.by_id.get(record.replaced_by or "")
            fate = f"replaced by {self._link(successor)}" if successor else "retracted"
            yield ended_at, f"**Deprecation**: {self._link(record)} was {fate}."

    def _concept(self, record: Record) -> str:
        cited = {f"turn-{number}": source for number, source in enumerate(citations(record), 1)}
        relations = (
            section(label, list(map(self._link, others)), "*")
            for label, others in self._contents.relations(record).items()
        )
        return document(
            self._properties(record, cited),
            standing(record) and f"**{standing(record)}**",
            statement_of(record) + "".join(f" [^{name}]" for name in cited),
            caveats(record),
            *(f"{blockquote(source.quote)} [^{name}]" for name, source in cited.items()),
            *relations,
            section("Guard", guarded(record), "*"),
            "\n".join(f"[^{name}]: {attribution(source, record)}." for name, source in cited.items()),
        )

    def _properties(self, record: Record, cited: dict[str, Source]) -> dict[str, object]:
        changes = (record.recorded_at, record.reviewed_at, self._contents.ended_at(record))
        status = "stable" if record.status in IN_FORCE else "deprecated" if record.status in PAST else "draft"
        return {
            "type": Keyword(kind_of(record).capitalize()),
            "title": title(record),
            "description": " ".join(record.statement.split()),
            "tags": list(subjects(record)),
            "status": Keyword(status),
            "generated": {"by": self._producer, "at": iso(max(filter(None, changes)))},
            "verified": _verifiers(record),
            "stale_after": record.valid_until and iso(record.valid_until),
            "sources": [_source(name, source, record) for name, source in cited.items()],
            "carpeos_id": record.id,
            "carpeos_status": Keyword(record.status),
            "carpeos_project": home_of(record),
            "carpeos_replaced_by": record.replaced_by if record.replaced_by in self._paths else None,
            "carpeos_worded_by": record.worded_by and Keyword(record.worded_by),
            "carpeos_applies_to": record.applies_to and record.applies_to.to_json(),
            "carpeos_pinned": record.pinned,
            "carpeos_valid_from": record.valid_from and iso(record.valid_from),
        }

    def _link(self, record: Record) -> str:
        return f"[{inline(title(record))}](/{self._paths[record.id]})"


def _verifiers(record: Record) -> list[dict[str, str]]:
    """Nobody vouches for what is not in force, and a policy is never passed off as a person."""
    if record.status not in IN_FORCE:
        return []
    if record.reviewed_at:
        return [{"by": _PERSON, "at": iso(record.reviewed_at)}]
    return [{"by": _process(f"carpeos-{record.policy}"), "at": iso(record.recorded_at)}]


def _source(name: str, source: Source, record: Record) -> dict[str, str | None]:
    is_quoted = is_agents_claim(record)
    return {
        "id": name,
        "resource": f"carpeos:evidence:{source.evidence_id}",
        "author": _PERSON
        if source.speaker == "human" or is_quoted
        else _process(f"{source.provider}-{source.speaker}"),
        "last_modified": iso(record.said_at) if source is record.source and not is_quoted else None,
    }


def _process(name: str) -> str:
    return f"process:{re.sub(r'[^A-Za-z0-9_.-]+', '-', name)}"
