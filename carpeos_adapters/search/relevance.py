"""Decides which candidates have anything to do with the query, so that an unrelated one gets nothing."""

from carpeos_adapters.search.arrays import Flags, Floats, Rows
from carpeos_adapters.search.corpus import Scope


def related(query: str, scope: Scope, rows: Rows, coverage: Floats, cosines: Floats) -> Flags:
    return (coverage >= 0.25) | (cosines >= 0.25)
