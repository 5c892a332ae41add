"""Private, cited memory for people who work with coding agents.

`carpeos_adapters.open_memory` gives a `Memory` on the default adapters.
"""

from carpeos.errors import (
    CarpeOSError,
    Damaged,
    IdempotencyConflict,
    InvalidInput,
    KeyUnavailable,
    ModelUnavailable,
    NotFound,
    StorageUnavailable,
    Unauthorized,
    UpgradeNeeded,
)

# The hooks import this package for its errors and have no time for the rest, nor for `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos.app.claims import ClaimRequest
    from carpeos.domain import Place, Record, Source, Turn
    from carpeos.memory import Memory
else:

    def __getattr__(name):
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = {"ClaimRequest": "carpeos.app.claims", "Memory": "carpeos.memory"}
        return getattr(import_module(homes.get(name, "carpeos.domain")), name)


__all__ = [
    "CarpeOSError",
    "ClaimRequest",
    "Damaged",
    "IdempotencyConflict",
    "InvalidInput",
    "KeyUnavailable",
    "Memory",
    "ModelUnavailable",
    "NotFound",
    "Place",
    "Record",
    "Source",
    "StorageUnavailable",
    "Turn",
    "Unauthorized",
    "UpgradeNeeded",
]
