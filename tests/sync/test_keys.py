import os
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import attrs
import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from carpeos.errors import Damaged, KeyUnavailable
from carpeos_adapters.crypto.keys import Keyring, open_keyring
from carpeos_adapters.crypto.recovery import protect_new_zone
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
        self.folder = folder or Path(os.environ.get("TEST_KEYCHAIN", os.devnull))

    def get_password(self, service, username):
        path = self.folder / f"{service}.{username}"
        return path.read_text() if path.exists() else None

    def set_password(self, service, username, password):
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{service}.{username}").write_text(password)


class PlainFile(FolderKeychain):
    priority = 0.5


class DesktopOnly(FolderKeychain):
    def get_password(self, service, username):
        return super().get_password(service, username) if "DISPLAY" in os.environ else None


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


@pytest.mark.parametrize("is_chained", [False, True])
def test_a_plain_file_is_no_keychain(homes, use_keychain, tmp_path, is_chained):
    plain = PlainFile(tmp_path / "keychain")
    use_keychain(SimpleNamespace(priority=10, backends=[plain, plain]) if is_chained else plain)
    assert "plain file" in homes[0].refuse("keys", "use", "keychain")
    assert not plain.folder.exists()


@pytest.fixture
def keychain_of_every_process(use_keychain, tmp_path, monkeypatch):
    def use(backend):
        monkeypatch.setenv("TEST_KEYCHAIN", str(tmp_path / "keychain"))
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", f"{__name__}.{backend.__name__}")
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
        monkeypatch.setenv("DISPLAY", ":0")
        monkeypatch.setattr("carpeos_adapters.crypto.recovery._READ_SECONDS", 120)
        use_keychain(backend())

    return use


def test_a_new_zone_goes_under_the_keychain_and_its_code_puts_the_key_back(homes, keychain_of_every_process, tmp_path):
    first, second, _ = homes
    keychain_of_every_process(FolderKeychain)
    folder = ZoneFolder(str(first.path), first.zone.name)
    code = protect_new_zone(folder)
    assert protect_new_zone(folder) is None and first.ask("keys", "status")["provider"] == "keychain"
    first.remember(CENTS)
    shutil.rmtree(tmp_path / "keychain")
    assert "keys recover" in first.refuse("memory", "list")
    assert "mistyped" in first.refuse("keys", "recover", stdin=code[:-4])
    assert "not the code" in first.refuse("keys", "recover", stdin=second.ask("keys", "recovery-code")["recovery_code"])
    first.ask("keys", "recover", stdin=code.lower().replace("-", " \r\n").encode("utf-16"))
    assert first.statements() == [CENTS]


@pytest.mark.parametrize("backend", [PlainFile, DesktopOnly])
def test_a_key_that_a_timer_could_not_read_stays_in_its_file(homes, keychain_of_every_process, backend):
    keychain_of_every_process(backend)
    assert protect_new_zone(ZoneFolder(str(homes[0].path), homes[0].zone.name)) is None
    assert homes[0].ask("keys", "status")["provider"] == "file"
    assert "beside the data" in homes[0].run("doctor", "--hosts", "none")[1]


def test_the_invite_puts_a_lost_key_back_on_every_device(homes):
    first, second, _ = homes
    invite = first.ask("sync", "init", "--remote", "remote")["invite"]
    second.ask("sync", "join", stdin=invite)
    for home in (first, second):
        home.remember(CENTS)
        assert "no timer" in str(home.ask("doctor", "--hosts", "none")["warnings"])
        (home.zone / "zone.key").unlink()
        home.ask("sync", "join", stdin=invite)
        assert home.statements() == [CENTS]
        home.ask("sync", "once")


def test_an_older_code_and_the_invite_together_open_a_zone_that_took_a_new_key(homes):
    home = homes[0]
    home.remember(CENTS)
    code = home.ask("keys", "recovery-code")["recovery_code"]
    invite = home.ask("sync", "init", "--remote", "remote", "--new-key")["invite"]
    (home.zone / "zone.key").unlink()
    home.ask("keys", "recover", stdin=code)
    assert "does not have" in home.refuse("repair")
    home.ask("sync", "join", stdin=invite)
    assert home.statements() == [CENTS] and home.ask("repair")["was_sound"]


def test_nothing_unattended_waits_for_a_keychain_to_be_unlocked(homes, use_keychain, tmp_path, monkeypatch):
    use_keychain(keychain := FolderKeychain(tmp_path / "keychain"))
    homes[0].ask("keys", "use", "keychain")
    code, unlocked = homes[0].ask("keys", "recovery-code")["recovery_code"], threading.Event()
    monkeypatch.setattr(keychain, "get_password", lambda *_: unlocked.wait())
    monkeypatch.setattr("carpeos_adapters.crypto.keychain._UNATTENDED_SECONDS", 0.01)
    for refusal in (homes[0].refuse("memory", "list"), homes[0].refuse("keys", "recover", stdin=code)):
        assert "is locked" in refusal
    unlocked.set()
