"""Reads one rule file from the disk."""

import json
import os
import posixpath
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import attrs

from carpeos.domain.rule_file import RuleFile
from carpeos.errors import InvalidInput
from carpeos_adapters.git import folder_in
from carpeos_adapters.rule_files.followed import Listed, root_of
from carpeos_adapters.rule_files.names import folder_ruled_by, layout_of
from carpeos_adapters.rule_files.probes import MAX_BYTES, content_of
from carpeos_adapters.transcripts.lines import UNDECODABLE


def read_rule_file(listed: Listed) -> RuleFile:
    """A file that cannot be read has no lines, and says why."""
    from carpeos_adapters.rule_files.statements import folder_of_globs, includes_in, lines_in, superseded_by

    file = RuleFile(place=listed.place, path=listed.path, changed_at=datetime.fromtimestamp(0, UTC))
    try:
        if leads_elsewhere(listed):
            raise InvalidInput("it is now a link to another file")
        text = re.sub(r"\r+\n|\r", "\n", decoded(content_of(listed.location))[0].removeprefix("\ufeff"))
        changed_at = datetime.fromtimestamp(os.path.getmtime(listed.location), UTC)
    except FileNotFoundError:
        return file
    except (OSError, InvalidInput) as error:
        return attrs.evolve(file, problem=getattr(error, "strerror", None) or str(error))
    beside = posixpath.dirname(listed.path)
    return attrs.evolve(
        file,
        changed_at=changed_at,
        supersedes=superseded_by(text) if layout_of(listed.path) == "decision" else (),
        lines=tuple(lines_in(text, layout_of(listed.path) or "rules")),
        folder=posixpath.join(folder_ruled_by(listed.path) or "", folder_of_globs(text) or "").strip("/") or None,
        includes=tuple(
            posixpath.normpath(posixpath.join(beside, os.path.expanduser(each))) for each in includes_in(text)
        ),
    )


def with_supersessions(files: Sequence[RuleFile]) -> list[RuleFile]:
    """A record that a later one supersedes is often left as it was."""
    replaced = {
        (file.place, posixpath.dirname(file.path), number)
        for file in files
        for number in file.supersedes
        if file.lines and number != _number_of(file)
    }
    return [
        attrs.evolve(file, lines=tuple(attrs.evolve(line, standing="outdated") for line in file.lines))
        if (file.place, posixpath.dirname(file.path), _number_of(file)) in replaced
        else file
        for file in files
    ]


def _number_of(record: RuleFile) -> int | None:
    found = re.match(r"(?i)(?:adr[_-]?)?(\d+)", posixpath.basename(record.path))
    return int(found[1]) if found else None


def leads_elsewhere(listed: Listed) -> bool:
    """A commit can turn a rule file into a link to anything on this machine. Only one to another rule file is taken."""
    real = os.path.realpath(listed.location)
    inside = folder_in(root_of(listed.place), real)
    return real not in (listed.location, listed.target) and not (inside and layout_of(inside))


def decoded(content: bytes) -> tuple[str, str]:
    """The text, and the encoding that gives back the same bytes."""
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"it is larger than {MAX_BYTES:,} bytes")
    encoding = json.detect_encoding(content).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if content.startswith(b"\xff") else "-be"
    try:
        return content.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"line {line} is {UNDECODABLE.removesuffix(', and import that')}") from None
