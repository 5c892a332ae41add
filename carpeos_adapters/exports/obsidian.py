"""An Obsidian vault: a note for each memory, lesson, project, session and subject, tied by wiki links."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from carpeos.domain.policies.reasons import explain
from carpeos.domain.record import IN_FORCE, Record, local_day
from carpeos.domain.turn import Reach
from carpeos_adapters.exports.contents import Contents, by_heading, home_of
from carpeos_adapters.exports.markdown import Keyword, blockquote, document, inline, section
from carpeos_adapters.exports.names import Namer, readable_name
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

_INTRODUCTION = (
    "What was settled with coding agents, each with the words that it came from. CarpeOS writes these notes and never "
    "reads them back, so correct a memory with `carpeos ui`. A note that you edit is kept, and is no longer updated."
)


class _Session(NamedTuple):
    provider: str
    session_id: str


def vault(contents: Contents) -> dict[str, str]:
    return {f"{path}.md": text for path, text in _Vault(contents).notes()}


class _Vault:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        namer = Namer(" ")
        self._projects = {name: namer.unique(readable_name(name), "Projects") for name in contents.projects}
        self._memories: dict[str, str] = {}
        self._subjects: dict[str, str] = {}
        self._naming: dict[str, list[Record]] = defaultdict(list)
        self._sessions: dict[_Session, str] = {}
        self._said_in: dict[_Session, list[Record]] = defaultdict(list)
        for record in contents.records:
            folder = f"Memories/{_name(self._projects[home_of(record)])}"
            self._memories[record.id] = namer.unique(readable_name(title(record)), folder)
            for subject in subjects(record):
                if subject.casefold() not in self._subjects:
                    self._subjects[subject.casefold()] = namer.unique(readable_name(subject), "Subjects")
                self._naming[subject.casefold()].append(record)
            if session := _session(record):
                if session not in self._sessions:
                    name = readable_name(f"{local_day(record.said_at)} {session.provider}")
                    self._sessions[session] = namer.unique(name, "Sessions")
                self._said_in[session].append(record)

    def notes(self) -> Iterator[tuple[str, str]]:
        yield "CarpeOS", self._home()
        for name, records in self._contents.projects.items():
            yield self._projects[name], self._index("project", records, project=name)
        for subject, records in self._naming.items():
            yield self._subjects[subject], self._index("subject", records)
        for session, records in self._said_in.items():
            yield self._sessions[session], self._index("session", records, **session._asdict())
        for record in self._contents.records:
            yield self._memories[record.id], self._memory(record)

    def _home(self) -> str:
        projects = [
            f"{_link(self._projects[name])}: {sum(record.status in IN_FORCE for record in records):,} in force"
            for name, records in sorted(self._contents.projects.items())
        ]
        return document({}, _INTRODUCTION, section("Projects", projects) or "Nothing is remembered yet.")

    def _index(self, tag: str, records: list[Record], **properties: str) -> str:
        def line(record: Record) -> str:
            facts = [local_day(record.said_at), "" if tag == "project" else inline(home_of(record))]
            successors = self._links(self._contents.relations(record)["Replaced by"])
            fate = f"replaced by {successors}" if successors else "" if record.status in IN_FORCE else record.status
            return " · ".join(filter(None, [_link(self._memories[record.id]), *facts, fate]))

        sections = (section(heading, list(map(line, each))) for heading, each in by_heading(records).items())
        return document({**properties, "tags": [Keyword(f"carpeos/{tag}")]}, *sections)

    def _memory(self, record: Record) -> str:
        named = dict.fromkeys(self._subjects[subject.casefold()] for subject in subjects(record))
        session = _session(record)
        links = {
            **{label: self._links(others) for label, others in self._contents.relations(record).items()},
            "Project": _link(self._projects[home_of(record)]),
            "Session": session and _link(self._sessions[session]),
            "Subjects": ", ".join(map(_link, named)),
        }
        quotes = (
            f"> [!quote] {attribution(source, record)}\n{blockquote(source.quote)}" for source in citations(record)
        )
        return document(
            _properties(record),
            standing(record) and f"> [!warning] {standing(record)}",
            statement_of(record),
            caveats(record),
            *quotes,
            section("Guard", guarded(record)),
            section("Links", [f"{label}: {targets}" for label, targets in links.items() if targets]),
            section("Why it was kept", [inline(explain(reason)) for reason in record.reasons]),
        )

    def _links(self, records: list[Record]) -> str:
        return ", ".join(_link(self._memories[record.id]) for record in records)


def _session(record: Record) -> _Session | None:
    """What was stated with `remember` was said in none."""
    provider, session_id = record.source.provider, record.source.session_id
    return _Session(provider, session_id) if provider and session_id and provider != "carpeos" else None


def _properties(record: Record) -> dict[str, object]:
    reach = record.applies_to or Reach()
    return {
        "kind": Keyword(kind_of(record)),
        "status": Keyword(record.status),
        "project": home_of(record),
        "said": Keyword(local_day(record.said_at)),
        "times_said": record.confirmed_at and len(record.confirmed_at) + 1,
        "reviewed": record.reviewed_at and Keyword(local_day(record.reviewed_at)),
        "policy": record.policy,
        "branch": record.branch,
        "worded_by": record.worded_by and Keyword(record.worded_by),
        "only_on_branch": reach.branch,
        "only_in_path": reach.path,
        "until": record.valid_until and Keyword(local_day(record.valid_until)),
        "pinned": record.pinned,
        "private": record.private,
        "carpeos_id": record.id,
        "tags": [Keyword(f"carpeos/{kind_of(record)}"), Keyword(f"carpeos/{record.status}")],
    }


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _link(path: str) -> str:
    return f"[[{path}|{_name(path)}]]"
