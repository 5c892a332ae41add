import json
import os
import re
from datetime import UTC, datetime

import pytest
from nacl.exceptions import CryptoError

from carpeos import Damaged, Place, UpgradeNeeded
from carpeos.ports import Entry
from carpeos_adapters import NaClVault
from carpeos_adapters.crypto.keys import Keyring, open_keyring, subkey
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder, is_zone
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool import SealedSpool
from tests.spec.reader import records as reader
from tests.spec.vectors import SPEC, load, validator

VECTORS, ZONES = load("vectors/records"), load("vectors/zones")
KEY = bytes.fromhex(VECTORS["keyring"]["keys"][0]["key"])
PARTS = ("record", "wrapped_key", "value")


def parts_of(vector):
    return [bytes.fromhex(vector[part]) if part in vector else None for part in PARTS]


def entry_of(vector):
    return Entry(vector["event_id"], *parts_of(vector))


def plain_of(vector):
    return vector["body"].encode(), vector["words"].encode() if "words" in vector else None


def test_keys_and_the_keyring_match():
    validator("keyring").validate(VECTORS["keyring"])
    assert json.loads(Keyring(KEY).to_json()) == VECTORS["keyring"]
    for purpose, wanted in VECTORS["subkeys"].items():
        assert subkey(KEY, purpose).hex() == reader.subkey(KEY, purpose.encode()).hex() == wanted


@pytest.mark.parametrize("vector", VECTORS["entries"], ids=["with words", "without"])
def test_entries_open_and_are_sealed_byte_for_byte(vector, monkeypatch):
    assert NaClVault(KEY).open(entry_of(vector)) == plain_of(vector)
    opened = reader.open_entry([KEY], *parts_of(vector))
    assert opened == json.loads(vector["body"]) | {
        "id": vector["event_id"],
        "words": json.loads(vector.get("words", "null")),
    }
    record, *protected = parts_of(vector)
    nonces = [part[:24] for part in (record[23:], *protected) if part]
    chance = {24: nonces, 32: [bytes.fromhex(vector.get("data_key", ""))]}
    with monkeypatch.context() as patch:
        patch.setattr(os, "urandom", lambda size: chance[size].pop(0))
        sealed = NaClVault(KEY).seal(vector["event_id"], *plain_of(vector))
    assert sealed == entry_of(vector)


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(UpgradeNeeded):
        NaClVault(KEY).open(entry_of(VECTORS["later_format"]))


def test_a_capture_opens(tmp_path):
    folder = ZoneFolder(str(tmp_path), DEFAULT_ZONE)
    zone = tmp_path / "zones" / DEFAULT_ZONE
    (zone / "spool").mkdir(parents=True)
    (zone / "zone.key").write_text(json.dumps(VECTORS["keyring"]))
    (zone / "spool" / "1.sealed").write_bytes(bytes.fromhex(VECTORS["spool"]["sealed"]))
    (turn,) = SealedSpool(folder, open_keyring(folder)).open("1.sealed")
    assert (turn.text, turn.provider, turn.session_id) == ("Use npm.", "claude", "s1")
    assert turn.said_at == datetime(2026, 3, 1, 9, 0, 0, 500_000, UTC)
    assert turn.place == Place(path="/code/shop", remote="example.com/acme/shop", branch="main")
    assert (zone / "spool.pub").read_bytes().hex() == VECTORS["spool"]["public_key"] * 2


def test_another_zones_key_opens_nothing():
    other, vector = bytes.fromhex(ZONES["other_key"]), VECTORS["entries"][0]
    with pytest.raises(Damaged):
        NaClVault(other).open(entry_of(vector))
    with pytest.raises(CryptoError):
        reader.unseal(reader.subkey(other, b"record"), parts_of(vector)[0][23:], bytes.fromhex(vector["header"]))


@pytest.mark.parametrize("name", ZONES["names"] + ZONES["not_names"])
def test_zone_names_match(name):
    pattern = re.search("`(tz_\\[.*?)`", (SPEC / "zones.md").read_text(encoding="utf-8"))[1]
    assert is_zone(name) == bool(re.fullmatch(pattern, name)) == (name in ZONES["names"])


@pytest.mark.parametrize("route", ZONES["routes"], ids=lambda route: route["zone"])
def test_turns_are_routed_to_their_zone(route, tmp_path, monkeypatch):
    (tmp_path / "settings.json").write_text(json.dumps(ZONES["settings"]))
    monkeypatch.setenv("CARPEOS_TRUST_ZONE", route.get("variable", ""))
    settings, folders = Settings(str(tmp_path)), route["folders"]
    assert Routes(settings, route.get("flag")).route(*folders) == route["zone"]
