"""What the first release wrote opens in every later one. `format_1.json` is never written again."""

import hashlib
import json
from base64 import b64decode
from pathlib import Path

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as decrypt
from nacl.pwhash import argon2id

from carpeos_adapters.home.sync.invite import Invite
from carpeos_adapters.home.sync.link import Link
from tests.sync.devices import KEY

WRITTEN = json.loads(Path(__file__).with_name("format_1.json").read_text())
PACK, BACKUP = b64decode(WRITTEN["pack"]), b64decode(WRITTEN["backup"])
CENTS, PASSPHRASE = "Prices are stored in cents.", "correct horse"


def unseal(key, sealed, context):
    return decrypt(sealed[24:], context, sealed[:24], key)


def test_an_invite_is_still_read():
    assert Invite.decode(WRITTEN["invite"]) == Invite(KEY, Link(remote="s3://bucket/memory", zone="tz_work"))


def test_a_pack_is_still_taken_in(laptop, remote):
    remote.objects[WRITTEN["pack_name"]] = PACK
    assert not laptop.sync("pull").problems and laptop.statements() == [CENTS]


def test_a_backup_is_still_restored(homes, tmp_path, monkeypatch):
    monkeypatch.setenv("CARPEOS_PASSPHRASE", PASSPHRASE)
    (tmp_path / "old.backup").write_bytes(BACKUP)
    homes[0].ask("backup", "restore", "old.backup")
    assert homes[0].statements() == [CENTS]


def test_a_pack_is_laid_out_as_specified():
    assert (PACK[:5], WRITTEN["pack_name"]) == (b"CPPK\x01", f"{hashlib.sha256(PACK).hexdigest()}.pack")
    start = 5 + 13 + PACK[5]
    end = start + int.from_bytes(PACK[6:10])
    record, record_key = PACK[start:end], hashlib.blake2b(b"carpeos 1 record", key=KEY, digest_size=32).digest()
    cover = json.loads(unseal(record_key, record[23:], record[:23]))
    assert (cover["type"], cover["sha256"]) == ("pack", hashlib.sha256(PACK[end:]).hexdigest())
    assert [sorted(each) for each in cover["devices"]] == [["id", "name", "seen_at"]]


def test_a_backup_is_laid_out_as_specified():
    header, rest, kinds = BACKUP[:35], BACKUP[35:], b""
    assert header[:16] == b"CARPEOS-BACKUP\n\x01"
    key = argon2id.kdf(32, PASSPHRASE.encode(), header[19:], header[16], int.from_bytes(header[17:19]) << 20)
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        kinds, rest = kinds + unseal(key, rest[4:end], header + len(kinds).to_bytes(8))[:1], rest[end:]
    assert kinds == b"BSZE."
