"""Streams cut into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_MAX_WEIGHT = 1_500_000


def batches(items: Iterable[T], size: int, weight: Callable[[T], int] = lambda _: 0) -> Iterator[list[T]]:
    """At most `size` items each, and fewer once their weight in bytes or characters passes a limit."""
    batch: list[T] = []
    load = 0
    for item in items:
        batch.append(item)
        load += weight(item)
        if len(batch) >= size or load >= _MAX_WEIGHT:
            yield batch
            batch, load = [], 0
    if batch:
        yield batch
