from functools import cache

from hypothesis import settings

from carpeos.conformance import Adapters
from carpeos_adapters import HybridIndex, InMemoryCache, InMemoryEventStore, NaClVault

EXAMPLES = settings.default.max_examples // 30
"""The shipped adapters have to pass at this setting, and every broken adapter and core has to fail at it."""

IN_MEMORY = Adapters(
    store=cache(lambda _: InMemoryEventStore()),
    vault=NaClVault,
    cache=cache(lambda _: InMemoryCache()),
    index=cache(lambda _: HybridIndex(InMemoryCache())),
)
