"""Picks the properties that apply to some adapters, and runs them under Hypothesis."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import attrs
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from carpeos.conformance import machine
from carpeos.conformance.adapters import Adapters
from carpeos.conformance.contracts import blobs, cache, embedder, extractor, index, spool, store, vault
from carpeos.conformance.device import Parts
from carpeos.conformance.memories import authority, boundaries, status
from carpeos.conformance.properties import Property, citing, scratch_folder
from carpeos.errors import InvalidInput

_CONTRACTS = {
    "store": store,
    "vault": vault,
    "cache": cache,
    "index": index,
    "spool": spool,
    "extractor": extractor,
    "embedder": embedder,
    "blobs": blobs,
}
_STEPS_PER_RUN = 20


@attrs.frozen
class Check:
    """Call it to run it. It raises Violation, or the adapter's own error, with the smallest example that fails."""

    requirements: tuple[str, ...]
    name: str
    _run: Callable[[], None] = attrs.field(repr=False)

    def __call__(self) -> None:
        self._run()

    def __str__(self) -> str:
        return f"{', '.join(self.requirements)}: {self.name}"


def checks(
    adapters: Adapters, *, beside: Adapters | None = None, examples: int = 25, shrink: bool = True
) -> list[Check]:
    """The contract of each port in `adapters`, then the properties of a `Memory` on them.

    A `Memory` needs a store, a vault, a cache and an index; `beside` supplies those that `adapters` lacks. Each check
    tries up to `examples` seeded examples. Without `shrink` a failure is reported sooner, and with a larger example.
    """
    if examples < 1:
        raise InvalidInput("`examples` must be at least 1.")
    ports = {port: factory for port in _CONTRACTS if (factory := getattr(adapters, port))}
    if not ports:
        raise InvalidInput("No adapter was given, so there is nothing to check.")
    effort = settings(
        max_examples=examples,
        stateful_step_count=_STEPS_PER_RUN,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    found = [check for port, factory in ports.items() for check in _checks_in(_CONTRACTS[port], factory, effort)]
    needed = {port: ports.get(port) or getattr(beside, port, None) for port in attrs.fields_dict(Parts)}
    if all(needed.values()) and not ports.keys().isdisjoint(needed):
        found += _memory_checks(needed, effort)
    return found


def _memory_checks(factories: dict[str, Any], effort: settings) -> list[Check]:
    parts = Parts(**factories)

    class Machine(machine.MemoryMachine):
        def __init__(self) -> None:
            super().__init__(parts)

    run_machine = partial(run_state_machine_as_test, Machine, settings=effort)
    return [
        *(check for module in (status, authority, boundaries) for check in _checks_in(module, parts, effort)),
        Check(machine.REQUIREMENTS, "a memory agrees with the model whatever happens to it", run_machine),
    ]


def _checks_in(module: ModuleType, factory: object, effort: settings) -> list[Check]:
    return [
        Check((each.requirement,), name.replace("_", " "), partial(_run, each, factory, effort))
        for name, each in vars(module).items()
        if isinstance(each, Property)
    ]


def _run(stated: Property, factory: object, effort: settings) -> None:
    @effort
    @given(st.fixed_dictionaries(dict(stated.strategies)))
    def holds(example: dict[str, Any]) -> None:
        with scratch_folder() as folder, citing(stated.requirement):
            stated.test(factory, folder, **example)

    holds()
