"""How a property is stated: its requirement, the examples that it takes, and what it expects."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import attrs
from hypothesis.strategies import SearchStrategy

from carpeos.errors import CarpeOSError

Test = Callable[..., None]


class Violation(AssertionError):
    """A requirement of the specification does not hold."""


@attrs.frozen
class Property:
    requirement: str
    test: Test
    """Takes a factory, a scratch folder, and one example from each strategy."""
    strategies: Mapping[str, SearchStrategy[Any]]


def requirement(number: str, **strategies: SearchStrategy[Any]) -> Callable[[Test], Property]:
    return lambda test: Property(number, test, strategies)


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


@contextmanager
def citing(number: str) -> Iterator[None]:
    """Whatever goes wrong in the block is a violation of this requirement."""
    try:
        yield
    except Violation as violation:
        raise Violation(f"{number}: {violation}") from violation
    except CarpeOSError as error:
        raise Violation(f"{number}: unexpected {type(error).__name__}: {error}") from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="carpeos-conformance-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def expect_no_trace(folder: Path, secret: bytes, what: str) -> None:
    holding = [path.name for path in folder.rglob("*") if path.is_file() and secret in path.read_bytes()]
    expect_equal(holding, [], f"Files that hold {what}")
