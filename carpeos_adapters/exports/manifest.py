"""The list, kept inside an export, of the files that are ours to change."""

import hashlib
import json
import re

import attrs
from cattrs import BaseValidationError, structure

from carpeos.domain.regexes import lazy_regex

_UNSAFE_PART = lazy_regex(r"\..*|.*[\\:\x00].*|", re.S)


@attrs.frozen(kw_only=True)
class Manifest:
    format: int = 1
    zones: tuple[str, ...] = ()
    records: tuple[str, ...] = ()
    files: dict[str, list[str]] = attrs.Factory(dict)
    """Each file's digest as we wrote it. While an export runs there are two, so that a crash orphans nothing."""
    behind: tuple[str, ...] = ()
    """The files that we would have changed or removed, had the person not edited them. Each is the digest of its
    path, since the name may hold erased words."""

    def dump(self) -> bytes:
        fields = attrs.asdict(self, recurse=False)
        return json.dumps(fields, ensure_ascii=False, indent=1, sort_keys=True).encode() + b"\n"


def parse_manifest(content: bytes) -> Manifest | None:
    """None when it is damaged. Anyone may have written it, so a path that leaves the folder counts as damage."""
    try:
        fields = json.loads(content)
        manifest = structure(fields, Manifest) if fields["format"] == 1 else None
    except (ValueError, LookupError, TypeError, RecursionError, BaseValidationError):
        return None
    return manifest if manifest and all(map(_is_note, manifest.files)) else None


def digest(content: bytes) -> str:
    """Line ends and a byte-order mark do not count: git and editors change those unasked."""
    return hashlib.sha256(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")).hexdigest()[:32]


def _is_note(path: str) -> bool:
    return path.endswith(".md") and not any(map(_UNSAFE_PART.fullmatch, path.split("/")))
