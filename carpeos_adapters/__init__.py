"""The adapters behind `carpeos.ports`, and `open_memory`, which puts the default ones together."""

# The hooks import this package and have no time for the engines, nor for `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos_adapters.crypto.vault import NaClVault
    from carpeos_adapters.search.index import HybridIndex
    from carpeos_adapters.storage.cache import SealedCache
    from carpeos_adapters.storage.duckdb_store import DuckDBEventStore
    from carpeos_adapters.storage.in_memory import InMemoryCache, InMemoryEventStore, in_memory
    from carpeos_adapters.wiring import open_memory
else:

    def __getattr__(name):
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


_HOMES = {
    "DuckDBEventStore": "storage.duckdb_store",
    "HybridIndex": "search.index",
    "InMemoryCache": "storage.in_memory",
    "InMemoryEventStore": "storage.in_memory",
    "NaClVault": "crypto.vault",
    "SealedCache": "storage.cache",
    "in_memory": "storage.in_memory",
    "open_memory": "wiring",
}

__all__ = [
    "DuckDBEventStore",
    "HybridIndex",
    "InMemoryCache",
    "InMemoryEventStore",
    "NaClVault",
    "SealedCache",
    "in_memory",
    "open_memory",
]
