"""Keeps the policies' regular expressions compiled. Compiling them would be a quarter of the work after a turn.

Python has no public way to store a compiled pattern. This keeps the program that `re` hands to its engine, under the
interpreter's version, and leaves compiling to `re` wherever that does not work.
"""

import marshal
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from carpeos.domain import regexes
from carpeos.ports import Cache

_NAME = f"regexes-{zlib.crc32(sys.version.encode()):08x}"


@contextmanager
def regexes_kept_in(cache: Cache) -> Iterator[None]:
    stored = cache.load(_NAME)
    programs: dict[tuple[str, int], bytes] = marshal.loads(stored) if stored else {}
    known = len(programs)

    def compile_once(source: str, flags: int) -> re.Pattern[str]:
        try:
            if (key := (source, int(flags))) not in programs:
                programs[key] = zlib.compress(marshal.dumps(_program_of(*key)))
            pattern: re.Pattern[str] = import_module("_sre").compile(
                source, *marshal.loads(zlib.decompress(programs[key]))
            )
        except Exception:
            return re.compile(source, flags)
        return pattern

    regexes.compiler = compile_once
    try:
        yield
    finally:
        regexes.compiler = re.compile
    if len(programs) > known:
        cache.save(_NAME, marshal.dumps(programs))


def _program_of(source: str, flags: int) -> tuple[Any, ...]:
    parsed = import_module("re._parser").parse(source, flags)
    code = [*map(int, import_module("re._compiler")._code(parsed, flags))]
    numbers, groups = dict(parsed.state.groupdict), parsed.state.groups
    names = {number: name for name, number in numbers.items()}
    return int(flags | parsed.state.flags), code, groups - 1, numbers, tuple(map(names.get, range(groups)))
