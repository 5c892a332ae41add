"""Picks the properties that apply to some adapters, and runs them under Hypothesis."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import attrs
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from carpeos.conformance.contracts import blobs, cache, embedder, extractor, index, judge, spool, store, vault
from carpeos.conformance.device import Parts
from carpeos.conformance.memories import authority, boundaries, details, mishaps, status
from carpeos.conformance.properties import Property, Violation
from carpeos.domain.turn import Turn
from carpeos.errors import CarpeOSError, InvalidInput
from carpeos.ports import BlobStore, Cache, Embedder, EventStore, Extractor, RelationJudge, SearchIndex, Spool, Vault

_CONTRACTS = (store, vault, cache, index, spool, extractor, judge, embedder, blobs)


@attrs.frozen(kw_only=True)
class Adapters:
    """A factory for each port that is to be checked.

    A factory gets an empty scratch folder. Called again with the same folder, it opens the same data, as a second
    process would. For an adapter that lives in memory, wrap the factory in `functools.cache`.
    """

    store: Callable[[Path], EventStore] | None = None
    cache: Callable[[Path], Cache] | None = None
    index: Callable[[Path], SearchIndex] | None = None
    blobs: Callable[[Path], BlobStore] | None = None
    spool: Callable[[Path, Sequence[Turn]], Spool] | None = None
    """Also captures these turns, one after the other, as a hook would."""
    vault: Callable[[bytes], Vault] | None = None
    """Gets a zone's key of 32 bytes."""
    extractor: Callable[[], Extractor] | None = None
    judge: Callable[[], RelationJudge] | None = None
    embedder: Callable[[], Embedder] | None = None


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
    tries up to `examples` seeded examples, and one that is known to find faults. Without `shrink` a failure is reported
    sooner, and with a larger example.
    """
    if examples < 1:
        raise InvalidInput("`examples` must be at least 1.")
    contracts = {module.__name__.rpartition(".")[2]: module for module in _CONTRACTS}
    ports = {port: factory for port in contracts if (factory := getattr(adapters, port))}
    if not ports:
        raise InvalidInput("No adapter was given, so there is nothing to check.")
    effort = settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    found = [check for port, factory in ports.items() for check in _checks_in(contracts[port], factory, effort)]
    needed: dict[str, Any] = {port: ports.get(port) or getattr(beside, port, None) for port in attrs.fields_dict(Parts)}
    if all(needed.values()) and not ports.keys().isdisjoint(needed):
        for module in (status, details, authority, boundaries, mishaps):
            found += _checks_in(module, Parts(**needed), effort)
    return found


def _checks_in(module: ModuleType, factory: object, effort: settings) -> list[Check]:
    return [
        Check((each.requirement,), name.replace("_", " "), partial(_run, each, factory, effort))
        for name, each in vars(module).items()
        if isinstance(each, Property)
    ]


def _run(stated: Property, factory: object, effort: settings) -> None:
    def holds(example: dict[str, Any]) -> None:
        with TemporaryDirectory(prefix="carpeos-conformance-", ignore_cleanup_errors=True) as folder:
            try:
                stated.test(factory, Path(folder), **example)
            except Violation as violation:
                raise Violation(f"{stated.requirement}: {violation}") from violation
            except CarpeOSError as error:
                raise Violation(f"{stated.requirement}: unexpected {type(error).__name__}: {error}") from error

    effort(given(st.fixed_dictionaries(dict(stated.strategies)))(holds))()
    # Last, since it cannot be shrunk.
    if stated.telling:
        holds(dict(zip(stated.strategies, stated.telling, strict=True)))
