"""Locks a key file with a secret that the OS keychain holds.

The keys themselves stay in the file, so adding one is a single atomic write, and copies of a home do not disturb
each other.
"""

import json
import os

from carpeos.errors import KeyUnavailable
from carpeos_adapters.crypto.aead import seal, unseal

SERVICE = "carpeos"
_CONTEXT = b"carpeos 1 keychain"
_SECRET_BYTES = 32


def new_account(zone: str) -> str:
    """Puts a new secret in the keychain, and makes sure that it is there."""
    account, secret = f"{zone}-{os.urandom(6).hex()}", os.urandom(_SECRET_BYTES)
    try:
        import keyring

        keyring.set_password(SERVICE, account, secret.hex())
        is_kept = keyring.get_password(SERVICE, account) == secret.hex()
    except Exception as error:
        raise _unusable(error) from error
    if not is_kept:
        raise KeyUnavailable("This machine's keychain does not keep what it is given. The key stays in its file.")
    return account


def account_in(content: bytes) -> str | None:
    """The keychain entry that a key file is locked with, if any."""
    try:
        return str(json.loads(content)["keychain"])
    except (ValueError, LookupError, TypeError):
        return None


def lock(keys: bytes, account: str) -> bytes:
    sealed = seal(_secret(account), keys, _CONTEXT)
    return json.dumps({"format": 1, "keychain": account, "sealed": sealed.hex()}).encode()


def unlock(content: bytes) -> bytes:
    """Raises ValueError for a damaged file."""
    stored = json.loads(content)
    keys = unseal(_secret(str(stored["keychain"])), bytes.fromhex(str(stored.get("sealed"))), _CONTEXT)
    if keys is None:
        raise ValueError("the keychain's secret does not open the file")
    return keys


def _secret(account: str) -> bytes:
    try:
        import keyring

        secret = keyring.get_password(SERVICE, account)
    except Exception as error:
        raise _unusable(error) from error
    if secret is None:
        raise KeyUnavailable(
            f"The OS keychain has no entry {account!a} under `{SERVICE}`. On the machine that has it, run"
            " `carpeos keys use file` before copying the home; or restore a backup into a new home."
        )
    return bytes.fromhex(secret)


def _unusable(error: Exception) -> KeyUnavailable:
    # Each backend raises errors of its own, D-Bus's and the Security framework's among them.
    return KeyUnavailable(
        f"The OS keychain is locked, or this machine has none ({type(error).__name__}). Nothing was changed."
    )
