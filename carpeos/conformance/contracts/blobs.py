"""The contract of `BlobStore`. A remote may lag in real use; the one under test has to have settled."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from hypothesis import strategies as st

from carpeos.conformance.properties import expect, expect_equal, requirement
from carpeos.ports import BlobStore

Open = Callable[[Path], BlobStore]

_PREFIXES = ("tz_work/", "tz_work_too/")
_LARGE = 3_000_000


def _name(prefix: str, data: bytes) -> str:
    return f"{prefix}{hashlib.sha256(data).hexdigest()}.pack"


_objects = st.lists(st.tuples(st.sampled_from(_PREFIXES), st.binary(max_size=200)), min_size=1, max_size=5).map(
    lambda pairs: {_name(prefix, data): data for prefix, data in pairs}
)
_OBJECTS = {_name(prefix, data): data for prefix in _PREFIXES for data in (b"one", b"")}


def _filled(blobs: BlobStore, objects: dict[str, bytes]) -> BlobStore:
    for name, data in objects.items():
        blobs.put(name, data)
    return blobs


@requirement("BLOB-1", (_OBJECTS,), objects=_objects)
def what_was_put_comes_back_whole(open_blobs: Open, folder: Path, objects: dict[str, bytes]) -> None:
    _filled(_filled(open_blobs(folder), objects), objects)
    reopened = open_blobs(folder)
    expect_equal({name: reopened.get(name) for name in objects}, objects, "The objects")


@requirement("BLOB-1")
def a_large_object_of_any_bytes_comes_back_whole(open_blobs: Open, folder: Path) -> None:
    data = hashlib.shake_128().digest(_LARGE)
    name = _name(_PREFIXES[0], data)
    open_blobs(folder).put(name, data)
    expect(open_blobs(folder).get(name) == data, f"an object of {_LARGE:,} bytes comes back as it was put")


@requirement("BLOB-2", (_OBJECTS,), objects=_objects)
def what_is_absent_is_none(open_blobs: Open, folder: Path, objects: dict[str, bytes]) -> None:
    absent, *present = objects
    blobs = _filled(open_blobs(folder), {name: objects[name] for name in present})
    expect_equal(blobs.get(absent), None, "An object that was never put")


@requirement("BLOB-3", (_OBJECTS,), objects=_objects)
def names_are_listed_by_prefix_once_each(open_blobs: Open, folder: Path, objects: dict[str, bytes]) -> None:
    expect_equal(list(open_blobs(folder).names("")), [], "The names in an empty store")
    _filled(open_blobs(folder), objects)
    for prefix in ("", *_PREFIXES, "tz_other/"):
        wanted = sorted(name for name in objects if name.startswith(prefix))
        expect_equal(sorted(open_blobs(folder).names(prefix)), wanted, f"The names under {prefix!r}")


@requirement("BLOB-4", (_OBJECTS,), objects=_objects)
def deleting_removes_one_object_and_can_be_repeated(open_blobs: Open, folder: Path, objects: dict[str, bytes]) -> None:
    blobs = _filled(open_blobs(folder), objects)
    gone, *kept = objects
    blobs.delete(gone)
    blobs.delete(gone)
    expect_equal(open_blobs(folder).get(gone), None, "A deleted object")
    expect_equal(sorted(open_blobs(folder).names("")), sorted(kept), "The names that are left")
