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
from carpeos_adapters.home.sync.link import Link, is_linked, read_link, remove_link, write_link
from carpeos_adapters.home.sync.run import link_of, sync, sync_lock
from carpeos_adapters.remotes.addresses import is_folder, open_remote
from carpeos_adapters.storage.files import make_private_folder, unavailable
from carpeos_adapters.wiring import OpenZone


def start(zone: OpenZone, remote: str, token: str | None, *, new_key: bool = False) -> Invite:
    """On a zone that syncs already this moves it to another remote, or gives it another token."""
    before = read_link(zone.folder, zone.keyring)
    link = Link(remote=remote, zone=before.zone if before else zone.folder.zone, token=token)
    if before and before.remote == remote:
        link = attrs.evolve(before, token=token or before.token)
    if is_folder(remote):
        _make_folder(remote, zone.folder.home)
    invite = Invite(os.urandom(KEY_BYTES) if new_key else open_keyring(zone.folder).current, link)
    fits = _key_fits(invite)
    if fits is False:
        raise InvalidInput(
            f"The remote already holds zone {link.zone} under another key. To share that memory, give its invite to"
            " `carpeos sync join`; to keep them apart, choose another folder."
        )
    if not new_key and not fits:
        sync(zone, "greet", link=link)
    _adopt(zone, invite)
    if new_key:
        sync(zone, "greet")
    return invite


def check_invite(invite: Invite) -> bool:
    """Returns whether the remote holds the zone. It may be wiped, or still on its way, and that is no error."""
    if (fits := _key_fits(invite)) is False:
        raise Unauthorized(
            "The invite's key does not open what the remote holds. Run `carpeos sync invite` on a device that syncs"
            " there; nothing was changed."
        )
    return bool(fits)


def join(zone: OpenZone, invite: Invite) -> None:
    """Takes an invite that has been checked. What the zone holds is sealed again, under the same ids."""
    if is_linked(zone.folder) and open_keyring(zone.folder).current != invite.key:
        raise InvalidInput(
            f"Zone {zone.folder.zone} already syncs under another key. Join in a zone of its own with --trust-zone,"
            " or run `carpeos sync leave` first to merge the two."
        )
    _adopt(zone, invite)


def invite_to(zone: OpenZone) -> Invite:
    return Invite(open_keyring(zone.folder).current, link_of(zone))


def leave(zone: OpenZone) -> None:
    """The zone keeps all that it holds, and so does the remote."""
    with sync_lock(zone):
        remove_link(zone.folder)
        zone.memory.replica().forget_remote()


def _adopt(zone: OpenZone, invite: Invite) -> None:
    with sync_lock(zone), zone.store.locked():
        keyring = open_keyring(zone.folder)
        if keyring.current != invite.key:
            # Until the new link is written, the old remote must get nothing under the new key.
            remove_link(zone.folder)
            zone.memory.replica().forget_remote()
            save_keyring(zone.folder, keyring.with_current(invite.key), account=keychain_account(zone.folder))
            zone.vault.reload()
            zone.store.rewrite(lambda entry: under_current_key(zone.vault, entry))
        write_link(zone.folder, keyring, invite.link)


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
