"""Finds entries in the raw bytes of a DuckDB file or write-ahead log that DuckDB refuses.

The columns are stored uncompressed. A record is found by its header. Wrapped keys and values have none, so they are
cut out of their columns and tried against the records. The cutting may guess, since only what authenticates is kept.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from carpeos.ports import Entry
from carpeos_adapters.crypto.aead import peek, unseal
from carpeos_adapters.crypto.keys import KEY_BYTES, key_id, subkey
from carpeos_adapters.crypto.primitives import NONCE_BYTES, TAG_BYTES
from carpeos_adapters.crypto.vault import HEADER_BYTES, MAGIC, event_id_in
from carpeos_adapters.storage.duckdb_file import PART_BYTES

Run = list[bytes]
"""Some of a column's strings, in the order of their rows."""

# After its headers, a DuckDB file is a row of blocks, each a checksum and then data.
_FIRST_BLOCK, _BLOCK_BYTES, _CHECKSUM_BYTES = 3 * 4096, 256 * 1024, 8
_BLOCK_DATA = _BLOCK_BYTES - _CHECKSUM_BYTES
_CHECKSUM_SEED, _CHECKSUM_FACTOR = 5381, np.uint64(0xBF58476D1CE4E5B9)
# A string of this size has its length before it, and may go on in the block that the end of its own names.
_OVERFLOW_BYTES, _LINK_BYTES = 4096, 8
# In the write-ahead log, a column is this field's number, a count, and then each string after its length.
_LOGGED_COLUMN = re.compile(rb"f\x00")
_LOGGED_NULL, _LOGGED_END = b"\x80", b"\xff\xff"
_CONVINCING, _NOISY = 16, 8
_WRAPPED_BYTES = NONCE_BYTES + KEY_BYTES + TAG_BYTES
_NEARBY = 32
# A stretch of small numbers belongs to one segment. Only foreign data in a block gives more than a few ends.
_MOST_ENDS = 16


def scan(
    data: bytes, keys: Sequence[bytes], *, is_wal: bool, known: Sequence[Entry] = ()
) -> tuple[list[Entry], set[str]]:
    """The entries beyond `known` whose records open, without words where none were found; and every record's id."""
    records, ids = _records(data, keys, {each.record[:HEADER_BYTES] for each in known})
    used = {part for each in known for whole in (each.wrapped_key, each.value) for part in _parts(whole or b"")}
    runs = list(_logged_runs(data) if is_wal else _stored_runs(data))
    runs = [run for run in runs if 2 * sum(each.startswith((MAGIC, b"evt_")) for each in run) < len(run)]
    headers = list(records)

    def data_key(header: bytes, wrapped_key: bytes) -> bytes:
        return unseal(records[header][1], wrapped_key, header) or b""

    wrapped = _match(
        headers,
        [[each for each in run if len(each) == _WRAPPED_BYTES] for run in runs],
        used,
        lambda header, run, at: run[at] if data_key(header, run[at]) else None,
    )
    data_keys = {header: data_key(header, wrapped[header]) for header in headers if header in wrapped}
    runs = [run for run in runs if 2 * sum(len(each) == _WRAPPED_BYTES for each in run) < len(run)]
    values = _match(
        list(data_keys), runs, used, lambda header, run, at: _value(data_keys[header], header, run, at, runs)
    )
    entries = [
        Entry(event_id_in(header), record, *((wrapped[header], values[header]) if header in values else ()))
        for header, (record, _) in records.items()
    ]
    return entries, ids


def _records(
    data: bytes, keys: Sequence[bytes], known: set[bytes]
) -> tuple[dict[bytes, tuple[bytes, bytes]], set[str]]:
    """By header, each record that opens, with its wrapping key."""
    records, ids = {}, set()
    for key in set(keys):
        record_key, wrapping_key = subkey(key, "record"), subkey(key, "wrap")
        starts = [found.start() for found in re.finditer(re.escape(MAGIC) + b"." + re.escape(key_id(key)), data, re.S)]
        for start, limit in pairwise([*starts, len(data)]):
            header = data[start : start + HEADER_BYTES]
            ids.add(event_id_in(header))
            for record in () if header in records or header in known else _cuts(data, start, limit, record_key):
                if unseal(record_key, record[HEADER_BYTES:], header) is not None:
                    records[header] = (record, wrapping_key)
                    break
    return records, ids


def _cuts(data: bytes, start: int, limit: int, key: bytes) -> Iterator[bytes]:
    """Where a record may end: at the next one, at its stated length, or where its JSON does."""
    if limit - start < _OVERFLOW_BYTES:
        yield data[start:limit]
    if _OVERFLOW_BYTES <= (length := int.from_bytes(data[start - 4 : start], "little")) < len(data):
        yield _across_blocks(data, start, length)
    for most in (_OVERFLOW_BYTES, limit - start):
        text = peek(key, data[start + HEADER_BYTES : start + most]).decode("latin-1")
        try:
            yield data[start : start + HEADER_BYTES + NONCE_BYTES + json.JSONDecoder().raw_decode(text)[1] + TAG_BYTES]
        except ValueError:
            continue


def _across_blocks(data: bytes, start: int, length: int) -> bytes:
    found = b""
    while len(found) < length and start < len(data):
        link = start + _BLOCK_BYTES - (start - _FIRST_BLOCK) % _BLOCK_BYTES - _LINK_BYTES
        if link <= start:
            break
        found += data[start:link]
        block = int.from_bytes(data[link : link + _LINK_BYTES], "little")
        start = _FIRST_BLOCK + block * _BLOCK_BYTES + _CHECKSUM_BYTES
    return found[:length]


