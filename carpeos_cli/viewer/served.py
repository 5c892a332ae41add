"""What one run of the viewer serves, and what a request says."""

from __future__ import annotations

import hashlib
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress

import attrs

from carpeos.app.context.guard.tally import TALLY
from carpeos.app.filters import Filters
from carpeos.domain.record import Record
from carpeos.memory import Memory
from carpeos_adapters.home.layout import zones_in
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_cli.invocation import Invocation
from carpeos_cli.viewer.reviewing import Done

ALL_PROJECTS = "*"


class Fields(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return ""

    @property
    def filters(self) -> Filters:
        return {"all_projects": True} if self["project"] == ALL_PROJECTS else {"project": self["project"] or None}

    def number(self, name: str, default: int) -> int:
        return int(self[name]) if self[name].isdecimal() and len(self[name]) < 10 else default


@attrs.frozen
class Served:
    memory: Memory
    sync: ZoneSync
    folder: str | None = None
    """Where the viewer was started, which a rule may exclude though the rest of its project is not."""
    others: Sequence[Served] = ()
    """The zones that `memory` also reads. Each has projects, briefs and a guard of its own."""
    done: dict[str, Done] = attrs.field(factory=dict, init=False)
    """The last correction of each record, to undo it."""
    _salt: bytes = attrs.field(factory=secrets.token_bytes, init=False)

    @property
    def settings(self) -> Settings:
        return Settings(self.sync.storage.folder.home)

    @property
    def here(self) -> str:
        """The key of the project that the viewer was started in."""
        place, name, projects = self.memory.place, self.memory.project, self.memory.projects()
        if (own := place.remote or place.path) in projects:
            return own
        return next((key for key in projects if projects[key] == name), place.path)

    def projects(self) -> dict[str, str]:
        """The names of all that can be chosen, by key."""
        found = {key: name for zone in (*self.others, self) for key, name in zone.memory.projects().items()}
        return found | {self.here: self.memory.project}

    def handle_of(self, project: str) -> str:
        """Stands for a project in the page's address, which a browser keeps in the clear."""
        return hashlib.blake2b(project.encode(errors="replace"), key=self._salt, digest_size=6).hexdigest()

    def chosen(self, fields: Fields) -> list[tuple[Served, str | None]]:
        """Each project that a request is about, with its zone. None is the one here, on its branch."""
        wanted, here = fields["project"] or self.here, self.here
        found = [
            (zone, None if key == here else key)
            for zone in (self, *self.others)
            for key in zone.memory.projects()
            if wanted in (key, ALL_PROJECTS)
        ]
        return found or [(self, None if wanted in (here, ALL_PROJECTS) else wanted)]

    def marked(self, zone: Served, record: Record) -> Record:
        return record if zone is self else attrs.evolve(record, zone=zone.memory.zone)

    def stamp(self) -> str:
        """Differs from the last when there is something new to show. It is safe beside a call on `memory`."""
        storage, saved_at = self.sync.storage, 0.0
        with suppress(OSError):
            saved_at = os.path.getmtime(os.path.join(storage.folder.home, "settings.json"))
        parts = (storage.store.head().stamp, len(storage.spool.pending()), storage.cache.load(TALLY), saved_at)
        return self.handle_of(repr([*parts, *(each.stamp() for each in self.others)]))


def served_for(invocation: Invocation) -> Served:
    invocation.via = "viewer"
    visible = set(invocation.visible_trust_zones).intersection(zones_in(invocation.home)) - {invocation.zone}
    others = [invocation.in_zone(name) for name in sorted(visible)]
    for other in others:
        other.visible_trust_zones = ()
    folder = os.path.abspath(invocation.outlook.folder)
    return Served(invocation.memory, invocation.sync, folder, [Served(each.memory, each.sync) for each in others])
