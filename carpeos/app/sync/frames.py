"""Entries as one run of bytes, for packs and backups."""

import struct
from collections.abc import Iterable, Iterator

from carpeos.errors import Damaged
from carpeos.ports import Entry

_LENGTHS = struct.Struct(">BIII")


def size_of(entry: Entry) -> int:
    return (
        _LENGTHS.size
        + len(entry.event_id)
        + len(entry.record)
        + len(entry.wrapped_key or b"")
        + len(entry.value or b"")
    )


def frame(entries: Iterable[Entry]) -> bytes:
    parts: list[bytes] = []
    for entry in entries:
        fields = (entry.event_id.encode(), entry.record, entry.wrapped_key or b"", entry.value or b"")
        parts += (_LENGTHS.pack(*map(len, fields)), *fields)
    return b"".join(parts)


def unframe(data: bytes) -> Iterator[Entry]:
    end = 0
    while end < len(data):
        id_at = end + _LENGTHS.size
        if id_at > len(data):
            raise Damaged("it ends inside an entry")
        id_length, record_length, key_length, value_length = _LENGTHS.unpack_from(data, end)
        record_at = id_at + id_length
        key_at = record_at + record_length
        value_at = key_at + key_length
        end = value_at + value_length
        if end > len(data):
            raise Damaged("it ends inside an entry")
        event_id = data[id_at:record_at].decode(errors="replace")
        yield Entry(event_id, data[record_at:key_at], data[key_at:value_at] or None, data[value_at:end] or None)
