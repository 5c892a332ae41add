"""Memory as it stands: what `status` derives from a ledger."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import attrs

from carpeos.domain.projects import Projects
from carpeos.domain.record import Record
from carpeos.domain.turn import Place

PERSONAL = "personal"


@attrs.frozen(kw_only=True)
class Standing:
    """A record, with what the use cases need to act on it."""

    record: Record
    ids: tuple[str, ...]
    """Every observation or claim id that it answers to."""
    evidence_ids: tuple[str, ...]
    """Every turn that it cites, repeats and proposals included."""
    place: Place | None
    project: str | None
    """The key of the project that it was said in; None once erased."""

    @property
    def realm(self) -> str | None:
        """Where it applies: in its project, or everywhere."""
        return PERSONAL if self.record.scope == "personal" else self.project


class View:
    def __init__(self, standings: Iterable[Standing], projects: Projects) -> None:
        self.standings = sorted(standings, key=lambda each: (each.record.said_at, each.record.id), reverse=True)
        self.projects = projects

    @cached_property
    def by_id(self) -> dict[str, Standing]:
        return {an_id: standing for standing in self.standings for an_id in standing.ids}

    @cached_property
    def _by_evidence(self) -> dict[str, list[Standing]]:
        cited = defaultdict(list)
        for standing in self.standings:
            for evidence_id in standing.evidence_ids:
                cited[evidence_id].append(standing)
        return dict(cited)

    def citing(self, evidence_id: str) -> list[Standing]:
        return self._by_evidence.get(evidence_id, [])
