"""The contract of `Cache`."""

from collections.abc import Callable
from pathlib import Path

from hypothesis import strategies as st

from carpeos.conformance.properties import expect, expect_equal, expect_no_trace, requirement
from carpeos.ports import Cache

Open = Callable[[Path], Cache]
Changes = list[tuple[str, bytes | None]]

_NAMES = ("ledger-1", "index-memories", "index-memories-0a1b", "index_x", "state-erasures")
_CHANGES = [*((name, data) for data in (b"old", b"new") for name in _NAMES), (_NAMES[1], None)]
_PRIVATE = b"the marmalade protocol"


@requirement(
    "CACHE-1", (_CHANGES,), changes=st.lists(st.tuples(st.sampled_from(_NAMES), st.none() | st.binary()), min_size=1)
)
def it_holds_what_was_last_saved_and_not_deleted(open_cache: Open, folder: Path, changes: Changes) -> None:
    cache, model = open_cache(folder), dict[str, bytes | None].fromkeys(_NAMES)
    for name, data in changes:
        model[name] = data
        if data is None:
            cache.delete(name)
        else:
            cache.save(name, data)
    reopened = open_cache(folder)
    expect_equal({name: reopened.load(name) for name in _NAMES}, model, "The contents")
    for prefix in ("", "index-", "index_", "other"):
        wanted = [name for name, data in model.items() if data is not None and name.startswith(prefix)]
        expect_equal(sorted(reopened.names(prefix)), sorted(wanted), f"The names under {prefix!r}")


@requirement("CACHE-2")
def it_is_sealed_at_rest(open_cache: Open, folder: Path) -> None:
    open_cache(folder).save(_NAMES[0], _PRIVATE)
    expect_no_trace(folder, _PRIVATE, "saved data in the clear")


@requirement("CACHE-3", (0.5,), share=st.floats(0, 1, exclude_max=True))
def damaged_data_reads_as_missing(open_cache: Open, folder: Path, share: float) -> None:
    open_cache(folder).save(_NAMES[0], _PRIVATE)
    for path in folder.rglob("*"):
        if path.is_file() and (content := bytearray(path.read_bytes())):
            content[int(share * len(content))] ^= 1
            path.write_bytes(content)
    expect(open_cache(folder).load(_NAMES[0]) in (None, _PRIVATE), "changed data is never handed out")
