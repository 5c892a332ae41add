"""Turning sync on and off. The remote is checked first, so a wrong address or invite changes nothing."""

import os
from pathlib import Path

import attrs

from carpeos.app.sync.merge import under_current_key
from carpeos.app.sync.packs import OtherKey, is_pack_name, read_pack
from carpeos.errors import Damaged, InvalidInput, Unauthorized
from carpeos_adapters.crypto.keys import KEY_BYTES, keychain_account, open_keyring, save_keyring
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.home.sync.invite import Invite
from carpeos_adapters.home.sync.link import Link, read_link, remove_link, write_link
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.remotes.addresses import is_folder, open_remote
from carpeos_adapters.storage.files import make_private_folder, unavailable


def start(sync: ZoneSync, remote: str, token: str | None, *, new_key: bool = False) -> Invite:
    """On a zone that syncs already this moves it to another remote, or gives it another token."""
    before = read_link(sync.storage.folder, sync.storage.keyring)
    link = Link(remote=remote, zone=before.zone if before else sync.storage.folder.zone, token=token)
    if before and before.remote == remote:
        link = attrs.evolve(before, token=token or before.token)
    if is_folder(remote):
        _make_folder(remote, sync.storage.folder.home)
    invite = Invite(os.urandom(KEY_BYTES) if new_key else open_keyring(sync.storage.folder).current, link)
    fits = _key_fits(invite)
    if fits is False:
        raise InvalidInput(
            f"The remote already holds zone {link.zone} under another key. To share that memory, give its invite to"
            " `carpeos sync join`; to keep them apart, choose another folder."
        )
    if not new_key and not fits:
        sync.run("greet", link=link)
    _adopt(sync, invite)
    if new_key:
        sync.run("greet")
    return invite


def check_invite(invite: Invite) -> bool:
    """Returns whether the remote holds the zone. It may be wiped, or still on its way, and that is no error."""
    if (fits := _key_fits(invite)) is False:
        raise Unauthorized(
            "The invite's key does not open what the remote holds. Run `carpeos sync invite` on a device that syncs"
            " there; nothing was changed."
        )
    return bool(fits)


def join(sync: ZoneSync, invite: Invite) -> None:
    """Takes an invite that has been checked. What the zone holds is sealed again, under the same ids."""
    folder = sync.storage.folder
    if sync.is_on and open_keyring(folder).current != invite.key:
        raise InvalidInput(
            f"Zone {folder.zone} already syncs under another key. Join in a zone of its own with --trust-zone,"
            " or run `carpeos sync leave` first to merge the two."
        )
    _adopt(sync, invite)


def invite_to(sync: ZoneSync) -> Invite:
    return Invite(open_keyring(sync.storage.folder).current, sync.link())


def leave(sync: ZoneSync) -> None:
    """The zone keeps all that it holds, and so does the remote."""
    with sync.locked():
        remove_link(sync.storage.folder)
        sync.replica.forget_remote()


def _adopt(sync: ZoneSync, invite: Invite) -> None:
    with sync.locked(), sync.storage.store.locked():
        keyring = open_keyring(sync.storage.folder)
        if keyring.current != invite.key:
            # Until the new link is written, the old remote must get nothing under the new key.
            remove_link(sync.storage.folder)
            sync.replica.forget_remote()
            save_keyring(
                sync.storage.folder, keyring.with_current(invite.key), account=keychain_account(sync.storage.folder)
            )
            sync.storage.vault.reload()
            sync.storage.store.rewrite(lambda entry: under_current_key(sync.storage.vault, entry))
        write_link(sync.storage.folder, keyring, invite.link)


def _key_fits(invite: Invite) -> bool | None:
    """None when the remote holds no whole pack that could tell."""
    link, vault = invite.link, NaClVault(invite.key)
    remote, fits = open_remote(link.remote, link.token), None
    for path in remote.names(link.prefix):
        name = path.removeprefix(link.prefix)
        if is_pack_name(name) and (data := remote.get(path)) is not None:
            try:
                read_pack(vault, name, data)
            except OtherKey:
                fits = False
            except Damaged:
                continue
            else:
                return True
    return fits


def _make_folder(path: str, home: str) -> None:
    if Path(home).resolve().is_relative_to(Path(path).resolve()):
        raise InvalidInput("That folder holds the CarpeOS home, and with it the keys. Choose a folder apart from it.")
    try:
        make_private_folder(path)
    except OSError as error:
        raise unavailable("make", path, error) from error
