"""Array types and small operations that the index and the local models share."""

from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Rows = NDArray[np.signedinteger[Any]]
Arrays = dict[str, NDArray[Any]]


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def unpack(data: bytes | None) -> Arrays | None:
    """None for bytes that are missing or were not made by `pack`."""
    try:
        return safetensors.numpy.load(data) if data else None
    except safetensors.SafetensorError:
        return None


@cache
def shipped(path: Path) -> dict[str, Floats]:
    """The arrays in one of the package's own files."""
    return {name: array.astype(np.float32) for name, array in safetensors.numpy.load_file(path).items()}


def encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(blake2b(encode(text), digest_size=8).digest() for text in texts), "<u8")


def among(values: NDArray[Any], wanted: NDArray[Any]) -> Flags:
    """As `np.isin`, which may import numpy's masked arrays, and that takes longer than a search does."""
    ordered = np.sort(wanted)
    found: Flags = ordered.searchsorted(values, "right") > ordered.searchsorted(values)
    return found


def starts_of(sizes: Iterable[int] | Rows) -> Rows:
    """Where each of consecutive runs begins, and then where the last one ends."""
    counts = sizes if isinstance(sizes, np.ndarray) else np.fromiter(sizes, np.int64)
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def best(scores: Floats, count: int) -> Rows:
    """The positions of the highest positive scores, in no order."""
    positive = np.flatnonzero(scores > 0)
    if len(positive) <= count:
        return positive
    return positive[np.argpartition(scores[positive], -count)[-count:]]


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def quantise_rows(matrix: NDArray[np.float32], peak: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Codes within ±peak and one scale per row, whose product is close to the matrix."""
    scales = (np.maximum(np.abs(matrix).max(axis=1), 1e-12) / peak).astype(np.float32)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
