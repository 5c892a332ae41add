"""The part of `carpeos import` that is about rule files."""

import os
import shlex
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import attrs

from carpeos.domain.rule_file import RuleFile
from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.home.briefs.prepare import inspect_again
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.rule_files import follow
from carpeos_adapters.rule_files.followed import Listed, followed_list
from carpeos_adapters.rule_files.reading import read_rule_file
from carpeos_adapters.storage.in_memory import InMemoryCache
from carpeos_cli.invocation import Invocation
from carpeos_cli.output import counted, plain

_MOST_SHOWN = 12
_NOT_RULES = {"outdated": "superseded", "unverified": "the assistant's and unverified"}


@attrs.define
class RuleFileImport:
    _invocation: Invocation
    _named: dict[str, tuple[Listed, RuleFile]] = attrs.field(init=False, factory=dict)
    _left_out: list[str] = attrs.field(init=False, factory=list)

    def take(self, paths: Sequence[Path]) -> list[Path]:
        """Reads the rule files among them, and follows none yet. Returns the paths that may hold history."""
        finder, rest = self._finder(), []
        for path in paths:
            found = finder.named(path)
            rest += [path] if path.is_dir() or not found else []
            for listed in found:
                file = read_rule_file(listed)
                cause = file.problem or self._closed(listed)
                if cause and not path.is_dir():
                    raise InvalidInput(f"Cannot import {path}: {cause}. Nothing was imported.")
                if cause:
                    self._left_out.append(f"Skipped {_shown(listed.location)}: {cause}.")
                else:
                    self._named[listed.location] = (listed, file)
        return rest

    def start_following(self) -> None:
        by_zone = defaultdict(list)
        for listed, _ in self._named.values():
            by_zone[follow.zone_for(listed, self._routes())].append(listed)
        for zone, files in by_zone.items():
            follow.follow(self._invocation.in_zone(zone).storage.folder, files)
        if by_zone:
            inspect_again(self._invocation.memory, self._invocation.storage)

    def report(self, *, everything: bool) -> tuple[dict[str, object], str]:
        """With `everything`, all the rule files of this project. Otherwise those named, and what they include."""
        here, named = self._invocation.memory.place, [*self._named.values()]
        listed = [each.seen_from(here) for each in followed_list(self._invocation.storage.folder).read()]
        known = [each for each in listed if each.is_in(here)] if everything else []
        followed = [*named, *((each, read_rule_file(each)) for each in known)]
        seen = follow.seen_in(here) if everything else []
        seen += [attrs.evolve(each, path=path) for each, file in followed for path in file.includes]
        taken = {each.location for each in (*listed, *(each for each, _ in named))}
        others = [*dict.fromkeys(each.location for each in seen if os.path.isfile(each.location))]
        others = [each for each in others if each not in taken]
        data = [
            *({"path": each.location, "followed": True, "statements": len(file.lines)} for each, file in followed),
            *({"path": each, "followed": False} for each in others),
        ]
        lines = [f"  {_shown(each.location)}: {self._summary(file)}" for each, file in followed]
        parts = [
            "\n".join([f"Following {counted(len(lines), 'rule file')}, edits included:", *_some(lines)])
            if lines
            else "",
            "`carpeos list` shows the statements, and `carpeos import --unfollow PATH` stops this." if named else "",
            "\n".join(self._left_out),
            offer(others),
        ]
        return {"rule_files": data, "rule_files_skipped": self._left_out}, plain("\n\n".join(filter(None, parts)))

    def unfollow(self, paths: Sequence[Path]) -> None:
        finder, dropped = self._finder(), []
        for path in paths:
            named = finder.listed(path / "*" if path.is_dir() else path)
            storage = self._invocation.in_zone(self._routes().zone_for(named.place.path)).storage
            if not (found := follow.unfollow(storage, partial(follow.is_at, named, path))):
                raise NotFound(f"{path} is not followed. `carpeos import` shows the rule files that are.")
            dropped += [each.seen_from(named.place).location for each in found]
        text = "\n".join(_some([f"No longer following {plain(_shown(each))}." for each in dropped]))
        self._invocation.emit({"unfollowed": dropped}, text)

    def _finder(self) -> follow.Finder:
        """It makes no home, since a path may yet turn out to be wrong."""
        invocation, places = self._invocation, PlaceFinder(InMemoryCache())
        here = invocation.memory.place if invocation.project else places.current(invocation.outlook.cwd)
        return follow.Finder(here, bool(invocation.project), places)

    def _routes(self) -> Routes:
        return Routes(Settings(self._invocation.home), self._invocation.trust_zone)

    def _closed(self, listed: Listed) -> str | None:
        routes = self._routes()
        if follow.zone_for(listed, routes):
            return None
        return "memory is paused" if routes.is_paused() else "its folder is excluded"

    def _summary(self, file: RuleFile) -> str:
        if file.problem or not file.lines:
            return file.problem or "no statement in force"
        standings = (_NOT_RULES.get(line.standing) for line in file.lines)
        is_here = file.place.path == self._invocation.memory.place.path
        where = None if is_here and not os.path.isabs(file.path) else f"for {_shown(file.place.path)} alone"
        return ", ".join(filter(None, [counted(len(file.lines), "statement"), *dict.fromkeys(standings), where]))


def offer(locations: Sequence[str]) -> str:
    """For rule files that are seen and not followed."""
    if not locations:
        return ""
    command = shlex.join(["carpeos", "import", *map(_shown, locations[:2])])
    heading = f"Rule files that were seen and not imported. To follow one, name it or its folder, as in `{command}`:"
    return "\n".join([heading, *_some([f"  {_shown(each)}" for each in locations])])


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_SHOWN
    return [*lines[:_MOST_SHOWN], f"  and {more:,} more, which --json lists"] if more > 1 else lines


def _shown(location: str) -> str:
    here = Path.cwd().resolve()
    return str(Path(location).relative_to(here)) if here in Path(location).parents else location
