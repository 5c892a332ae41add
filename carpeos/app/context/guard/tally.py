"""Which rules the guard has met on this device. It holds ids, counts and times, and no private text."""

from carpeos import quick_json

TALLY = "state-guard"


class Met:
    """How many calls were stopped for a rule, and when one last went against it, in epoch seconds."""

    def __init__(self, stopped: int = 0, last_at: float = 0) -> None:
        self.stopped = stopped
        self.last_at = last_at


def tally_in(stored: bytes | None) -> dict[str, Met]:
    return {an_id: Met(*fields) for an_id, fields in quick_json.loads(stored or b"{}").items()}


def with_call(stored: bytes | None, ids: list[str], now: float, *, is_stopped: bool) -> bytes:
    """A call that goes against several rules counts for the first."""
    tally = tally_in(stored)
    for an_id in ids:
        tally.setdefault(an_id, Met()).last_at = now
    tally[ids[0]].stopped += is_stopped
    return quick_json.dumps({an_id: (met.stopped, met.last_at) for an_id, met in tally.items()}).encode()
