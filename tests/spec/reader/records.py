"""spec/records.md, spec/events.md and spec/ids.md."""

import fcntl
import hashlib
import json
import re
import unicodedata
from pathlib import Path

import duckdb
from jsonschema import Draft202012Validator
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as decrypt

SCHEMA = Draft202012Validator(json.loads((Path(__file__).parents[3] / "spec/schemas/event.json").read_text()))
WHITE_SPACE = re.compile("[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")


def make_id(prefix, *parts):
    encoded = [str(part).encode() for part in (prefix, *parts)]
    return f"{prefix}_{hashlib.sha256(b''.join(b'%d:%b' % (len(part), part) for part in encoded)).hexdigest()[:24]}"


def normal(text):
    return WHITE_SPACE.sub(" ", unicodedata.normalize("NFC", text)).strip(" ")


def when(event):
    """EVENT-7. Times that a writer gives compare as text."""
    time = event.get("said_at", event["recorded_at"])
    return (event["after"], 1, time) if event.get("after", "") >= time else (time, 0, time)


def subkey(key, purpose):
    return hashlib.blake2b(b"carpeos 1 " + purpose, key=key, digest_size=32).digest()


def unseal(key, sealed, context):
    return decrypt(sealed[24:], context, sealed[:24], key)


def open_entry(keys, record, wrapped_key, value):
    header = record[:23]
    (key,) = {key for key in keys if header[:11] == b"CP\x01" + subkey(key, b"id")[:8]}
    body = json.loads(unseal(subkey(key, b"record"), record[23:], header))
    words = value and json.loads(unseal(unseal(subkey(key, b"wrap"), wrapped_key, header), value, header))
    return body | {"id": f"evt_{header[11:].hex()}", "words": words}


def read_zone(folder):
    keys = [bytes.fromhex(each["key"]) for each in json.loads((folder / "zone.key").read_text())["keys"]]
    with open(folder / "events.duckdb.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with duckdb.connect(folder / "events.duckdb", read_only=True) as database:
            rows = database.execute(
                "SELECT part, record, wrapped_key, value FROM events ORDER BY position, part"
            ).fetchall()
    entries = []
    for part, *columns in rows:
        if part:
            entries[-1][-1] += columns[-1]
        else:
            entries.append(columns)
    return [open_entry(keys, *entry) for entry in entries]


def known(events):
    for event in events:
        is_known = SCHEMA.is_valid(event)
        if event.get("critical") is True or (not is_known and event["type"] in ("erasure", "supersession")):
            raise NotImplementedError("This zone needs a later reader.")
        if is_known:
            yield event
