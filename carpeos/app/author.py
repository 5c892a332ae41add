"""Who acts, and the stamps that their events get."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

import attrs

from carpeos.domain import ids
from carpeos.domain.events import Actor, Stamp
from carpeos.errors import InvalidInput, Unauthorized

PrincipalKind = Literal["person", "agent", "recorder"]


@attrs.frozen
class Principal:
    """Who is using a Memory.

    A `person` may do everything. An `agent` reads and proposes, and whatever it captures is its own words. A
    `recorder`, such as a hook, reports what people said and decides nothing.
    """

    kind: PrincipalKind = "person"
    via: str = "library"
    """The way in, for the record: terminal, viewer, mcp or hook, say. It grants nothing."""

    def __attrs_post_init__(self) -> None:
        if self.kind not in get_args(PrincipalKind):
            raise InvalidInput(f"A principal is one of {', '.join(get_args(PrincipalKind))}.")


@attrs.define
class Author:
    principal: Principal
    clock: Callable[[], datetime]
    _random_bytes: Callable[[int], bytes]
    _horizon: Callable[[], datetime | None]
    _last_stamped: datetime = attrs.field(init=False, default=datetime.fromtimestamp(0, UTC))

    def new_id(self, prefix: str) -> str:
        return f"{prefix}_{self._random_bytes(ids.HEX_DIGITS // 2).hex()}"

    def as_policy(self) -> Stamp:
        return self._stamp(Actor("policy", self.principal.via))

    def as_agent(self) -> Stamp:
        return self._after_all_else(Actor("agent", self.principal.via))

    def as_recorder(self, via: str) -> Stamp:
        """What waits in the spool is the hooks' report, whoever takes it in."""
        is_the_agents = self.principal.kind == "agent" and via != "hook"
        return self._stamp(Actor("agent", self.principal.via) if is_the_agents else Actor("recorder", via))

    def as_person(self) -> Stamp:
        if self.principal.kind != "person":
            raise Unauthorized("Only a person can do this, from the CLI or the viewer.")
        return self._after_all_else(Actor("person", self.principal.via))

    def _after_all_else(self, actor: Actor) -> Stamp:
        """An act follows what is in the log, even where another clock has dated that later."""
        stamp, horizon = self._stamp(actor), self._horizon()
        return stamp | {"after": horizon} if horizon and horizon >= stamp["recorded_at"] else stamp

    def _stamp(self, actor: Actor) -> Stamp:
        # Strictly rising, so that turns without a time of their own keep their order.
        self._last_stamped = max(self.clock(), self._last_stamped + timedelta(microseconds=1))
        return Stamp(id=self.new_id("evt"), recorded_at=self._last_stamped, actor=actor)
