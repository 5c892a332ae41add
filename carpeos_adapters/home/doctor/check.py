"""What a check found."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal

import attrs

from carpeos_adapters.home.problems import cause_of
from carpeos_adapters.storage.lock import Busy

Status = Literal["ok", "warning", "failure"]


@attrs.frozen
class Check:
    name: str
    status: Status
    message: str
    fix: str | None = None
    """A command that mends it, or shows the way."""
    details: Mapping[str, object] = attrs.Factory(dict)

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "status": self.status, "message": self.message, "fix": self.fix, **self.details}


def guarded(name: str, checks: Callable[[], Iterable[Check]], fix: str | None = None) -> Iterator[Check]:
    """The checks as far as they get, and then whatever stopped them."""
    try:
        yield from checks()
    except Busy as error:
        yield Check(name, "warning", str(error))
    except Exception as error:
        yield Check(name, "failure", cause_of(error), fix)
