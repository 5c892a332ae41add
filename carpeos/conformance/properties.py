"""How a property is stated: its requirement, the examples that it takes, and what it expects."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
from hypothesis.strategies import SearchStrategy

Test = Callable[..., None]


class Violation(AssertionError):
    """A requirement of the specification does not hold."""


@attrs.frozen
class Property:
    requirement: str
    test: Test
    """Takes a factory, a scratch folder, and one example from each strategy."""
    strategies: Mapping[str, SearchStrategy[Any]]
    telling: tuple[object, ...]
    """A value for each strategy, tried in every run. It finds the faults that a few random examples may miss."""


def requirement(
    number: str, telling: tuple[object, ...] = (), /, **strategies: SearchStrategy[Any]
) -> Callable[[Test], Property]:
    return lambda test: Property(number, test, strategies, telling)


def expect(holds: object, promise: str) -> None:
    """Not `assert`, which `python -O` would take out."""
    if not holds:
        raise Violation(f"Expected that {promise}.")


def expect_equal(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise Violation(f"{what}: found {found!r:.2000}, but expected {wanted!r:.2000}.")


@contextmanager
def expect_error(kind: type[Exception], occasion: str) -> Iterator[None]:
    try:
        yield
    except kind:
        return
    raise Violation(f"Expected {kind.__name__} {occasion}.")


def expect_no_trace(folder: Path, secret: bytes, what: str) -> None:
    holding = [path.name for path in folder.rglob("*") if path.is_file() and secret in path.read_bytes()]
    expect_equal(holding, [], f"Files that hold {what}")
