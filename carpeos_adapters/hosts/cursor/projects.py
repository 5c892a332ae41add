"""Finds the folder that one of `~/.cursor/projects` is for. Its name is the path, with dashes for all punctuation."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from carpeos_adapters.transcripts.fields import Fields, parsed_file
from carpeos_adapters.transcripts.workspaces import path_of


def folder_of_project(project: Path) -> str | None:
    """None unless Cursor noted the folder, or exactly one on this machine has such a name."""
    if noted := path_of(Fields(parsed_file(str(project / ".workspace-trusted"))).get("workspacePath")):
        return noted
    words = _words_of(project.name)
    root, words = (f"{words[0].upper()}:\\", words[1:]) if words and os.name == "nt" else ("/", words)
    found = list(islice(_folders_spelled(root, words), 2)) if words else []
    return found[0] if len(found) == 1 else None


def _words_of(name: str) -> list[str]:
    return re.findall("[A-Za-z0-9]+", name)


def _folders_spelled(folder: str, words: list[str]) -> Iterator[str]:
    """A name in another script has no words, so a folder and its subfolder may be spelled alike."""
    if not words:
        yield folder
    with suppress(OSError):
        for name in os.listdir(folder):
            own, path = _words_of(name), os.path.join(folder, name)
            if own == words[: len(own)] and os.path.isdir(path) and (own or not os.path.islink(path)):
                yield from _folders_spelled(path, words[len(own) :])
