"""Turns that began and have not ended. A host that is killed or interrupted runs no hook at a turn's end.

So the capture hook leaves a sealed note at each prompt, and takes it away at the turn's end. The note names the
transcript, and holds nothing that was said. The hooks use this, so it is light.
"""

import os
import time
import zlib

from carpeos import quick_json
from carpeos.errors import Damaged
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import SUFFIX, Envelope, deliver, sealed_for, tickets_in
from carpeos_adapters.storage.files import make_private_folder, read_or_none, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos_adapters.crypto.keys import Keyring

_KEPT_SECONDS = 30 * 24 * 3600


def follow(folder: ZoneFolder, envelope: Envelope, session: str, transcript: str, *, is_open: bool) -> None:
    note = os.path.join(folder.open_turns, f"{zlib.crc32(session.encode(errors='replace')):08x}{SUFFIX}")
    if not is_open:
        remove(note)
    elif transcript:
        closing = {"hook_event_name": "SessionEnd", "session_id": session, "cwd": envelope["cwd"]}
        sealed = sealed_for(folder, envelope, quick_json.dumps(closing | {"transcript_path": transcript}).encode())
        make_private_folder(folder.open_turns)
        write_atomically(note, sealed, durable=False)


def collect(folder: ZoneFolder, settings: Settings, keyring: "Keyring", cwd: str | None = None) -> None:
    """Spools a capture for each open turn, in that checkout or any, whose transcript has grown since it was read."""
    here = (checkout.worktree or checkout.path) if cwd and (checkout := find_checkout(cwd)) else cwd
    for path in (os.path.join(folder.open_turns, name) for name in tickets_in(folder.open_turns)):
        from contextlib import suppress

        from carpeos_adapters.crypto.captures import unseal_capture

        # Whatever is wrong with a note, `carpeos import` still finds the turn.
        with suppress(OSError, Damaged):
            if (read_at := os.path.getmtime(path)) < time.time() - _KEPT_SECONDS:
                remove(path)
                continue
            envelope, payload = unseal_capture(read_or_none(path) or b"", keyring)
            is_here = here in (None, envelope.get("worktree") or envelope.get("checkout") or envelope["cwd"])
            if is_here and (written_at := _written_at(quick_json.loads(payload)["transcript_path"])) > read_at:
                deliver(folder.home, settings, envelope | {"received_at": time.time()}, payload)
                os.utime(path, (written_at + 1e-3,) * 2)


def _written_at(transcript: str) -> float:
    """A database's latest rows are in its write-ahead log."""
    log = f"{transcript}-wal"
    return max(os.path.getmtime(transcript), os.path.getmtime(log) if os.path.exists(log) else 0)
