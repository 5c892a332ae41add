"""Compiles the rules in force into the rulebook that the hook reads."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import attrs

from carpeos.app.context.guard.matching import needles_of
from carpeos.app.context.guard.rulebook import Rulebook
from carpeos.app.context.guard.shell import words_of
from carpeos.app.context.selector import item_of
from carpeos.domain.guarding import Guard, Trigger
from carpeos.domain.policies.bans import Bans, bans_in
from carpeos.domain.policies.bans.ban import CHANGES, Action, Ban, run
from carpeos.domain.record import Record

_VERBS: dict[Action, str] = {"run": "run", "task": "run the task", "install": "install", "query": "send the query"}


class Guarded(NamedTuple):
    """One kind of action that the guard refuses for a rule."""

    ban: Ban
    origin: Literal["person", "reader", "words"]
    deny: bool

    def __str__(self) -> str:
        ban, others = self.ban, self._other_programs()
        limits = {
            "on branch": ban.on,
            "where it names": ban.naming,
            "except": [f"`{each}`" for each in ban.unless if each not in others],
            "instead of": [f"`{each}`" for each in others],
        }
        verbs = ", ".join(_VERBS.get(each, each) for each in ban.actions)
        return ", ".join(
            [f"{verbs} `{ban.pattern}`", *(f"{name} {' or '.join(each)}" for name, each in limits.items() if each)]
        )

    def _other_programs(self) -> list[str]:
        """What the rule allows that is no form of the banned command, as pnpm is none of npm."""
        programs = self.ban.pattern.partition(" ")[0].split("|")
        is_a_command = self.ban.actions[0] in _VERBS and programs != ["*"]
        return [each for each in self.ban.unless if is_a_command and each.partition(" ")[0] not in ("*", *programs)]

    def to_json(self) -> dict[str, object]:
        fields = attrs.asdict(self.ban, filter=lambda field, value: bool(value) and value is not True)
        return fields | {"origin": self.origin, "deny": self.deny}


def guarded_by(records: Sequence[Record], read: Callable[[str], Bans] = bans_in) -> dict[str, list[Guarded]]:
    """By id. The rules are read together, since one may choose a tool that another's choice would rule out."""
    found = {record.id: read(record.statement) for record in records}
    choosers = [(record, found[record.id].chosen) for record in records if found[record.id].chosen]
    guarded = {}
    for record in records:
        bans = found[record.id]
        chosen = {
            name for other, names in (choosers if bans.rivals else ()) if _reaches(other, record) for name in names
        }
        guarded[record.id] = [
            *_guarded(record, [*bans.stated, *(run(each) for each in bans.rivals if each not in chosen)])
        ]
    return guarded


def rulebook_of(
    records: Sequence[Record], earlier: bytes | None = None, read: Callable[[str], Bans] = bans_in, **header: object
) -> bytes:
    """Most turns change no rule, and then the `earlier` rulebook only gets the new header."""
    rules, before = [_rule(record) for record in records], Rulebook(earlier).header if earlier else {}
    header["digest"] = _digest([rules, [(each.guard, each.triggers) for each in records]])
    if earlier and before["digest"] == header["digest"]:
        return json.dumps(header).encode() + b"\n" + earlier.partition(b"\n")[2]
    first, guarded, lines = json.dumps(header), guarded_by(records, read), []
    for record, rule in zip(records, rules, strict=True):
        if bans := guarded[record.id]:
            needles = {
                each for ban, _, _ in bans for each in needles_of(ban.actions[0], ban.pattern, ban.is_glob_of_line)
            }
            row = [*rule, [(each.deny, attrs.astuple(each.ban)) for each in bans]]
            lines.append(f"{' '.join(sorted(needles))}\t{json.dumps(row)}")
    return "\n".join([first, *lines]).encode(errors="replace")


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _rule(record: Record) -> list[object]:
    item, who = item_of(record), record.source.name
    return [[item.id, item.kind, item.said_at, item.statement, item.remark, None, item.limits], who, record.scope]


def _reaches(other: Record, record: Record) -> bool:
    """A choice for all projects does not excuse a tool in a project that has chosen another."""
    return other.scope == record.scope or other.scope == "project"


def _guarded(record: Record, from_words: list[Ban]) -> Iterator[Guarded]:
    guard = record.guard or Guard()
    is_about_reading = any("read" in ban.actions for ban in from_words)
    for trigger in guard.triggers:
        yield Guarded(_ban(trigger, is_about_reading, is_persons=True), "person", trigger.deny)
    if guard.derived != "off":
        yield from (Guarded(ban, "words", guard.derived == "deny") for ban in from_words)
        # The words tell on which branch, and with which exceptions. The reader's globs cannot.
        if not any(ban.on or ban.unless or ban.naming for ban in from_words):
            for ban in (_ban(trigger, is_about_reading, is_persons=False) for trigger in record.triggers):
                if not any(ban.pattern.rstrip("/*") == each.pattern.rstrip("/*") for each in from_words):
                    yield Guarded(ban, "reader", guard.derived == "deny")


def _ban(trigger: Trigger, is_about_reading: bool, *, is_persons: bool) -> Ban:
    if trigger.kind == "command":
        return Ban(("run",), " ".join(words_of(trigger.glob)) or trigger.glob, is_glob_of_line=is_persons)
    # As in .gitignore, a glob with a slash in it starts at the root.
    is_rooted = "/" in trigger.glob.rstrip("/") and not trigger.glob.startswith(("/", "~", "../"))
    return Ban((*CHANGES, "read") if is_about_reading else CHANGES, f"/{trigger.glob}" if is_rooted else trigger.glob)
