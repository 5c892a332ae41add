"""`carpeos keys`: where a zone's key is kept."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain


@click.group("keys")
def command() -> None:
    """Keep a zone's key in a file, or under the OS keychain."""


@command.command()
@invoked
def status(invocation: Invocation) -> None:
    """Where the key is. The key itself is never shown."""
    _report(invocation)


@command.command()
@click.argument("provider", type=click.Choice(["file", "keychain"]))
@invoked
def use(invocation: Invocation, provider: str) -> None:
    """Move the key.

    With `file`, the home holds everything and can be copied. With `keychain`, a copy opens only on this machine,
    so keep a backup or an invite.
    """
    from carpeos_adapters.crypto.keychain import new_account
    from carpeos_adapters.crypto.keys import keychain_account, open_keyring, save_keyring

    folder = invocation.storage.folder
    account = None if provider == "file" else keychain_account(folder) or new_account(folder.zone)
    with invocation.storage.store.locked():
        save_keyring(folder, open_keyring(folder), account=account)
    _report(invocation)


def _report(invocation: Invocation) -> None:
    from carpeos_adapters.crypto.keychain import SERVICE
    from carpeos_adapters.crypto.keys import key_id, keychain_account

    folder, current = invocation.storage.folder, key_id(invocation.storage.keyring.current).hex()
    account = keychain_account(folder)
    data = {
        "trust_zone_id": folder.zone,
        "provider": "keychain" if account else "file",
        "key_id": current,
        "key_file": folder.key,
        "keychain_account": account,
    }
    locked = f", locked by the OS keychain's entry {account} under `{SERVICE}`" if account else ""
    invocation.emit(data, plain(f"Key {current} of zone {folder.zone} is in {folder.key}{locked}."))
