"""Sets a project's memories beside its checkout: its rule files, and what its history has lost. Nothing is stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import product
from typing import Any, Literal

import attrs

from carpeos.app.context.brief import short_id
from carpeos.app.context.file_lines import FileLine
from carpeos.app.context.selector import is_standing_rule
from carpeos.app.filters import place_named
from carpeos.app.rule_files import lines_of, shared_in, shared_memory
from carpeos.app.share import obstacle_to_sharing, shared_statement, successor_of
from carpeos.app.zone import Zone
from carpeos.domain.ids import normalise
from carpeos.domain.policies.dependencies import dependencies_of
from carpeos.domain.policies.disagreement import disagreements
from carpeos.domain.record import Record, citation_of
from carpeos.domain.rule_file import Dependency, Loss, RuleFile, RuleLine
from carpeos.domain.shortening import shortened
from carpeos.domain.status.view import View
from carpeos.domain.turn import Reach
from carpeos.ports import OpenCheckout

# Whoever names a thing long after it went means a new one. A rule file does not tell when a line was written.
_BEFORE_A_MEMORY, _BEFORE_A_LINE = timedelta(days=30), timedelta(days=730)
_LONGEST_SHOWN = 200


@attrs.frozen(kw_only=True)
class Problem:
    kind: Literal["stale", "contradiction"]
    record: Record
    why: str
    advice: str
    mark: str = ""
    """What a brief says beside the memory."""
    path: str | None = None
    lines: tuple[int, ...] = ()
    """Those of a rule file that are at issue."""
    replacement: Record | None = None

    @property
    def message(self) -> str:
        return f"{self.why} {self.advice}"

    def to_json(self) -> dict[str, Any]:
        always = {"kind": self.kind, "id": self.record.id, "message": self.message, "statement": self.record.statement}
        where = {"path": self.path, "line": self.lines[0], "lines": list(self.lines)} if self.path else {}
        return always | where | ({"replacement": self.replacement.to_json()} if self.replacement else {})


@attrs.frozen
class Inspection:
    files: Sequence[RuleFile] = ()
    """Followed or not."""
    problems: Sequence[Problem] = ()
    lines: Sequence[FileLine] = ()
    """What a brief may tell of the followed files, the most important first."""
    fingerprint: object = ()

    @property
    def marks(self) -> dict[str, str]:
        """By a memory's id. Of several lines that contradict it, one is named."""
        firsts = {(each.record.id, each.kind): each.mark for each in reversed(self.problems) if each.mark}
        marks: dict[str, str] = {}
        for (an_id, _), mark in firsts.items():
            marks[an_id] = ", ".join(filter(None, (marks.get(an_id), mark)))
        return marks


def inspect(zone: Zone, memories: Sequence[Record], project: str | None, *, thorough: bool) -> Inspection:
    """Without `thorough`, only what a brief needs."""
    projects, place = zone.projects(), place_named(zone, project)
    others = (attrs.evolve(each, worktree=None) for each in projects.places_of(place))
    is_here = projects.key_of(place) == projects.key_of(zone.here)
    opened = map(zone.checkouts.open, dict.fromkeys([zone.here] if is_here else others)) if zone.checkouts else ()
    if (checkout := next(filter(None, opened), None)) is None:
        return Inspection()
    files = checkout.rule_files()
    view = zone.views().starting(shared_in(files))
    written = [(line, record) for file in files for line, record in lines_of(file, view)]
    followed = {file.path for file in files if file.is_followed}
    lines = [record for _, record in written if record.source.path in followed and record.status != "outdated"]
    problems = [*_contradictions(memories, written)]
    overruled = {(each.path, number) for each in problems for number in each.lines}
    problems += _losses([*memories, *(lines if thorough else ())], checkout, afresh=thorough)
    problems += _outdated_shares(files, view) if thorough else ()
    told = [each for each in lines if (each.source.path, each.source.line) not in overruled]
    return Inspection(files, problems, _file_lines(told, [record for _, record in written]), checkout.fingerprint)


def _file_lines(told: Sequence[Record], written: Sequence[Record]) -> list[FileLine]:
    """Each statement once: what teammates shared and what is a rule first, and otherwise in the files' order."""
    paths: dict[object, list[str]] = defaultdict(list)
    for each in written:
        paths[each.statement, each.applies_to].append(each.source.path or "")
    lines: dict[object, FileLine] = {}
    for each in sorted(told, key=lambda r: (r.status != "active", not (r.source.name or is_standing_rule(r)))):
        source, key = each.source, (each.statement, each.applies_to)
        folder = (each.applies_to or Reach()).path
        lines.setdefault(key, FileLine(each.status, each.statement, citation_of(source), folder, paths[key]))
    return list(lines.values())


