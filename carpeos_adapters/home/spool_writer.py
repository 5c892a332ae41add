"""The capture hook's half of the spool: seal a payload to a zone's public key, and make it durable."""

import os
import time

from carpeos import quick_json
from carpeos_adapters.crypto.primitives import seal_box
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.storage.files import make_private_folder, read_or_none, write_atomically

SUFFIX = ".sealed"
_KEY_BYTES = 32
_OVERTAKING_SECONDS = 5
"""Two hooks that run at once may finish in either order."""
_STEP_SECONDS = 0.001

Envelope = dict[str, object]


def deliver(
    home: str, settings: Settings, envelope: Envelope, payload: bytes, said_at: float | None = None, label: str = ""
) -> ZoneFolder | None:
    """Returns the zone that took the capture, or None when none may. `said_at` is for one that has waited.

    `label` ends the capture's name.
    """
    routes = Routes(settings, str(envelope.get("zone") or ""))
    folders = [str(envelope[name]) for name in ("cwd", "checkout") if envelope.get(name)]
    window = envelope.get("window")
    if (zone := routes.route(*folders, said_at=said_at)) is None or (
        isinstance(window, list) and not routes.agree_on(window)
    ):
        return None
    folder = ZoneFolder(home, zone)
    received_at, latest = float(str(envelope["received_at"])), _latest_capture(folder) + _STEP_SECONDS
    # The clock was put back since, so its time would put these words before those.
    is_behind = said_at is None and latest > received_at + _OVERTAKING_SECONDS
    _drop(folder, folder.spool, envelope | {"not_before": latest} if is_behind else envelope, payload, label)
    try:  # noqa: SIM105 (contextlib is slow to import)
        write_atomically(folder.latest_capture, b"%f" % max(received_at, latest), durable=False)
    except OSError:
        pass
    return folder


def park(home: str, envelope: Envelope, payload: bytes) -> None:
    """For when the settings cannot be read: the capture waits until its folder's rule is known."""
    folder = ZoneFolder(home, DEFAULT_ZONE)
    _drop(folder, folder.unrouted, envelope, payload)


def tickets_in(spool: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(spool) if name.endswith(SUFFIX))
    except (FileNotFoundError, NotADirectoryError):
        return []


def sealed_for(folder: ZoneFolder, envelope: Envelope, payload: bytes) -> bytes:
    return seal_box(quick_json.dumps(envelope).encode() + b"\n" + payload, _public_key(folder))


def _latest_capture(folder: ZoneFolder) -> float:
    try:
        return float(read_or_none(folder.latest_capture) or 0)
    except (OSError, ValueError):
        return 0


def _drop(folder: ZoneFolder, spool: str, envelope: Envelope, payload: bytes, label: str = "") -> None:
    sealed = sealed_for(folder, envelope, payload)
    make_private_folder(spool)
    write_atomically(os.path.join(spool, f"{time.time_ns():020d}-{os.urandom(4).hex()}{label}{SUFFIX}"), sealed)


def _public_key(folder: ZoneFolder) -> bytes:
    published = read_or_none(folder.public_key) or b""
    if len(published) == 2 * _KEY_BYTES and published[:_KEY_BYTES] == published[_KEY_BYTES:]:
        return published[:_KEY_BYTES]
    from carpeos_adapters.crypto.keys import open_keyring

    return open_keyring(folder).spool_keys[0]
