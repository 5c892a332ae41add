"""How records bear on each other: provenance, replacement, conflict and shared subjects."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import attrs

from carpeos.domain.claim import Claim
from carpeos.domain.ledger import Ledger
from carpeos.domain.policies.subjects import subjects_of
from carpeos.domain.status.view import View, ViewRow

EdgeKind = Literal["cites", "approves", "replaces", "conflicts_with", "supported_by", "shares_subject"]
# A subject that this many memories name says nothing about any two of them.
_COMMONPLACE = 200


@attrs.frozen(order=True)
class Edge:
    source: str
    kind: EdgeKind
    target: str
    subject: str | None = attrs.field(default=None, eq=False)

    def other_end(self, an_id: str) -> str:
        return self.target if an_id == self.source else self.source


class Graph:
    def __init__(self, view: View, ledger: Ledger) -> None:
        self._view = view
        self._lineage: dict[str, list[Edge]] = defaultdict(list)
        for row in view.rows:
            for edge in dict.fromkeys(self._edges_from(row, ledger)):
                self._lineage[edge.source].append(edge)
                self._lineage[edge.target].append(edge)

    def lineage(self, an_id: str) -> list[Edge]:
        """The edges in either direction that tell why a record exists and what became of it."""
        return self._lineage.get(an_id, [])

    def sharing(self, row: ViewRow) -> Iterator[tuple[Edge, float]]:
        """Others that name the same things, each with a weight that is higher for a rarer subject."""
        for subject in subjects_of(row.record.statement):
            others = self._by_subject[subject.casefold()]
            if len(others) <= _COMMONPLACE:
                for other in others:
                    if other != row.record.id:
                        yield Edge(row.record.id, "shares_subject", other, subject), (len(others) - 1) ** -0.25

    @cached_property
    def _by_subject(self) -> dict[str, list[str]]:
        naming = defaultdict(list)
        for row in self._view.rows:
            for subject in subjects_of(row.record.statement):
                naming[subject.casefold()].append(row.record.id)
        return naming

    def _edges_from(self, row: ViewRow, ledger: Ledger) -> Iterator[Edge]:
        record, known = row.record, self._view.by_id
        proposal = record.source.proposal
        for turn in row.evidence_ids:
            yield Edge(record.id, "approves" if proposal and turn == proposal.evidence_id else "cites", turn)
        if record.replaced_by in known:
            yield Edge(known[record.replaced_by].record.id, "replaces", record.id)
        for rival in record.conflicts_with:
            if record.id < rival or record.id not in known[rival].record.conflicts_with:
                yield Edge(record.id, "conflicts_with", rival)
        if record.kind == "claim":
            for claim in ledger.about(row.ids, Claim):
                for support in claim.support:
                    if claim.claim_id == record.id and support.ref_id in known:
                        yield Edge(record.id, "supported_by", known[support.ref_id].record.id)