def _stored_runs(data: bytes) -> Iterator[Run]:
    """A segment has the size of its strings, where they end, each row's distance from that end, and the strings."""
    for start in range(_FIRST_BLOCK + _CHECKSUM_BYTES, len(data), _BLOCK_BYTES):
        block = data[start : start + _BLOCK_DATA].ljust(_BLOCK_DATA, b"\0")
        words = np.frombuffer(block, "<u4")
        checksum = _CHECKSUM_SEED ^ int(np.bitwise_xor.reduce(words.view("<u8") * _CHECKSUM_FACTOR))
        is_sound = checksum == int.from_bytes(data[start - _CHECKSUM_BYTES : start], "little")
        # Ciphertext hardly ever reads as small numbers. One large number among them is damage.
        small = np.flatnonzero(words <= _BLOCK_DATA)
        for stretch in np.split(small, np.flatnonzero(np.diff(small) > 2) + 1):
            if len(stretch) > 2:
                first, last = int(stretch[0]), int(stretch[-1]) + 1
                yield from _segment(block, first, words[first:last].tolist(), is_sound=is_sound)


def _segment(block: bytes, first: int, numbers: list[int], *, is_sound: bool) -> Iterator[Run]:
    steps = [(0 if near > far else near, far) for near, far in pairwise(numbers)]
    spans = [(near, far) for near, far in steps if 0 < far - near <= PART_BYTES]
    last_seen = {number: at for at, number in enumerate(numbers)}
    # The size is also the last row's distance.
    ends = {
        4 * (first + at) + end
        for at, (size, end, row) in enumerate(zip(numbers, numbers[1:], numbers[2:], strict=False))
        if 0 < size < end and row <= min(PART_BYTES, size) and last_seen[size] > at + 1
    }
    ends = set(sorted(ends)[:_MOST_ENDS])
    if not is_sound:
        # The strings follow the distances at once, or else fill the block from its end.
        ends |= {4 * (first + len(numbers)) + numbers[-1], *([_BLOCK_DATA] if first < 2 else [])}
    for end in ends:
        yield [block[end - far : end - near] for near, far in spans if far <= end <= _BLOCK_DATA]


def _logged_runs(data: bytes) -> Iterator[Run]:
    for found in _LOGGED_COLUMN.finditer(data):
        yield _chain(data, _varint(data, found.end())[1])[0]
    # Past damage, a column goes on where the lengths lead far, or to its end.
    at = 0
    while at < len(data):
        run, end = _chain(data, at)
        if len(run) >= _CONVINCING or (run and data.startswith(_LOGGED_END, end)):
            yield run
            # Noise may have led into the column, over its first strings.
            starts = range(at + 1, at + sum(map(len, run[:_NOISY])) + 1)
            chains = (_chain(data, start) for start in starts)
            yield from (other[:_CONVINCING] for other, reached in chains if reached == end)
            at = end
        else:
            at += 1


def _chain(data: bytes, at: int) -> tuple[Run, int]:
    run: Run = []
    while True:
        length, start = _varint(data, at)
        if not 0 < length <= min(PART_BYTES, len(data) - start):
            return run, at
        at = start + length
        if data[start:at] != _LOGGED_NULL:
            run.append(data[start:at])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Of one or two bytes, which is enough for any count or length here."""
    low, high = data[at : at + 2].ljust(2, b"\0")
    return (low, at + 1) if low < 0x80 else (low & 0x7F | high << 7, at + 2)


def _match(
    headers: list[bytes], runs: list[Run], used: set[bytes], fit: Callable[[bytes, Run, int], bytes | None]
) -> dict[bytes, bytes]:
    """Pairs strings with headers. Neighbouring rows have neighbouring records, so few pairs have to be tried."""
    matched: dict[bytes, bytes] = {}
    # To try a string against all is slow until most are matched, and a run may begin in the middle of a value.
    for skipped in (2, 0, 0):
        waiting, latest = [header for header in headers if header not in matched], 0
        for run in runs:
            misses = 0
            for at in range(skipped, len(run)):
                if run[at] in used or (skipped and len(run[at - 1]) == PART_BYTES):
                    continue
                # A run may be noise, so ever fewer of its strings are tried against all.
                reach = min(_NEARBY, len(waiting)) if misses & (misses - 1) else len(waiting)
                near = (each for step in range(reach) for each in (latest - step, latest + step + 1))
                misses += 1
                for index in (each for each in near if 0 <= each < len(waiting) and waiting[each] not in matched):
                    if found := fit(waiting[index], run, at):
                        matched[waiting[index]], latest, misses = found, index, 0
                        used.update(_parts(found))
                        break
    return matched


def _parts(value: bytes) -> Iterator[bytes]:
    return (value[cut : cut + PART_BYTES] for cut in range(0, len(value), PART_BYTES))


def _value(key: bytes, header: bytes, run: Run, at: int, runs: list[Run]) -> bytes | None:
    """A long value goes on in the next rows, which may lie at the start of another run."""

    def opens(value: bytes) -> bool:
        return unseal(key, value, header) is not None

    def may_go_on(value: bytes) -> bool:
        # JSON has no control characters, and what is decrypted with the wrong key has many.
        return len(value) % PART_BYTES == 0 and min(peek(key, value)[-PART_BYTES:-TAG_BYTES]) >= ord(" ")

    value = run[at]
    while not opens(value):
        if not may_go_on(value):
            return None
        following = [(run, at + 1)] if at + 1 < len(run) else []
        following += ((each, start) for each in runs for start in range(min(2, len(each))))
        for run, at in following:
            if opens(value + run[at]) or may_go_on(value + run[at]):
                break
        else:
            return None
        value += run[at]
    return value
