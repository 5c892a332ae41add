"""Tombstones: what a person has erased, so that no import, pull or offline device brings it back."""

import hashlib
import unicodedata
import zlib
from collections.abc import Iterator

import attrs

from carpeos.domain.events import Event, PersonsAct, Spoken, When
from carpeos.domain.project import place_key


@attrs.frozen(kw_only=True)
class Erasure(PersonsAct):
    ids: tuple[str, ...] = ()
    """Of evidence, origins, observations, claims or single events. Erased for good."""
    within: tuple[str, ...] = ()
    """Session and place keys. All that was said there up to `recorded_at` is erased, on whichever device it lies."""
    matching: tuple[str, ...] = ()
    """Fingerprints of the text that was named, so that an import brings in no earlier turn which holds it."""


def searchable(text: str) -> str:
    """The form in which `forget` compares text: whatever its case, width, spacing and invisible characters."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    if not plain.isascii():
        plain = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    return " ".join(plain.split())


def fingerprint(text: str) -> str:
    return _fingerprint(searchable(text).encode())


def _fingerprint(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data) & 0xFFFF}:{hashlib.sha256(data).hexdigest()[:16]}"


def _holds(data: bytes, wanted: str) -> bool:
    length, quick = map(int, wanted.split(":")[:2])
    windows = (data[start : start + length] for start in range(len(data) - length + 1))
    return any(zlib.crc32(window) & 0xFFFF == quick and _fingerprint(window) == wanted for window in windows)


class Tombstones:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._until: dict[str, When] = {}
        self._matching: dict[str, When] = {}
        self.latest: When | None = None

    def __bool__(self) -> bool:
        return bool(self._ids or self._until or self._matching)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __contains__(self, an_id: str) -> bool:
        return an_id in self._ids

    @property
    def erases_places(self) -> bool:
        return any(key.startswith("plc_") for key in self._until)

    def add(self, erasure: Erasure) -> None:
        self._ids.update(erasure.ids)
        when = erasure.when
        self.latest = max(when, self.latest or when)
        for keys, until in ((erasure.within, self._until), (erasure.matching, self._matching)):
            for key in keys:
                until[key] = max(when, until.get(key, when))

    def add_id(self, an_id: str) -> None:
        self._ids.add(an_id)

    def covers(self, event: Event) -> bool:
        if event.id in self._ids or not self._ids.isdisjoint(event.about):
            return True
        if not self._until or not isinstance(event, Spoken):
            return False
        keys = (event.session, event.place and place_key(event.place))
        return any(key in self._until and event.when <= self._until[key] for key in keys)

    def match(self, text: str, when: When) -> bool:
        """Whether it holds text that was named in a later erasure. Too slow to ask of a whole log."""
        wanted = [each for each, until in self._matching.items() if when <= until]
        data = searchable(text).encode() if wanted else b""
        return any(_holds(data, each) for each in wanted)
