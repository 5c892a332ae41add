"""Locks a key file with a secret that the OS keychain holds.

The keys themselves stay in the file, so adding one is a single atomic write, and copies of a home do not disturb
each other.
"""

import os
import sys

from carpeos import quick_json
from carpeos.errors import KeyUnavailable
from carpeos_adapters.crypto.aead import seal, unseal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "carpeos"
REMEDY = (
    "`carpeos keys recover` puts the key back from its recovery code, `carpeos backup restore` from a backup, and"
    " `carpeos sync join` from an invite. No new key was made."
)
_CONTEXT = b"carpeos 1 keychain"
_SECRET_BYTES = 32
_UNATTENDED_SECONDS = 2


class KeyLost(KeyUnavailable):
    """The key file or its secret is gone or damaged. Unlike a locked keychain, that will not pass by itself."""


def new_account(zone: str) -> str:
    """Puts a new secret in the keychain, and makes sure that it is there."""
    account, secret = f"{zone}-{os.urandom(6).hex()}", os.urandom(_SECRET_BYTES)
    try:
        backend = _keychain()
        # A chain of backends would fall back on a plain file.
        backend = next(iter(getattr(backend, "backends", ())), backend)
        name = f"{type(backend).__module__}.{type(backend).__name__}"
        # `keyring` itself recommends no backend with a priority under 1.
        is_real = backend.priority >= 1 and not name.startswith("keyrings.alt.") and "plain" not in name.lower()
        if is_real:
            backend.set_password(SERVICE, account, secret.hex())
    except Exception as error:
        raise _unusable(error) from error
    if not is_real:
        raise KeyUnavailable(
            f"This machine has no OS keychain that works: `keyring` would use {name}, which keeps secrets in a plain"
            " file or not at all. The key stays in its file."
        )
    if _secret(account) != secret:
        raise KeyUnavailable("This machine's keychain does not keep what it is given. The key stays in its file.")
    return account


def account_in(content: bytes) -> str | None:
    """The keychain entry that a key file is locked with, if any."""
    try:
        return str(quick_json.loads(content)["keychain"])
    except (ValueError, LookupError, TypeError):
        return None


def lock(keys: bytes, account: str) -> bytes:
    sealed = seal(_secret(account), keys, _CONTEXT)
    return quick_json.dumps({"format": 1, "keychain": account, "sealed": sealed.hex()}).encode()


def unlock(content: bytes) -> bytes:
    """Raises ValueError for a damaged file."""
    stored = quick_json.loads(content)
    keys = unseal(_secret(str(stored["keychain"])), bytes.fromhex(str(stored.get("sealed"))), _CONTEXT)
    if keys is None:
        raise ValueError("the keychain's secret does not open the file")
    return keys


def _keychain() -> "KeyringBackend":
    import keyring

    # Cron, and hosts that filter the environment, leave out the address of the desktop's session bus.
    if sys.platform == "linux" and os.path.exists(bus := f"/run/user/{os.getuid()}/bus"):
        os.environ.setdefault("DBUS_SESSION_BUS_ADDRESS", f"unix:path={bus}")
    return keyring.get_keyring()


def _look_up(account: str) -> str | None:
    """A locked keychain asks for its password. Only a command in a terminal waits for that; a hook must not."""
    import threading
    from concurrent.futures import Future

    backend, answer = _keychain(), Future[str | None]()

    def ask() -> None:
        try:
            answer.set_result(backend.get_password(SERVICE, account))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result(None if sys.stderr and sys.stderr.isatty() else _UNATTENDED_SECONDS)


def _secret(account: str) -> bytes:
    try:
        secret = _look_up(account)
    except Exception as error:
        from keyring.errors import NoKeyringError

        if not isinstance(error, NoKeyringError):
            raise _unusable(error) from error
        secret = None
    if secret is None:
        raise KeyLost(f"The OS keychain has no entry {account!a} under `{SERVICE}`. {REMEDY}")
    return bytes.fromhex(secret)


def _unusable(error: Exception) -> KeyUnavailable:
    # Each backend raises errors of its own, D-Bus's and the Security framework's among them.
    return KeyUnavailable(
        f"The OS keychain is locked or does not answer ({type(error).__name__}). Nothing was changed."
    )
