"""Finds the transcripts to import."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.hosts.registry import ALL_HOSTS
from carpeos_adapters.transcripts import database
from carpeos_adapters.transcripts.formats import format_of
from carpeos_adapters.transcripts.records import Format

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".md", ".jsonl.zst", ".jsonl.gz", *database.SUFFIXES)
_NEVER_HISTORY = frozenset({".git", ".venv", "node_modules", "site-packages", "__pycache__"})


@attrs.frozen
class Source:
    path: Path
    format: Format
    size: int
    is_named: bool = False
    """The person named it, or a folder that holds it."""
    is_a_single_copy: bool = False
    """One session's file, given by itself, that does not lie where its host keeps it."""


@attrs.frozen
class Skip:
    """A line that was not imported, or with `line` 0 a whole file."""

    path: str
    line: int
    reason: str

    @classmethod
    def unreadable(cls, path: Path | str, error: OSError) -> "Skip":
        return cls(str(path), 0, f"cannot be read: {error.strerror or error}")


def hosts_history() -> list[Path]:
    """Where the hosts keep their sessions, whether or not anything is there."""
    return [path for host in ALL_HOSTS.values() for path in host.history()]


def find_sources(paths: Sequence[Path], *, by_the_person: bool = True) -> list[Source | Skip]:
    """Each transcript once. Raises for a named path that is missing, unreadable or in no known format.

    A host's own file is only reported then, so that one host's trouble does not keep the others' history out.
    """
    found: dict[str, Source | Skip] = {}
    usual = set(hosts_history())
    for path in paths:
        try:
            path = Path(os.path.abspath(path))
            for item in _walk(path) if path.is_dir() else [_named(path, usual)]:
                item = attrs.evolve(item, is_named=by_the_person) if isinstance(item, Source) else item
                found.setdefault(os.path.realpath(item.path), item)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise NotFound(f"There is no file or folder {path}. Nothing was imported.") from error
        except OSError as error:
            if path not in usual:
                raise InvalidInput(f"Cannot read {path}: {error.strerror or error}. Nothing was imported.") from error
            found[str(path)] = Skip.unreadable(path, error)
    return list(found.values())


def _named(path: Path, usual: set[Path]) -> Source | Skip:
    path.stat()
    if not path.is_file():
        raise InvalidInput(f"{path} is a pipe or a device. Save what it gives to a file, and import that.")
    if source := _source(path, named=True):
        is_a_copy = usual.isdisjoint([source.path, *source.path.parents])
        return attrs.evolve(source, is_a_single_copy=is_a_copy and not source.format.tables)
    if path in usual:
        return Skip(str(path), 0, "in no format that this version of CarpeOS knows")
    if database.is_database(path):
        raise InvalidInput(f"{path} is a database, but holds no history that CarpeOS knows. Nothing was imported.")
    raise InvalidInput(
        f"{path} is in no known format. Nothing was imported. CarpeOS reads the histories of "
        f"{', '.join(host.title for host in ALL_HOSTS.values() if host.formats())}, "
        'SpecStory and aider, and JSON Lines with a "text" in each line, in UTF-8, UTF-16 or UTF-32. '
        "It follows rule files, such as CLAUDE.md, AGENTS.md, those in .cursor/rules, and ADRs in a folder `adr`."
    )


def _source(path: Path, *, named: bool) -> Source | None:
    if not (format := format_of(path, named=named)):
        return None
    path = format.file_for(path) or path
    return Source(path, format, path.stat().st_size)


def _walk(root: Path) -> Iterator[Source | Skip]:
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(root, onerror=errors.append):
        subfolders[:] = sorted(set(subfolders) - _NEVER_HISTORY)
        for name in sorted(names):
            if item := _met(Path(folder, name)):
                yield item
    for error in errors:
        if error.filename == str(root):
            raise error
        yield Skip.unreadable(error.filename, error)


def _met(path: Path) -> Source | Skip | None:
    name = path.name.lower()
    try:
        if not (name.endswith(_SUFFIXES) and path.is_file()):
            return None
        is_lost = name.startswith("rollout-") and name.endswith((".zst", ".gz"))
        return _source(path, named=False) or (Skip(str(path), 0, "cannot be unpacked") if is_lost else None)
    except OSError as error:
        return Skip.unreadable(path, error)
