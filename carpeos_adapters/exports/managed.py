"""Writes exports, and keeps them in step with what the person erases, retracts or makes private."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

import attrs

from carpeos.domain.record import Record
from carpeos.errors import CarpeOSError, InvalidInput, NotFound
from carpeos.memory import Memory
from carpeos_adapters.exports.contents import Contents, exportable
from carpeos_adapters.exports.folder import ManagedFolder, Outcome
from carpeos_adapters.exports.obsidian import vault
from carpeos_adapters.exports.okf import bundle
from carpeos_adapters.exports.registry import Export, Layout, Registry, writing_lock
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.storage.files import make_private_folder, unavailable

OpenOther = Callable[[str], Memory]
"""Opens another zone of the same home."""

_LAYOUTS = {"obsidian": vault, "okf": bundle}
_following: ContextVar[frozenset[str]] = ContextVar("following", default=frozenset())


class Exporter:
    """The exports of one zone. `memory` is that zone's."""

    def __init__(self, memory: Memory, folder: ZoneFolder, open_other: OpenOther) -> None:
        self._home = folder.home
        self._folder = folder
        self._registry = Registry(folder)
        self._opened = {folder.zone: memory}
        self._open_other = open_other

    def remembered(self, layout: Layout) -> list[Export]:
        return [each for each in self._registry.exports() if each.layout == layout]

    def write(self, export: Export) -> Outcome:
        """Makes the folder match memory, and remembers it."""
        if os.path.lexists(export.out) and not os.path.isdir(export.out):
            raise InvalidInput(f"{export.out} is not a folder. Give a folder, or a path that does not exist yet.")
        if Path(export.out).resolve().is_relative_to(Path(self._home).resolve()):
            raise InvalidInput("Nothing readable belongs in the CarpeOS home. Name a folder outside it.")
        try:
            make_private_folder(export.out)
            for zone in self._zones(export):
                Registry(ZoneFolder(self._home, zone)).put(attrs.evolve(export, owed=False))
            return self._update(export, adding=True)
        except OSError as error:
            raise unavailable("write to", export.out, error) from error

    def detach(self, layout: Layout, out: str) -> None:
        """Stops following a folder. Its files stay."""
        export = next((each for each in self.remembered(layout) if each.out == out), None)
        if export is None:
            raise NotFound(f"Zone {self._folder.zone} has no {layout} export in {out}.")
        for zone in self._zones(export):
            Registry(ZoneFolder(self._home, zone)).drop(export)

    def catch_up(self) -> None:
        """Updates what each export already holds. It runs inside ordinary reads, so a failure is only noted."""
        # Two zones that share an export open each other, and may both have an erasure to finish.
        if self._folder.path in _following.get():
            return
        token = _following.set(_following.get() | {self._folder.path})
        try:
            if self._registry.exports():
                self._registry.owe_all()
                self._settle()
        except (CarpeOSError, OSError) as error:
            note_problem(self._home, "exports", error)
        finally:
            _following.reset(token)

    def _settle(self) -> None:
        for export in self._registry.exports():
            try:
                manifest = ManagedFolder(export.out, export.layout).manifest
                if manifest and self._folder.zone not in manifest.zones:
                    self._registry.drop(export)
                elif manifest:
                    self._update(export, adding=False)
                    self._registry.put(attrs.evolve(export, owed=False))
            except Exception as error:
                # The export stays owed, which `out_of_reach` reports. It must not stop the others, nor the read.
                note_problem(self._home, "exports", error)

    def _update(self, export: Export, *, adding: bool) -> Outcome:
        """Without `adding`, the folder gets no memory that it lacks: the person may have shared it as it was."""
        records = self._records(export, adding)
        while True:
            with writing_lock(self._home):
                folder = ManagedFolder(export.out, export.layout)
                present = set(folder.manifest.records if folder.manifest else ())
                written = [record for record in records if adding or record.id in present]
                contents = Contents(written)
                texts = _LAYOUTS[export.layout](contents)
                outcome = folder.update(texts, zones=export.zones, records=tuple(sorted(contents.by_id)))
            # Another process may have erased or withdrawn something since we read.
            records = self._records(export, adding)
            if _standings(records) >= _standings(written):
                return outcome

    def _records(self, export: Export, adding: bool) -> list[Record]:
        records = []
        for zone in self._zones(export):
            if zone not in self._opened:
                self._opened[zone] = self._open_other(zone)
            project = export.project if adding else None
            memory, for_others = self._opened[zone], export.layout == "okf"
            for record in exportable(memory, project=project, include_held=export.include_held, for_others=for_others):
                shared = len(export.zones) > 1
                records.append(attrs.evolve(record, project=f"{record.project} ({zone})") if shared else record)
        return records

    def _zones(self, export: Export) -> list[str]:
        return [zone for zone in zones_in(self._home) if zone in export.zones]


def _standings(records: list[Record]) -> set[tuple[str, str, bool]]:
    return {(record.id, record.status, record.private) for record in records}


def out_of_reach(folder: ZoneFolder) -> list[str]:
    """Absolute paths that may still hold withdrawn words: edited files, and folders that could not be updated."""
    paths = []
    for export in Registry(folder).exports():
        try:
            behind = [] if export.owed else ManagedFolder(export.out, export.layout).behind()
        except OSError:
            paths.append(export.out)
        else:
            paths += [export.out] if export.owed else [os.path.join(export.out, path) for path in behind]
    return paths
