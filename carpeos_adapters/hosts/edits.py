"""Looks up in a host's own transcript which lines an edit added. CarpeOS stores an edit's paths, and never its text."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from carpeos.domain.secrets import mask_secrets
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.tool_call import PATCH_HEADINGS
from carpeos_adapters.transcripts.fields import Fields, parsed
from carpeos_adapters.transcripts.times import time_or_none

_MOST_LINES, _LONGEST_LINE, _LONGEST_EDIT = 6, 160, 40
_HOLDS_SECRETS = (".env", "secret", "credential", ".pem", ".key", ".npmrc", ".netrc", ".pypirc", ".tfvars")


def lines_added(host: Host, session: str, paths: Sequence[str], start: float, end: float) -> list[str]:
    """A few from each edit of those files between those times. None once the host has deleted the transcript."""
    endings = tuple(f"/{path}" for path in paths if not any(sign in path.lower() for sign in _HOLDS_SECRETS))
    transcript = next((file for an_id, file in host.transcripts() if an_id == session), None) if endings else None
    lines = _lines_naming(transcript, endings, start, end) if transcript else ()
    found = chain(host.edits_between(session, start, end) if endings else (), *map(host.edits_in, lines))
    edits = [
        [line.strip()[:_LONGEST_LINE] for line in mask_secrets("\n".join(added)).split("\n") if _says_something(line)]
        for path, added in found
        if f"/{path}".replace("\\", "/").endswith(endings) and len(added) <= _LONGEST_EDIT
    ]
    chosen = [*dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*edits))))][:_MOST_LINES]
    return [line for line in dict.fromkeys(chain.from_iterable(edits)) if line in chosen]


def _lines_naming(transcript: "os.PathLike[str]", paths: Sequence[str], start: float, end: float) -> Iterator[Fields]:
    names = [os.path.basename(path).encode() for path in paths]
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        for line in (Fields(parsed(data)) for data in file if any(name in data for name in names)):
            if (time := time_or_none(line.get("timestamp"))) and start <= time.timestamp() <= end:
                yield line


def added_by_replacement(arguments: Fields) -> list[str]:
    """The new lines of a call that writes a file, or replaces one text in it with another."""
    before = set(map(str.strip, arguments.text("old_string", "old_text").splitlines()))
    after = arguments.text("new_string", "new_text", "content").splitlines()
    return [line for line in after if line.strip() not in before]


def added_by_patch(patch: str) -> Iterator[tuple[str, list[str]]]:
    """Each file in a patch for `apply_patch`, with its new lines."""
    added: dict[str, list[str]] = {}
    path = ""
    for text in patch.splitlines():
        if text.startswith(PATCH_HEADINGS):
            path = text.partition(":")[2].strip()
        elif text.startswith("+"):
            added.setdefault(path, []).append(text[1:])
    return iter(added.items())


def _says_something(line: str) -> bool:
    return sum(map(str.isalnum, line)) > 2
