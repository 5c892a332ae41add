"""Every error that CarpeOS raises on purpose. A message names the cause and a next step, and quotes no private text."""


class CarpeOSError(Exception):
    code = "internal_error"


class InvalidInput(CarpeOSError):
    code = "invalid_input"


class NotFound(CarpeOSError):
    code = "not_found"


class Unauthorized(CarpeOSError):
    code = "unauthorized"


class IdempotencyConflict(CarpeOSError):
    code = "idempotency_conflict"


class StorageUnavailable(CarpeOSError):
    """A disk, lock or remote did not answer. Trying again is safe."""

    code = "storage_unavailable"


class Damaged(CarpeOSError):
    """Stored bytes were changed, cut short, or sealed with another key."""

    code = "damaged"


class KeyUnavailable(CarpeOSError):
    code = "key_unavailable"


class UpgradeNeeded(CarpeOSError):
    code = "upgrade_needed"


class ModelUnavailable(CarpeOSError):
    """A model is missing or did not give a usable answer. Its evidence stays pending."""

    code = "model_unavailable"
