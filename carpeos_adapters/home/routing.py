"""The one rule for pause, exclusion and zone. Every way in and out asks it. The hooks do too, so it is light."""

import os

from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.layout import READER_FOLDER, checked_zone
from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.home.settings import Settings, comparable

NO_FOLDER = "(no folder)"
"""Starts the path of a session whose host did not record its folder. Any folder rule may be meant for it."""


class Routes:
    """As the settings stood when they were read. A folder in a linked worktree is also ruled by the main checkout."""

    def __init__(self, settings: Settings, given_zone: str | None = None) -> None:
        self.settings = settings
        self.given_zone = given_zone or os.environ.get("CARPEOS_TRUST_ZONE") or None
        self._pauses = settings.pauses()
        self._rulings: dict[tuple[str, tuple[str | None, ...]], object] = {}
        self._switches: dict[str, SessionSwitch] = {}

    def route(self, *folders: str | None, said_at: float | None = None, session: str | None = None) -> str | None:
        """The zone that takes words said there, or None if none may. `said_at` is in epoch seconds, by default now."""
        if self.is_paused(said_at, session) or self.excludes(*folders):
            return None
        return self.zone_for(*folders)

    def agree_on(self, folders: list[str]) -> bool:
        """Words in a window with several folders may be about any of them, so their rules have to be the same."""
        return len(folders) < 2 or len({None if self.excludes(each) else self.zone_for(each) for each in folders}) == 1

    def is_paused(self, said_at: float | None = None, session: str | None = None, until: float = 0) -> bool:
        """With `until`, whether it was at any moment from `said_at` to then."""
        if session and session not in self._switches:
            self._switches[session] = SessionSwitch(os.path.dirname(self.settings.path), session)
        switch = self._switches.get(session or "")
        if said_at is None:
            return self.settings.flag("paused") or bool(switch and switch.is_off_by_request)
        until = max(until, said_at)
        if self.settings.flag("paused") and until >= self._pauses[-1][0]:
            return True
        was_paused = any(start <= until and said_at < end for start, end in self._pauses)
        return was_paused or bool(switch and switch.was_off_between(said_at, until))

    def excludes(self, *folders: str | None) -> bool:
        is_our_own_call = any(os.path.basename(each).startswith(READER_FOLDER) for each in folders if each)
        is_unknown = any(each.startswith(NO_FOLDER) for each in folders if each)
        if is_unknown and any(rule.get("exclude") or rule.get("zone") for rule in self.settings.folder_rules()):
            return True
        return is_our_own_call or self._ruled("exclude", folders) is True

    def zone_for(self, *folders: str | None) -> str:
        """Where a person's own commands work, also in an excluded folder and during a pause."""
        return checked_zone(self.assigned_zone(*folders) or str(self.settings.get("trust_zone")))

    def assigned_zone(self, *folders: str | None) -> str | None:
        """By a flag, the variable or a rule."""
        ruled = self._ruled("zone", folders)
        return self.given_zone or (str(ruled) if ruled else None)

    def _ruled(self, part: str, folders: tuple[str | None, ...]) -> object:
        """Of the rules that have this part, that for the deepest folder wins."""
        if (part, folders) not in self._rulings:
            values = {
                comparable(str(rule["path"])): rule[part] for rule in self.settings.folder_rules() if part in rule
            }
            given = [os.path.expanduser(each) for each in folders if each and "\0" not in each] if values else []
            here = [*given, *(checkout.path for each in given if (checkout := find_checkout(each)))]
            matching = [path for path in values if any(_lies_in(comparable(folder), path) for folder in here)]
            self._rulings[part, folders] = values[max(matching, key=len)] if matching else None
        return self._rulings[part, folders]


def _lies_in(folder: str, ruled: str) -> bool:
    """Also by the folder's identity: a disk may ignore case, or be mounted twice."""
    if folder.startswith(ruled):
        return True
    wanted, folder = _identity(ruled), os.path.dirname(folder)
    while wanted and _identity(folder) != wanted:
        if os.path.dirname(folder) == folder:
            return False
        folder = os.path.dirname(folder)
    return wanted is not None


def _identity(folder: str) -> tuple[int, int] | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None
