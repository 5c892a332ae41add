"""Asks git which paths and symbols a checkout once had and has lost."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property

import attrs

from carpeos.domain.rule_file import Dependency, Loss
from carpeos.errors import StorageUnavailable
from carpeos_adapters.git import ask_in
from carpeos_adapters.rule_files.probes import EXISTS, Probe, probe

_FINDING_SECONDS = 24 * 3600
_QUICK_SECONDS, _THOROUGH_SECONDS = 3, 300
_CODE = (".", *(f":(exclude,icase)*.{suffix}" for suffix in ("md", "mdc", "mdx", "rst", "txt")))
# A name that was only mentioned, as `PostgreSQL` is in a comment, was never the repository's to lose.
_DEFINITION = (
    r"(^|[^A-Za-z])(def|class|function|func|fn|fun|const|let|var|val|type|interface|struct|enum|trait|define)"
    r"( +\([^)]*\))?[ *]+NAME *([(<:={]|extends|implements|struct|interface|[0-9]|$)"
    r"|^(export +)?NAME *(:[^=]*)?=|^[^(=.]*[^A-Za-z0-9_(=.]NAME *\(.*\)[^;=)]*\{"
)
_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--format=%x01%h")


@attrs.frozen
class Finding:
    found_at: float
    loss: Loss | None = None
    witness: Probe | None = None
    result: bool = False
    """What the witness showed. It changes when the answer does."""

    def holds_in(self, root: str) -> bool:
        """What is absent may turn up where no witness looks, so that is asked again after a while."""
        is_recent = 0 <= time.time() - self.found_at < _FINDING_SECONDS
        return (self.result or is_recent) and (self.witness is None or probe(root, *self.witness) == self.result)


@attrs.frozen
class _Move:
    commit: str | None
    old: str
    new: str | None


@attrs.define(slots=False)
class History:
    _root: str
    _since: Mapping[Dependency, datetime]
    _is_thorough: bool
    """A person waits for the answer. Otherwise git gets little time, and what it leaves open counts as there."""
    _began: float = attrs.field(init=False, factory=time.monotonic)

    def look_up(self, wanted: Dependency) -> Finding:
        if not self._is_thorough and time.monotonic() - self._began > _QUICK_SECONDS:
            return Finding(found_at=0)
        try:
            if self._has_commits:
                return self._symbol(wanted.name, self._since[wanted]) if wanted.is_symbol else self._path(wanted.name)
        except StorageUnavailable:
            if self._is_thorough:
                raise
        return Finding(time.time())

    def _finding(self, witness: Probe, loss: Loss | None = None) -> Finding:
        return Finding(time.time(), loss, witness, bool(probe(self._root, *witness)))

    @cached_property
    def _has_commits(self) -> bool:
        return bool(self._ask("rev-parse", "--verify", "--quiet", "HEAD"))

    @cached_property
    def _files(self) -> list[str]:
        """Those that are there, or that a sparse checkout has left out."""
        gone = set(self._listed("ls-files", "-z", "--deleted"))
        return [each for each in self._listed("ls-files", "-z", "-co", "--exclude-standard") if each not in gone]

    @cached_property
    def _moves(self) -> list[_Move]:
        """Every deletion and renaming, newest first."""
        options = (*_DIFF, "--name-status", "--diff-filter=DR", "-M", "-z")
        log = self._ask("log", *options, _bound(min(self._since.values())), "HEAD", "--")
        moves = []
        for entry in f"\0{self._ask('diff', *options, 'HEAD', '--')}{log}".split("\x01"):
            commit, _, changes = entry.partition("\0")
            for deleted, old, new in re.findall(r"D\0([^\0]+)\0|R\d+\0([^\0]+)\0([^\0]+)\0", changes):
                moves.append(_Move(commit or None, deleted or old, new or None))
        return moves

    def _path(self, name: str) -> Finding:
        """A statement may name a path by its end alone, as from a package's folder."""
        if there := self._now_at(name):
            return self._finding((there, EXISTS))
        move = next((each for each in self._moves if _part_named(each.old, name)), None)
        was = move and _part_named(move.old, name)
        # What git now ignores, such as `.env`, is meant to be made on each machine.
        if not (move and was) or self._ask("check-ignore", "--no-index", "--", was, f"{was}/"):
            return self._finding((name, EXISTS))
        return self._finding((was, EXISTS), Loss(commit=move.commit, moved_to=self._destination(was, move)))

    def _now_at(self, name: str) -> str | None:
        if os.path.lexists(os.path.join(self._root, name)):
            return name
        return next(filter(None, (_part_named(each, name) for each in self._files if name in each)), None)

    def _destination(self, was: str, move: _Move) -> str | None:
        """A folder has gone where one of its files went, with the same path below it."""
        below, path = move.old.removeprefix(was), move.new
        for later in reversed(self._moves[: self._moves.index(move)]):
            path = later.new if later.old == path else path
        return path.removesuffix(below) if path and path.endswith(below) and path in self._files else None

    def _symbol(self, name: str, since: datetime) -> Finding:
        if holders := self._listed("grep", "-z", "-lwIF", "--untracked", "-e", name, "--", *_CODE):
            return self._finding((holders[0], f":{name}"))
        definition = _DEFINITION.replace("NAME", name)
        options = (*_DIFF, "-U0", "--no-prefix", f"-G{definition}")
        patch = self._ask("diff", *options, "HEAD", "--", *_CODE)
        patch = patch or self._ask("log", "-1", *options, _bound(since), "HEAD", "--", *_CODE)
        commit = re.match(r"\x01(\w+)", patch)
        for path, removed, added in _hunks(patch):
            if old := next((line for line in removed if re.search(definition, line)), None):
                loss = Loss(commit=commit and commit[1], moved_to=_new_name(old, name, added))
                return self._finding((path, f":{name}"), loss)
        return Finding(time.time())

    def _listed(self, *arguments: str) -> list[str]:
        return [*filter(None, self._ask(*arguments).split("\0"))]

    def _ask(self, *arguments: str) -> str:
        return ask_in(self._root, *arguments, seconds=_THOROUGH_SECONDS if self._is_thorough else _QUICK_SECONDS)


def _bound(since: datetime) -> str:
    return f"--max-age={max(0, int(since.timestamp()))}"


def _part_named(path: str, name: str) -> str | None:
    """`apps/web/src` of `apps/web/src/http.ts`, for `web/src`."""
    at = f"/{path}/".find(f"/{name}/")
    return path[: at + len(name)] if at >= 0 else None


def _hunks(patch: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for part in patch.split("\ndiff --git "):
        if path := re.search(r"^--- (.*?)\t?$", part, re.MULTILINE):
            for hunk in part.split("\n@@ ")[1:]:
                yield path[1], re.findall(r"(?m)^-(.*?)\r?$", hunk), re.findall(r"(?m)^\+(.*?)\r?$", hunk)


def _new_name(old_line: str, name: str, added: list[str]) -> str | None:
    """From the line that is the same but for the name."""
    same = re.compile(re.escape(old_line).replace(name, r"(\w+)"))
    return next((found[1] for line in added if (found := same.fullmatch(line))), None)
