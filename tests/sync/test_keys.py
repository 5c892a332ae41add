import os
import shutil

import attrs
import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from carpeos.errors import Damaged, KeyUnavailable
from carpeos_adapters.crypto.keys import Keyring, open_keyring
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.home.layout import ZoneFolder
from tests.support import files_holding

CENTS = "Prices are stored in cents."
OLD, NEW = bytes(32), bytes(range(32))
EVENT = "evt_" + "ab" * 12


class FolderKeychain(KeyringBackend):
    priority = 1

    def __init__(self, folder=None):
        super().__init__()
        self.folder = folder

    def get_password(self, service, username):
        path = self.folder / f"{service}.{username}"
        return path.read_text() if path.exists() else None

    def set_password(self, service, username, password):
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{service}.{username}").write_text(password)


@pytest.fixture
def use_keychain(monkeypatch):
    # `keyring.set_keyring` could not be undone without first looking for this machine's own.
    return lambda backend: monkeypatch.setattr(keyring.core, "_keyring_backend", backend)


def test_under_the_keychain_a_copied_home_does_not_open_elsewhere(homes, use_keychain, tmp_path):
    first, second, _ = homes
    use_keychain(FolderKeychain(tmp_path / "keychain"))
    first.remember(CENTS)
    key = open_keyring(ZoneFolder(str(first.path), first.zone.name)).current
    assert first.ask("keys", "use", "keychain")["provider"] == "keychain"
    first.ask("sync", "init", "--remote", "remote", "--new-key")
    assert not files_holding(first.path, key.hex()) and first.statements() == [CENTS]
    shutil.copytree(first.path, second.path)
    assert first.ask("keys", "use", "file")["provider"] == "file"

    use_keychain(FolderKeychain(tmp_path / "another machine's"))
    assert "keychain has no entry" in second.refuse("memory", "list")
    assert first.statements() == [CENTS]


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_without_a_working_keychain_the_key_stays_in_its_file(homes, use_keychain, backend):
    use_keychain(backend())
    homes[0].ask("init")
    assert "keychain" in homes[0].refuse("keys", "use", "keychain")
    assert homes[0].ask("keys", "status")["provider"] == "file"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "missing"), (b"", "damaged"), (b'{"keys": []}', "damaged"), (Keyring(OLD).to_json(), "not the key")],
)
def test_no_new_key_is_made_beside_existing_data(tmp_path, content, cause):
    folder = ZoneFolder(str(tmp_path), "tz_work")
    open_keyring(folder)
    assert os.stat(folder.key).st_mode & 0o777 == 0o600
    os.unlink(folder.key)
    if content is not None:
        (tmp_path / folder.key).write_bytes(content)
    with pytest.raises(KeyUnavailable, match=cause):
        open_keyring(folder)
    assert os.path.exists(folder.key) == (content is not None)


def test_going_back_to_an_earlier_key_makes_it_the_newest_and_keeps_the_oldest():
    stored = Keyring(OLD).with_current(NEW).with_current(OLD).with_current(OLD).to_json()
    assert Keyring.from_json(stored).keys == (OLD, NEW, OLD)


def test_a_vault_takes_up_a_key_that_another_process_added():
    entry = NaClVault(OLD, NEW).seal(EVENT, b"body", b"words")
    with pytest.raises(Damaged, match="does not have"):
        NaClVault(OLD).open(entry)
    vault = NaClVault(OLD, reload=lambda: (OLD, NEW))
    assert not vault.is_current(entry)
    assert vault.open(entry) == (b"body", b"words") and vault.is_current(entry)


@pytest.mark.parametrize("part", ["wrapped_key", "value"])
def test_half_a_protected_value_is_damage_and_no_erasure(part):
    vault = NaClVault(NEW)
    with pytest.raises(Damaged):
        vault.open(attrs.evolve(vault.seal(EVENT, b"body", b"words"), **{part: None}))
