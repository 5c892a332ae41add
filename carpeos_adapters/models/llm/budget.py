"""The day's spending on language models, shared by every process that uses one home."""

import json
import math
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import attrs

from carpeos.errors import ModelUnavailable
from carpeos_adapters.storage.files import make_private_folder, read_or_none, unavailable, write_atomically
from carpeos_adapters.storage.lock import file_lock

_LOCK_SECONDS = 10


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


@attrs.frozen
class DailyBudget:
    """The most that a call can cost is set aside before it is made, so that calls at once cannot pass the cap."""

    path: Path
    cap_usd: float
    today: Callable[[], str] = _today

    def reserve(self, usd: float) -> str:
        """Returns the day that was charged. Raises ModelUnavailable when the cap would be passed."""
        day = self.today()
        self._add(day, usd, within_cap=True)
        return day

    def settle(self, day: str, reserved_usd: float, cost_usd: float) -> None:
        if day == self.today():
            self._add(day, cost_usd - reserved_usd, within_cap=False)

    def _add(self, day: str, usd: float, *, within_cap: bool) -> None:
        try:
            make_private_folder(str(self.path.parent))
            with file_lock(f"{self.path}.lock", _LOCK_SECONDS):
                spent = self._spent_on(day)
                if within_cap and not (self.cap_usd > 0 and spent + usd <= self.cap_usd):
                    raise ModelUnavailable(
                        f"The next model call could pass today's spend cap of ${self.cap_usd:g} (${spent:.2f} spent). "
                        "The turns wait until tomorrow (UTC), or raise --spend-cap-usd."
                    )
                write_atomically(str(self.path), json.dumps({"day": day, "usd": max(spent + usd, 0)}).encode())
        except OSError as error:
            raise unavailable("record model spending in", str(self.path), error) from error

    def _spent_on(self, day: str) -> float:
        if (stored := read_or_none(str(self.path))) is None:
            return 0.0
        try:
            ledger = json.loads(stored)
            spent = float(ledger["usd"]) if ledger["day"] == day else 0.0
        except (ValueError, TypeError, KeyError):
            spent = math.nan
        if not math.isfinite(spent):
            raise ModelUnavailable(f"{self.path} is damaged, so today's spending is unknown. Delete it to start again.")
        return spent
