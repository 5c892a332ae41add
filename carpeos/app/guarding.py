"""A person says which actions a rule is about."""

from collections.abc import Callable, Iterable

import attrs

from carpeos.app.author import Author
from carpeos.app.context.guard import shell
from carpeos.app.remember import checked
from carpeos.app.review import correct
from carpeos.app.zone import Zone
from carpeos.domain.guarding import Guard, Trigger, strictest
from carpeos.domain.record import IN_FORCE
from carpeos.domain.review import Correction, Guarding
from carpeos.domain.status.view import ViewRow
from carpeos.errors import InvalidInput


def tighten(
    zone: Zone, author: Author, reference: str, commands: Iterable[str], paths: Iterable[str], *, deny: bool
) -> str:
    """It only ever adds, so nobody needs to confirm it. Given no glob, `deny` is for all that the rule has."""
    added = [
        *(Trigger(kind="command", glob=_command(each), deny=deny) for each in _listed(commands)),
        *(Trigger(kind="path", glob=_path(zone, each), deny=deny) for each in _listed(paths)),
    ]
    if not (added or deny):
        raise InvalidInput("Give a command or a path to guard.")

    def tightened(guard: Guard) -> Guard:
        if added:
            return strictest([guard, Guard(triggers=tuple(added), derived="off")])
        denied = tuple(attrs.evolve(each, deny=True) for each in guard.triggers)
        return Guard(triggers=denied, derived="off" if guard.derived == "off" else "deny")

    return _set(zone, author, reference, tightened)


def clear(zone: Zone, author: Author, reference: str, *, off: bool) -> str:
    return _set(zone, author, reference, lambda _: Guard(derived="off" if off else "once"))


def _set(zone: Zone, author: Author, reference: str, change: Callable[[Guard], Guard]) -> str:
    def act(each: ViewRow) -> Iterable[Correction]:
        replaces = tuple(earlier.id for earlier in zone.ledger().about(each.ids, Guarding))
        words = change(each.record.guard or Guard())
        yield Guarding(**author.as_person(), targets=each.ids, replaces=replaces, words=words)

    return correct(zone, reference, "guarded", IN_FORCE, act)


def _listed(globs: Iterable[str]) -> Iterable[str]:
    """One string would otherwise be taken for a glob a letter."""
    return [globs] if isinstance(globs, str) else globs


def _command(glob: str) -> str:
    glob = checked(glob, "command").strip()
    first, *others = shell.parse(glob) or [[]]
    if others or isinstance(first, list) or first.redirections:
        raise InvalidInput(
            "A guard matches one command, without `&&`, `|` or `>`. Give each command its own --command."
        )
    return glob


def _path(zone: Zone, glob: str) -> str:
    """From the repository's root, so that it holds in every clone."""
    glob = checked(glob, "path").strip().replace("\\", "/")
    root = (zone.here.worktree or zone.here.path).replace("\\", "/")
    if glob.startswith(f"{root}/"):
        return glob.removeprefix(root)
    return "**" if glob in (".", "./") else glob.removeprefix(".") if glob.startswith("./") else glob
