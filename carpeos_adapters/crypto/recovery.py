"""Recovery codes, and putting a zone's key back."""

import hashlib
import os
import re
import subprocess
import sys
from base64 import b32decode, b32encode
from contextlib import suppress

from carpeos.errors import InvalidInput, KeyUnavailable
from carpeos_adapters.crypto.keychain import KeyLost, new_account
from carpeos_adapters.crypto.keys import (
    KEY_BYTES,
    Keyring,
    is_new,
    key_id,
    keychain_account,
    open_keyring,
    published_key,
    save_keyring,
)
from carpeos_adapters.crypto.vault import MAGIC
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.sync.link import remove_link
from carpeos_adapters.storage.files import make_private_folder, read_or_none, write_atomically
from carpeos_adapters.storage.lock import file_lock

_CHECK_BYTES = 3
_READ_SECONDS = 3
# What a desktop session sets, and a timer lacks.
_SESSION_VARIABLES = ("DBUS_", "DISPLAY", "WAYLAND_", "XDG_CURRENT_", "XDG_RUNTIME_", "XDG_SESSION_", "KDE_", "GNOME_")
_READ_KEY = (
    "import sys; from carpeos_adapters.crypto.keys import ZoneFolder, open_keyring;"
    " open_keyring(ZoneFolder(*sys.argv[1:]))"
)


def recovery_code(keyring: Keyring) -> str:
    keys = b"".join(keyring.keys)
    letters = b32encode(keys + _check(keys)).decode().rstrip("=")
    return "-".join(letters[start : start + 8] for start in range(0, len(letters), 8))


def keyring_in(code: str) -> Keyring:
    """Whatever its case and spacing, and with 0, 1 and 8 read as the letters that they resemble."""
    letters = re.sub(r"[\W_]", "", code).upper().translate(str.maketrans("018", "OIB"))
    with suppress(ValueError):
        content = b32decode(letters + "=" * (-len(letters) % 8))
        keys = content[:-_CHECK_BYTES]
        if keys and len(keys) % KEY_BYTES == 0 and content.endswith(_check(keys)):
            return Keyring(*(keys[start : start + KEY_BYTES] for start in range(0, len(keys), KEY_BYTES)))
    raise InvalidInput("The recovery code is cut short or mistyped. Give all of it; nothing was changed.")


def protect_new_zone(folder: ZoneFolder) -> str | None:
    """Makes the zone. Returns its recovery code if it is new and its key went under the OS keychain.

    The key stays in its file where there is no keychain, or none that a hook and a timer can read in time.
    """
    was_new, keyring = is_new(folder), open_keyring(folder)
    if not was_new:
        return None
    try:
        account = new_account(folder.zone)
    except KeyUnavailable:
        return None
    with file_lock(f"{folder.database}.lock", _READ_SECONDS):
        save_keyring(folder, keyring, account=account)
        is_readable = False
        try:
            is_readable = _is_readable_unattended(folder)
        finally:
            if not is_readable:
                save_keyring(folder, keyring, account=None)
    return recovery_code(keyring) if is_readable else None


def put_back_keyring(folder: ZoneFolder, given: Keyring) -> bool:
    """Gives a zone those keys that it lacks and that its data is sealed with. Returns whether the key file changed."""
    if is_new(folder):
        make_private_folder(folder.spool)
        write_atomically(folder.key, given.to_json(), replace=False)
        return True
    with file_lock(f"{folder.database}.lock", 60):
        try:
            present = open_keyring(folder)
        except KeyLost:
            return _replace_lost(folder, given)
        # The keys that were put back may have been from before the zone took another.
        lacking = [key for key in given.keys if key not in present.keys and _seals_the_log(folder, key)]
        if lacking:
            save_keyring(folder, Keyring(*present.keys, *lacking), account=keychain_account(folder))
        return bool(lacking)


def _replace_lost(folder: ZoneFolder, given: Keyring) -> bool:
    has_first_key = read_or_none(folder.public_key) == published_key(given)
    if not has_first_key and not any(_seals_the_log(folder, key) for key in given.keys):
        return False
    if content := read_or_none(folder.key):
        write_atomically(folder.damaged_key, content)
    if not has_first_key:
        # An invite has only the newest key. These two go with the oldest, and are made again.
        remove_link(folder)
    save_keyring(folder, given, account=None)
    if not has_first_key:
        write_atomically(folder.public_key, published_key(given))
    return True


def _seals_the_log(folder: ZoneFolder, key: bytes) -> bool:
    header = re.compile(re.escape(MAGIC) + b"." + re.escape(key_id(key)), re.S)
    return any(header.search(read_or_none(path) or b"") for path in (folder.database, f"{folder.database}.wal"))


def _is_readable_unattended(folder: ZoneFolder) -> bool:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_SESSION_VARIABLES)}
    command = [sys.executable, "-P", "-c", _READ_KEY, folder.home, folder.zone]
    try:
        return subprocess.run(command, env=environment, capture_output=True, timeout=_READ_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _check(keys: bytes) -> bytes:
    return hashlib.sha256(keys).digest()[:_CHECK_BYTES]