def _contradictions(memories: Sequence[Record], lines: Sequence[tuple[RuleLine, Record]]) -> Iterator[Problem]:
    """A rule for one folder or branch is an exception to a wider one, and does not contradict it."""
    said: dict[str, list[Record]] = defaultdict(list)
    for memory in memories:
        said[memory.statement].append(memory)
    written: dict[str, list[Record]] = defaultdict(list)
    for line, record in lines:
        written[line.demand if line.standing == "active" else ""].append(record)
    found: dict[tuple[Record, str | None], set[Record]] = defaultdict(set)
    for demand, statement in disagreements(written, said):
        for memory, record in product(said[statement], written[demand]):
            if (memory.applies_to or Reach()) == (record.applies_to or Reach()):
                found[memory, record.source.path].add(record)
    for memory, path in sorted(found, key=lambda each: (each[0].id, each[1])):
        yield _contradiction(memory, sorted(found[memory, path], key=lambda each: each.source.line or 0))


def _losses(records: Sequence[Record], checkout: OpenCheckout, *, afresh: bool) -> Iterator[Problem]:
    """A rule for all projects depends on no one checkout. Of a rule file, only the paths are looked up."""
    needs = [
        (record, each)
        for record in records
        for each in dependencies_of(record.statement)
        if record.scope != "personal" and not (record.source.path and each.is_symbol)
    ]
    since: dict[Dependency, datetime] = {}
    for record, each in needs:
        start = record.said_at - (_BEFORE_A_LINE if record.source.path else _BEFORE_A_MEMORY)
        since[each] = min(start, since.get(each, start))
    lost = checkout.losses(since, afresh=afresh) if since else {}
    by_record: dict[Record, dict[str, Loss]] = defaultdict(dict)
    for record, each in needs:
        if each in lost:
            by_record[record][each.name] = lost[each]
    return (_stale(record, gone) for record, gone in by_record.items())


def _outdated_shares(files: Sequence[RuleFile], view: View) -> Iterator[Problem]:
    for file in files:
        for line in file.lines:
            if (row := shared_memory(line, view)) and (problem := _outdated_share(row.record, file, line, view)):
                yield problem


def _contradiction(memory: Record, records: Sequence[Record]) -> Problem:
    """Those of one file, in order."""
    first, numbers = records[0], tuple(each.source.line or 0 for each in records)
    where = f"{citation_of(first.source)}," if first.source.name else citation_of(first.source)
    also = f" Other lines that do: {', '.join(map(str, numbers[1:]))}." if numbers[1:] else ""
    return Problem(
        kind="contradiction",
        record=memory,
        why=f"{where} says otherwise: “{_cut(first.statement)}”{also}",
        advice=f"Edit the file, or if it is right: `carpeos memory retract {short_id(memory.id)}`.",
        mark=f"contradicts {first.source.path}:{numbers[0]}; the user's word comes first",
        path=first.source.path,
        lines=numbers,
    )


def _stale(record: Record, gone: dict[str, Loss]) -> Problem:
    fates = {
        f"{name} was {f'renamed to {loss.moved_to}' if loss.moved_to else 'removed'}": loss.commit
        for name, loss in gone.items()
    }
    dated = (f"{fate} in {f'commit {commit}' if commit else 'the working tree'}" for fate, commit in fates.items())
    source, an_id = record.source, short_id(record.id)
    retract = f"`carpeos memory retract {an_id}`"
    if source.path:
        advice = f"Edit {source.path}:{source.line}."
    elif record.kind == "claim":
        advice = f"Take it back with {retract}."
    else:
        advice = f'Bring it up to date with `carpeos memory reword {an_id} "…"`, or take it back with {retract}.'
    return Problem(
        kind="stale",
        record=record,
        why=f"{'; '.join(dated)}.",
        advice=advice,
        mark=f"may be stale: {' and '.join(fates)}",
        path=source.path,
        lines=(source.line,) if source.line else (),
    )


def _outdated_share(memory: Record, file: RuleFile, line: RuleLine, view: View) -> Problem | None:
    target = "" if file.path == "AGENTS.md" else f" --to {file.path}"
    where, successor = f"{file.path}:{line.number}", successor_of(memory, view)
    if successor and not obstacle_to_sharing(successor):
        why = f"{where} still shares this, but you have since said “{successor.statement}”"
        advice = f"`carpeos share {short_id(successor.id)}{target}` puts that in its place."
    elif obstacle := obstacle_to_sharing(memory):
        why, successor = f"{where} still shares this, but it {obstacle}.", None
        advice = f"`carpeos share --remove {line.shared_as}{target}` takes it out."
    elif _letters(shared_statement(memory)) != _letters(line.statement):
        why, successor = f"{where} shares this in other words: “{line.statement}”", None
        advice = f"`carpeos share {short_id(memory.id)}{target}` writes yours."
    else:
        return None
    return Problem(
        kind="contradiction" if memory.status == "outdated" else "stale",
        record=attrs.evolve(memory, statement=memory.statement or line.statement),
        why=why,
        advice=advice,
        path=file.path,
        lines=(line.number,),
        replacement=successor,
    )


def _cut(text: str) -> str:
    return shortened(text, _LONGEST_SHOWN)


def _letters(text: str) -> str:
    """A formatter may change the markup of a shared line."""
    return "".join(filter(str.isalnum, normalise(text)))
