"""To accept a memory makes a claim of it. Programs get both records, and people are shown one."""

from collections.abc import Sequence

import attrs

from carpeos.domain.claim import claim_id_for
from carpeos.domain.record import Record


def folded(records: Sequence[Record]) -> list[Record]:
    """Where a memory and its claim are both among the records, the memory stands for the two."""
    claims = {each.id: each for each in records if each.kind == "claim"}
    if not claims:
        return [*records]
    shown = {each.id: each for each in records}
    for memory in records:
        claim = claims.get(claim_id_for(memory.id))
        if claim and (memory.status, claim.status) == ("active", "accepted"):
            del shown[claim.id]
            shown[memory.id] = attrs.evolve(
                memory,
                status="accepted",
                reviewed_at=claim.reviewed_at,
                pinned=memory.pinned or claim.pinned,
                guard=memory.guard or claim.guard,
            )
        elif claim and claim.status == "retracted":
            del shown[claim.id]
    return [*shown.values()]
