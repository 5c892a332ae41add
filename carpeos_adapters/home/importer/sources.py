"""Finds the transcripts to import."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.transcripts.formats import Format, format_of

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".md")
_COMPRESSED = (".jsonl.zst", ".jsonl.gz")
_NEVER_HISTORY = frozenset({".git", ".venv", "node_modules", "site-packages", "__pycache__"})


@attrs.frozen
class Source:
    path: Path
    format: Format
    size: int


@attrs.frozen
class Skip:
    """A line that was not imported, or with `line` 0 a whole file."""

    path: str
    line: int
    reason: str

    @classmethod
    def unreadable(cls, path: Path | str, error: OSError) -> "Skip":
        return cls(str(path), 0, f"cannot be read: {error.strerror}")


def hosts_history(environment: Mapping[str, str]) -> list[Path]:
    """The folders where Claude Code and Codex keep their sessions, whether or not they exist."""
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    codex = Path(environment.get("CODEX_HOME") or "~/.codex").expanduser()
    return [claude / "projects", codex / "sessions", codex / "archived_sessions"]


def find_sources(paths: Sequence[Path]) -> list[Source | Skip]:
    """Each transcript once. Raises for a named path that is missing, unreadable or in no known format."""
    found: dict[str, Source | Skip] = {}
    for path in paths:
        try:
            path = Path(os.path.abspath(path))
            for item in _walk(path) if path.is_dir() else [_named(path)]:
                found.setdefault(os.path.realpath(item.path), item)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise NotFound(f"There is no file or folder {path}. Nothing was imported.") from error
        except OSError as error:
            raise InvalidInput(f"Cannot read {path}: {error.strerror}. Nothing was imported.") from error
    return list(found.values())


def _named(path: Path) -> Source:
    path.stat()
    if not path.is_file():
        raise InvalidInput(f"{path} is a pipe or a device. Save what it gives to a file, and import that.")
    if source := _source(path, named=True):
        return source
    raise InvalidInput(
        f"{path} is in no known format. Nothing was imported. CarpeOS reads uncompressed histories of Claude Code, "
        'Codex, SpecStory and aider, and JSON Lines with a "text" in each line.'
    )


def _source(path: Path, *, named: bool) -> Source | None:
    with path.open("rb") as file:
        format = format_of(file, path, named=named)
        return Source(path, format, os.fstat(file.fileno()).st_size) if format else None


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
    if name.startswith("rollout-") and name.endswith(_COMPRESSED):
        return Skip(str(path), 0, "compressed; unpack it first")
    try:
        return _source(path, named=False) if name.endswith(_SUFFIXES) and path.is_file() else None
    except OSError as error:
        return Skip.unreadable(path, error)
