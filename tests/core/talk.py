"""Short ways to put turns and extractors into a test."""

from datetime import UTC, datetime, timedelta

import attrs

from carpeos import Turn
from carpeos.domain import Candidate, Policy, Span


def day(number):
    return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=number)


def said(text, on=1, **fields):
    return Turn(**{"text": text, "said_at": day(on), "session_id": f"s{on}", **fields})


def standing(memory, **filters):
    """Each statement with its status, oldest first."""
    return [(each.statement, each.status) for each in memory.list(status="all", **filters)[::-1]]


@attrs.define
class Picks:
    """An extractor that is sure of some phrases and doubts others."""

    sure: tuple = ()
    unsure: tuple = ()
    policy: Policy = attrs.Factory(lambda: Policy("picks", 250))
    read: list = attrs.Factory(list)

    def extract(self, exchanges):
        self.read += exchanges
        return [
            [
                Candidate(span=Span(start, start + len(phrase)), kind="decision", sure=phrase in self.sure)
                for phrase in (*self.sure, *self.unsure)
                if (start := exchange.text.find(phrase)) >= 0
            ]
            for exchange in exchanges
        ]
