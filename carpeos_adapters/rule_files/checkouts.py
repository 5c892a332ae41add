"""The `Checkouts` port, on the disk and through git."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from glob import glob

import attrs

from carpeos.codec import converter
from carpeos.domain.rule_file import Dependency, Loss, RuleFile
from carpeos.domain.turn import Place
from carpeos.errors import Damaged, StorageUnavailable
from carpeos_adapters.git import ask_in, find_checkout
from carpeos_adapters.home.briefs.ready import address_of, cache_name
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_adapters.rule_files.followed import Listed, followed_list, root_of, shared_list
from carpeos_adapters.rule_files.history import Finding, History
from carpeos_adapters.rule_files.names import USUAL, is_foreign, layout_of
from carpeos_adapters.rule_files.probes import CONTENT, Probe, probe
from carpeos_adapters.rule_files.reading import leads_elsewhere, read_rule_file, with_supersessions

PARSED = "rule-file-2-"
FINDINGS = "dependencies-1-"
_NEAR_THE_TOP = ("*", ".*/*.md", ".*/rules/*", ".*/rules/*/*", "adr*/*", "doc*/adr*/*", "doc*/decisions/*")


@attrs.define
class DiskCheckouts:
    storage: ZoneStorage
    _parsed: dict[str, tuple[object, RuleFile]] = attrs.field(init=False, factory=dict)

    def followed(self, here: Place) -> list[RuleFile]:
        return with_supersessions([self.read(each) for each in self.listed(here)])

    def open(self, place: Place) -> "DiskCheckout | None":
        root = root_of(place)
        # By now the folder may hold another repository.
        is_there = os.path.isabs(root) and os.path.isdir(root) and place.remote in (None, address_of(root))
        return DiskCheckout(self, place) if is_there else None

    def listed(self, here: Place) -> list[Listed]:
        folder = self.storage.folder
        try:
            listed = [each.seen_from(here) for each in followed_list(folder).read()]
        except Damaged as error:
            note_problem(folder.home, "rule files", error)
            return []
        routes = Routes(Settings(folder.home))
        return [each for each in listed if not is_excluded(each, routes)]

    def read(self, listed: Listed) -> RuleFile:
        """A followed file, parsed again only when its content has changed."""
        name = cache_name(PARSED, listed.location, self.storage.keyring)
        version = [probe("", listed.location, CONTENT), listed.path, leads_elsewhere(listed)]
        if name not in self._parsed and (stored := self.storage.cache.load(name)):
            stored_version, fields = json.loads(stored)
            self._parsed[name] = (stored_version, converter.structure(fields, RuleFile))
        if self._parsed.get(name, (None,))[0] != version:
            self._parsed[name] = (version, file := read_rule_file(listed))
            self.storage.cache.save(name, json.dumps([version, converter.unstructure(file)]).encode())
        return attrs.evolve(self._parsed[name][1], place=listed.place, is_followed=True)


@attrs.define
class DiskCheckout:
    _checkouts: DiskCheckouts
    _place: Place
    _probed: dict[Probe, object] = attrs.field(init=False, factory=dict)

    @property
    def fingerprint(self) -> list[object]:
        return [[*each, result] for each, result in self._probed.items()]

    def rule_files(self) -> list[RuleFile]:
        root, folder = root_of(self._place), self._checkouts.storage.folder
        # Each is probed before it is read, so that a change in between shows the next time.
        self._watch(followed_list(folder).path)
        files: dict[str, RuleFile] = {}
        for each in self._checkouts.listed(self._place):
            if each.is_in(self._place):
                self._watch(each.path if each.place == self._place else each.location)
                if os.path.lexists(each.location):
                    files[each.location] = self._checkouts.read(each)
        routes = Routes(Settings(folder.home))
        for path in dict.fromkeys([*USUAL, *rule_files_in(root), *self._shared_into()]):
            each = Listed(place=self._place, path=path)
            if each.location not in files and not is_excluded(each, routes):
                self._watch(path)
                if os.path.isfile(each.location) and not leads_elsewhere(each):
                    files[each.location] = read_rule_file(each)
        return with_supersessions([*files.values()])

    def losses(self, since: Mapping[Dependency, datetime], *, afresh: bool) -> dict[Dependency, Loss]:
        storage, root = self._checkouts.storage, root_of(self._place)
        if find_checkout(root) is None:
            return {}
        name = cache_name(FINDINGS, root, storage.keyring)
        known = converter.structure(json.loads(storage.cache.load(name) or b"{}"), dict[str, Finding])
        history, findings = History(root, since, is_thorough=afresh), {}
        for each in since:
            finding = known.get(each.name)
            finding = history.look_up(each) if afresh or not (finding and finding.holds_in(root)) else finding
            findings[each.name] = finding
            if finding.witness:
                self._probed[finding.witness] = finding.result
        storage.cache.save(name, json.dumps(converter.unstructure(findings)).encode())
        return {each: loss for each in since if (loss := findings[each.name].loss)}

    def _shared_into(self) -> list[str]:
        with suppress(Damaged):
            return [each.path for each in shared_list(self._checkouts.storage.folder).read() if each.is_in(self._place)]
        return []

    def _watch(self, path: str) -> None:
        self._probed[path, CONTENT] = probe(root_of(self._place), path, CONTENT)


def is_excluded(listed: Listed, routes: Routes) -> bool:
    return routes.excludes(root_of(listed.place)) or routes.excludes(os.path.dirname(listed.location))


def rule_files_in(folder: str) -> list[str]:
    """Those that git lists in a checkout's root, and those near the top of it or of any other folder."""
    paths: Iterable[str] = _near_the_top(folder)
    if find_checkout(folder):
        with suppress(StorageUnavailable):
            paths = {*ask_in(folder, "ls-files", "-z", "-co", "--exclude-standard").split("\0"), *paths}
    return sorted(each for each in paths if layout_of(each) and not is_foreign(each))


def _near_the_top(folder: str) -> Iterator[str]:
    """Many people have git ignore their agents' settings."""
    for pattern in _NEAR_THE_TOP:
        yield from (each.replace(os.sep, "/") for each in glob(pattern, root_dir=folder, include_hidden=True))
