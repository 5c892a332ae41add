"""`carpeos keys`: where a zone's key is kept, and how it is put back."""

import click

from carpeos.errors import InvalidInput
from carpeos_adapters.crypto.keychain import SERVICE, KeyLost, new_account
from carpeos_adapters.crypto.keys import Keyring, key_id, keychain_account, open_keyring, save_keyring
from carpeos_adapters.crypto.recovery import keyring_in, put_back_keyring, recovery_code
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note, plain
from carpeos_cli.questions import read_secret


@click.group("keys")
def command() -> None:
    """See or change where a zone's key is kept."""


@command.command()
@invoked
def status(invocation: Invocation) -> None:
    """Where the key is. The key itself is not shown."""
    _report(invocation)


@command.command()
@click.argument("provider", type=click.Choice(["file", "keychain"]))
@invoked
def use(invocation: Invocation, provider: str) -> None:
    """Move the key.

    With `file`, the home holds everything and can be copied. With `keychain`, a copy opens only on this machine,
    or with the recovery code.
    """
    folder = invocation.storage.folder
    account = None if provider == "file" else keychain_account(folder) or new_account(folder.zone)
    with invocation.storage.store.locked():
        save_keyring(folder, open_keyring(folder), account=account)
    _report(invocation)
    if account and not invocation.as_json:
        note("Keep what `carpeos keys recovery-code` prints: it opens this zone if the keychain is lost.")


@command.command("recovery-code")
@invoked
def show_recovery_code(invocation: Invocation) -> None:
    """Print the recovery code. It holds the key: treat it as a password."""
    code = recovery_code(invocation.storage.keyring)
    invocation.emit({"recovery_code": code, "trust_zone_id": invocation.storage.folder.zone}, code)


@command.command()
@invoked
def recover(invocation: Invocation) -> None:
    """Put a lost or damaged key back from its recovery code, which is read from stdin."""
    code = read_secret(invocation, "Recovery code")
    folder, given = invocation.outlook.zone_in(invocation.home), keyring_in(code)
    if not put_back_keyring(folder, given) and not _holds(folder, given):
        raise InvalidInput(f"That is not the code of zone {folder.zone}. Name its zone with --trust-zone.")
    _report(invocation)


def _holds(folder: ZoneFolder, given: Keyring) -> bool:
    try:
        return given.current in open_keyring(folder).keys
    except KeyLost:
        return False


def _report(invocation: Invocation) -> None:
    folder, current = invocation.storage.folder, key_id(invocation.storage.keyring.current).hex()
    account = keychain_account(folder)
    data = {
        "trust_zone_id": folder.zone,
        "provider": "keychain" if account else "file",
        "key_id": current,
        "key_file": folder.key,
        "keychain_account": account,
    }
    locked = f", locked by the OS keychain's entry {account} under `{SERVICE}`" if account else ", beside the data"
    invocation.emit(data, plain(f"Key {current} of zone {folder.zone} is in {folder.key}{locked}."))
