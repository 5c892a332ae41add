"""What an implementer hands to the suite."""

from collections.abc import Callable, Sequence
from pathlib import Path

import attrs

from carpeos.domain.turn import Turn
from carpeos.ports import BlobStore, Cache, Embedder, EventStore, Extractor, SearchIndex, Spool, Vault


@attrs.frozen(kw_only=True)
class Adapters:
    """A factory for each port that is to be checked.

    A factory gets an empty scratch folder. Called again with the same folder, it opens the same data, as a second
    process would. For an adapter that lives in memory, wrap the factory in `functools.cache`.
    """

    store: Callable[[Path], EventStore] | None = None
    cache: Callable[[Path], Cache] | None = None
    index: Callable[[Path], SearchIndex] | None = None
    blobs: Callable[[Path], BlobStore] | None = None
    spool: Callable[[Path, Sequence[Turn]], Spool] | None = None
    """Also captures these turns, one after the other, as a hook would."""
    vault: Callable[[bytes], Vault] | None = None
    """Gets a zone's key of 32 bytes."""
    extractor: Callable[[], Extractor] | None = None
    embedder: Callable[[], Embedder] | None = None
