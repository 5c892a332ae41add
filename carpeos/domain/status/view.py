"""Memory as it stands: what `status` derives from a ledger."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import attrs

from carpeos.domain.project import Projects, scope_key
from carpeos.domain.record import Record
from carpeos.domain.status.judgement import Judgement
from carpeos.domain.status.links import Link
from carpeos.domain.turn import Place


@attrs.frozen(kw_only=True)
class ViewRow:
    """A record, with what the use cases need to act on it."""

    record: Record
    ids: tuple[str, ...]
    """Every observation or claim id that it answers to."""
    evidence_ids: tuple[str, ...]
    """Every turn that it cites, repeats and proposals included."""
    place: Place | None
    project: str | None
    """The key of the project that it was said in; None once erased."""
    judgements: tuple[Judgement, ...] = ()
    """The clauses that are shown as this one memory."""
    topic: str | None = None
    """Shared by the memories that say the same."""
    waits_on: Place | None = None
    """The branch whose merge will make it hold in the whole project."""

    @property
    def scope_key(self) -> str | None:
        """Where it applies: in its project, in a part of it, or everywhere."""
        return scope_key(self.project, self.record.scope == "personal", self.record.applies_to)


class View:
    def __init__(self, rows: Iterable[ViewRow], projects: Projects, links: Iterable[Link]) -> None:
        self.rows = sorted(rows, key=lambda each: (each.record.said_at, each.record.id), reverse=True)
        self.projects = projects
        self.links = list(links)

    @cached_property
    def by_id(self) -> dict[str, ViewRow]:
        return {an_id: row for row in self.rows for an_id in row.ids}

    @cached_property
    def _by_evidence(self) -> dict[str, list[ViewRow]]:
        cited = defaultdict(list)
        for row in self.rows:
            for evidence_id in row.evidence_ids:
                cited[evidence_id].append(row)
        return dict(cited)

    def citing(self, evidence_id: str) -> list[ViewRow]:
        return self._by_evidence.get(evidence_id, [])
