"""Notes when capture was off in one session, since the host's own history has what was said meanwhile."""

import os
import time
import zlib
from itertools import dropwhile

from carpeos import quick_json
from carpeos_adapters.storage.files import make_private_folder, read_or_none, write_atomically

# A host dates a prompt a little before its hook runs.
_LEAD_SECONDS = 5
_OFF, _ON = "off the record", "on the record"
_LEAD_WORDS = frozenset(
    "actually also and btw but can go going hey is it it's its just keep let's lets now oh ok okay please pls "
    "quick question so stay strictly that that's this wait we we're are".split()
)
_PAUSES = str.maketrans(dict.fromkeys(',.;:!?()[]*"\n—', ",") | {"-": " ", "’": "'"})


class SessionSwitch:
    """The file holds times alone. The hooks use this, so it is light."""

    def __init__(self, home: str, session_id: str) -> None:
        data = session_id.encode(errors="replace")
        self._path = os.path.join(home, "off-the-record", f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}")
        self._stretches: list[list[float | None]] = []
        self.is_off_by_request = False
        """The person typed "off the record", and has not taken it back."""
        if content := read_or_none(self._path):
            try:
                self._stretches, self.is_off_by_request = quick_json.loads(content)
            except (ValueError, TypeError):
                self._stretches = [[0, None]]

    @property
    def is_off(self) -> bool:
        return bool(self._stretches) and self._stretches[-1][1] is None

    def was_off_between(self, first: float, last: float) -> bool:
        return any((start or 0) <= last and (end is None or first < end) for start, end in self._stretches)

    def follow(self, prompt: str, *, is_silenced: bool) -> None:
        """Called at each event of the session. `is_silenced` is by a pause or by CARPEOS_CAPTURE."""
        by_request = self.asks_for_silence(prompt)
        if by_request == self.is_off_by_request and (by_request or is_silenced) == self.is_off:
            return
        if not self.is_off:
            self._stretches.append([time.time() - _LEAD_SECONDS, None])
        elif not (by_request or is_silenced):
            self._stretches[-1][1] = time.time()
        self.is_off_by_request = by_request
        self._save()

    def inherit(self, parents: "list[SessionSwitch]") -> None:
        """At a fork's first start. Its copies keep their times, and a request holds on. The variable does not."""
        if not parents or os.path.exists(self._path):
            return
        now = time.time()
        self._stretches = [[start, end or now] for parent in parents for start, end in parent._stretches]
        self.is_off_by_request = any(parent.is_off_by_request for parent in parents)
        self._stretches += [[now - _LEAD_SECONDS, None]] if self.is_off_by_request else []
        self._save()  # Even if empty: what a parent asks for later is not the fork's.

    def _save(self) -> None:
        make_private_folder(os.path.dirname(self._path))
        write_atomically(self._path, quick_json.dumps([self._stretches, self.is_off_by_request]).encode())

    def asks_for_silence(self, prompt: str) -> bool:
        """Whether the session is off the record from this prompt on."""
        return begins_the_silence(prompt) or (self.is_off_by_request and not ends_the_silence(prompt))


def begins_the_silence(prompt: str) -> bool:
    return _opening(prompt).startswith(_OFF) or _OFF in (*_clauses(prompt[:200]), *_clauses(prompt[-80:]))


def ends_the_silence(prompt: str) -> bool:
    """A prompt such as "on the record page, add a button" does not."""
    return _opening(prompt) == _ON or _opening(prompt).startswith((f"back {_ON}", f"{_ON} again"))


def _opening(prompt: str) -> str:
    return next(iter(_clauses(prompt[:80])), "")


def _clauses(text: str) -> list[str]:
    """Each in lower case, without the small words that lead into it."""
    parts = text.lower().replace(" - ", ",").translate(_PAUSES).split(",")
    clauses = (" ".join(dropwhile(_LEAD_WORDS.__contains__, part.strip(" '").split())) for part in parts)
    return [each for each in clauses if each]
