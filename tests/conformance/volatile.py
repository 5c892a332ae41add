from functools import cache

from carpeos.conformance import Adapters
from carpeos_adapters import HybridIndex, InMemoryCache, InMemoryEventStore, NaClVault

IN_MEMORY = Adapters(
    store=cache(lambda _: InMemoryEventStore()),
    vault=NaClVault,
    cache=cache(lambda _: InMemoryCache()),
    index=cache(lambda _: HybridIndex(InMemoryCache())),
)
