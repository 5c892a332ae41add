"""Brings a folder in line with a set of files, touching only those that we wrote and nobody has changed."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Literal

import attrs

from carpeos_adapters.exports.manifest import Manifest, digest, parse_manifest
from carpeos_adapters.storage.files import read_or_none, remove

_NOT_A_FILE = "not a plain file"
_RECORD_ID = re.compile(rb'^carpeos_id: "?(\w+)', re.M)


@attrs.frozen(kw_only=True)
class Outcome:
    """Paths are relative to the folder."""

    files: tuple[str, ...]
    memories: int
    written: tuple[str, ...]
    deleted: tuple[str, ...]
    kept: tuple[str, ...]
    """Edited by the person, or theirs to begin with, and so left as they are."""
    manifest_status: Literal["valid", "missing", "corrupt"]


class ManagedFolder:
    """For one update. Methods raise OSError."""

    def __init__(self, root: str, layout: str) -> None:
        self._root = root
        self._manifest_name = manifest_name(layout)
        self._stored = read_or_none(self._at(self._manifest_name))
        self.manifest = parse_manifest(self._stored) if self._stored else None
        self._is_inside = cache(self._has_no_links)

    def update(self, texts: Mapping[str, str], *, zones: tuple[str, ...], records: tuple[str, ...]) -> Outcome:
        status: Literal["valid", "missing", "corrupt"]
        status = "valid" if self.manifest else "missing" if self._stored is None else "corrupt"
        ours = self.manifest.files if self.manifest else {}
        wanted = {path: digest(text.encode()) for path, text in texts.items()}
        # Deleting comes first: where case does not count, a new name may be an old one.
        deleted, abandoned = self._delete({path: ours[path] for path in ours if path not in wanted})
        strays = {*self.behind(), *self._copies_of_all_but(set(records))}
        abandoned += sorted(strays - wanted.keys() - ours.keys())
        found = {path: self._digest_of(path) for path in wanted}
        differing = [path for path in wanted if found[path] != wanted[path]]
        kept = {path for path in differing if found[path] and found[path] not in ours.get(path, ())}
        due = [path for path in differing if path not in kept]
        stale = [path for path in kept if wanted[path] not in ours.get(path, ())]
        files = {path: [wanted[path]] for path in wanted if path not in kept}
        files |= {path: ours[path] for path in kept if path in ours}
        behind = tuple(sorted(map(_path_digest, [*abandoned, *stale])))
        manifest = Manifest(zones=zones, records=records, files=files, behind=behind)
        self._save(
            attrs.evolve(manifest, files=files | {path: ours[path] + files[path] for path in due if found[path]})
        )
        for path in due:
            self._write(path, texts[path].encode())
        self._save(manifest)
        remove(self._temporary)
        return Outcome(
            files=tuple(sorted(wanted)),
            memories=len(records),
            written=tuple(sorted(due)),
            deleted=tuple(deleted),
            kept=tuple(sorted([*kept, *abandoned])),
            manifest_status=status,
        )

    def behind(self) -> list[str]:
        """Edited files that may still say what memory no longer does."""
        digests = set(self.manifest.behind if self.manifest else ())
        return sorted(path for path in self._notes() if _path_digest(path) in digests) if digests else []

    def _copies_of_all_but(self, staying: set[str]) -> Iterator[str]:
        """The notes that the person moved or copied, of memories that now leave the export."""
        known = self.manifest or Manifest()
        if self._stored is None or (self.manifest and staying.issuperset(known.records)):
            return
        leaving = set(known.records) - staying
        for path in self._notes():
            found = path not in known.files and _RECORD_ID.search(self._content_of(path) or b"")
            if found and (an_id := found[1].decode()) not in staying and (an_id in leaving or not self.manifest):
                yield path

    def _delete(self, files: Mapping[str, list[str]]) -> tuple[list[str], list[str]]:
        deleted, edited = [], []
        for path, digests in sorted(files.items()):
            found = self._digest_of(path)
            if found in digests and found != _NOT_A_FILE:
                remove(self._at(path))
                deleted.append(path)
            elif found:
                edited.append(path)
        for folder in sorted({folder for path in files for folder in _parents(path)}, reverse=True):
            if self._is_inside(folder):
                with suppress(OSError):
                    os.rmdir(self._at(folder))
        return deleted, edited

    def _digest_of(self, path: str) -> str | None:
        """None where nothing is in the way."""
        if not all(map(self._is_inside, _parents(path))):
            return _NOT_A_FILE
        if not os.path.lexists(self._at(path)):
            return None
        content = self._content_of(path)
        return _NOT_A_FILE if content is None else digest(content)

    def _content_of(self, path: str) -> bytes | None:
        return read_or_none(self._at(path)) if stat.S_ISREG(os.lstat(self._at(path)).st_mode) else None

    def _has_no_links(self, folder: str) -> bool:
        steps = map(self._at, (*_parents(folder), folder))
        return not any(os.path.islink(step) or os.path.isfile(step) for step in steps)

    def _notes(self) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            paths = (os.path.join(folder, name) for name in names if name.endswith(".md"))
            yield from (os.path.relpath(path, self._root).replace(os.sep, "/") for path in paths)

    def _save(self, manifest: Manifest) -> None:
        if manifest != self.manifest:
            self._write(self._manifest_name, manifest.dump())
            self.manifest = manifest

    def _write(self, path: str, content: bytes) -> None:
        # Always the same temporary name, so that the next update clears away what a crash left.
        remove(self._temporary)
        with open(self._temporary, "xb") as file:
            file.write(content)
        os.makedirs(os.path.dirname(self._at(path)), exist_ok=True)
        os.replace(self._temporary, self._at(path))

    @property
    def _temporary(self) -> str:
        return self._at(f"{self._manifest_name}.tmp")

    def _at(self, path: str) -> str:
        return os.path.join(self._root, path)


def manifest_name(layout: str) -> str:
    return f".carpeos-{layout}-manifest.json"


def _parents(path: str) -> list[str]:
    return [path[:index] for index, character in enumerate(path) if character == "/"]


def _path_digest(path: str) -> str:
    return digest(unicodedata.normalize("NFC", path).encode(errors="replace"))
