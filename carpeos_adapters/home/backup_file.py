"""The backup file: a stream of sealed sections, as `spec/sync.md` lays it out."""

import itertools
import os
import struct
import unicodedata
from collections.abc import Iterator
from typing import IO

from nacl.pwhash import argon2id

from carpeos.errors import Damaged, InvalidInput, Unauthorized, UpgradeNeeded
from carpeos_adapters.crypto.aead import seal, unseal
from carpeos_adapters.crypto.keys import KEY_BYTES

MAGIC = b"CARPEOS-BACKUP\n"
_FORMAT = 1
_HEADER = struct.Struct(f">{len(MAGIC)}sBBH16s")
_LENGTH = struct.Struct(">I")
_PASSES, _MEBIBYTES = 3, 64
# A file does not get to ask for more work than this.
_MOST_PASSES, _MOST_MEBIBYTES, _MOST_SECTION_BYTES = 16, 1024, 2**27
_START, _END = b"B", b"."
SETTINGS, ZONE, ENTRIES = b"S", b"Z", b"E"


class ArchiveWriter:
    def __init__(self, file: IO[bytes], passphrase: str) -> None:
        self._file = file
        self._header = _HEADER.pack(MAGIC, _FORMAT, _PASSES, _MEBIBYTES, os.urandom(argon2id.SALTBYTES))
        self._key = _key_for(passphrase, self._header)
        self._count = 0
        file.write(self._header)
        self.write(_START, b"")

    def write(self, kind: bytes, content: bytes) -> None:
        sealed = seal(self._key, kind + content, _context(self._header, self._count))
        self._file.writelines((_LENGTH.pack(len(sealed)), sealed))
        self._count += 1

    def finish(self) -> None:
        self.write(_END, b"")


class ArchiveReader:
    def __init__(self, file: IO[bytes], name: str, passphrase: str) -> None:
        self._file, self._name = file, name
        self._header = file.read(_HEADER.size)
        if not self._header.startswith(MAGIC):
            raise InvalidInput(f"{name} is not a CarpeOS backup.")
        if len(self._header) < _HEADER.size:
            raise self._damaged()
        _, version, passes, mebibytes, _ = _HEADER.unpack(self._header)
        if version > _FORMAT:
            raise UpgradeNeeded(f"{name} was made by a later release. Upgrade CarpeOS.")
        if not (0 < passes <= _MOST_PASSES and 0 < mebibytes <= _MOST_MEBIBYTES):
            raise self._damaged()
        self._key = _key_for(passphrase, self._header)

    def sections(self) -> Iterator[tuple[bytes, bytes]]:
        """Each section's kind and content, from the start. A file that is cut short raises at its end."""
        self._file.seek(_HEADER.size)
        for number in itertools.count():
            plain = unseal(self._key, self._next_sealed(), _context(self._header, number))
            if plain is None and number == 0:
                raise Unauthorized(f"The passphrase does not open {self._name}. Nothing was restored.")
            if plain is None:
                raise self._damaged()
            if plain == _END:
                return
            yield plain[:1], plain[1:]

    def _next_sealed(self) -> bytes:
        stated = self._file.read(_LENGTH.size)
        length = _LENGTH.unpack(stated)[0] if len(stated) == _LENGTH.size else 0
        sealed = self._file.read(min(length, _MOST_SECTION_BYTES))
        if not sealed or len(sealed) != length:
            raise self._damaged()
        return sealed

    def _damaged(self) -> Damaged:
        return Damaged(f"{self._name} is cut short or was changed. Nothing was restored; try another copy.")


def _context(header: bytes, number: int) -> bytes:
    return header + number.to_bytes(8)


def _key_for(passphrase: str, header: bytes) -> bytes:
    _, _, passes, mebibytes, salt = _HEADER.unpack(header)
    # Keyboards and systems differ in how they compose accents.
    secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    return argon2id.kdf(KEY_BYTES, secret, salt, opslimit=passes, memlimit=mebibytes * 2**20)
