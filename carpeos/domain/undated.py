"""A turn that its host did not date is put on one day in 1970, so that it outdates no turn with a date."""

_DAY = 86_400
_SQUEEZE = 100_000
"""Fits two centuries into that day."""
UNDATED = "undated"


def undated_time(saved_at: float) -> float:
    """Such turns keep the order in which their files were saved. Both times are in epoch seconds."""
    return _DAY + max(saved_at, 0) / _SQUEEZE


def is_undated(seconds: float) -> bool:
    return _DAY <= seconds < 2 * _DAY
