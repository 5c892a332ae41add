"""An Obsidian vault: a note for each memory, project and subject, tied by wiki links."""

from collections import defaultdict
from collections.abc import Iterator

from carpeos.domain.policies.reasons import explain
from carpeos.domain.policies.subjects import subjects_of
from carpeos.domain.record import IN_FORCE, Record
from carpeos_adapters.exports.contents import Contents, by_heading, home_of
from carpeos_adapters.exports.markdown import Keyword, blockquote, document, inline, section
from carpeos_adapters.exports.names import Namer, readable_name, title_of
from carpeos_adapters.exports.phrases import attribution, citations, day, kind_of, proposer, standing

_INTRODUCTION = (
    "What was settled with coding agents, each with the words that it came from. CarpeOS writes these notes and never "
    "reads them back, so correct a memory with `carpeos ui`. A note that you edit is kept, and is no longer updated."
)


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
        for record in contents.records:
            folder = f"Memories/{_name(self._projects[home_of(record)])}"
            title = "Private note" if record.private else title_of(record.statement)
            self._memories[record.id] = namer.unique(readable_name(title), folder)
            for subject in _subjects(record):
                if subject.casefold() not in self._subjects:
                    self._subjects[subject.casefold()] = namer.unique(readable_name(subject), "Subjects")
                self._naming[subject.casefold()].append(record)

    def notes(self) -> Iterator[tuple[str, str]]:
        yield "CarpeOS", self._home()
        for name, records in self._contents.projects.items():
            yield self._projects[name], self._index("project", name, records)
        for subject, records in self._naming.items():
            yield self._subjects[subject], self._index("subject", None, records)
        for record in self._contents.records:
            yield self._memories[record.id], self._memory(record)

    def _home(self) -> str:
        projects = [
            f"{_link(self._projects[name])}: {sum(record.status in IN_FORCE for record in records):,} in force"
            for name, records in sorted(self._contents.projects.items())
        ]
        return document({}, _INTRODUCTION, section("Projects", projects) or "Nothing is remembered yet.")

    def _index(self, tag: str, project: str | None, records: list[Record]) -> str:
        def line(record: Record) -> str:
            facts = [day(record.said_at), "" if project else inline(home_of(record))]
            successors = self._links(self._contents.relations(record)["Replaced by"])
            fate = f"replaced by {successors}" if successors else "" if record.status in IN_FORCE else record.status
            return " · ".join(filter(None, [_link(self._memories[record.id]), *facts, fate]))

        sections = (section(title, list(map(line, each))) for title, each in by_heading(records).items())
        return document({"project": project, "tags": [Keyword(f"carpeos/{tag}")]}, *sections)

    def _memory(self, record: Record) -> str:
        subjects = dict.fromkeys(self._subjects[subject.casefold()] for subject in _subjects(record))
        links = {
            **{label: self._links(others) for label, others in self._contents.relations(record).items()},
            "Project": _link(self._projects[home_of(record)]),
            "Subjects": ", ".join(map(_link, subjects)),
        }
        quotes = (
            f"> [!quote] {attribution(source, record)}\n{blockquote(source.quote)}" for source in citations(record)
        )
        return document(
            _properties(record),
            standing(record) and f"> [!warning] {standing(record)}",
            inline(record.statement),
            proposer(record),
            *quotes,
            section("Links", [f"{label}: {targets}" for label, targets in links.items() if targets]),
            section("Why it was kept", [inline(explain(reason)) for reason in record.reasons]),
        )

    def _links(self, records: list[Record]) -> str:
        return ", ".join(_link(self._memories[record.id]) for record in records)


def _subjects(record: Record) -> tuple[str, ...]:
    """Each becomes a file's name."""
    return () if record.private else subjects_of(record.statement)


def _properties(record: Record) -> dict[str, object]:
    return {
        "kind": Keyword(kind_of(record)),
        "status": Keyword(record.status),
        "project": home_of(record),
        "said": Keyword(day(record.said_at)),
        "times_said": record.confirmed_at and len(record.confirmed_at) + 1,
        "reviewed": record.reviewed_at and Keyword(day(record.reviewed_at)),
        "policy": record.policy,
        "branch": record.branch,
        "carpeos_id": record.id,
        "tags": [Keyword(f"carpeos/{kind_of(record)}"), Keyword(f"carpeos/{record.status}")],
    }


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _link(path: str) -> str:
    return f"[[{path}|{_name(path)}]]"
