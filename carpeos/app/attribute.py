"""Looks for pastes and scripts in the turns that memories were formed from, and records what it finds."""

from carpeos.app.author import Author
from carpeos.app.batches import batches
from carpeos.app.zone import Zone
from carpeos.domain import ids
from carpeos.domain.attribution import Attribution
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import STATED, Observation
from carpeos.domain.policies.authorship import AUTHORSHIP, borrowed_in

# Which turns this device has looked at. Losing it only means looking again.
_LOOKED_AT = f"attributed-{AUTHORSHIP.name}"
_PAGE = 500


def attributions_for(turn: Evidence, ledger: Ledger, author: Author) -> list[Attribution]:
    """A new one for the turn's text, unless all of it is the person's or a policy as high has judged it."""
    earlier = [each for each in ledger.attributions_of(turn.evidence_id) if each.sighting_id is None]
    if any(each.rank >= AUTHORSHIP.rank for each in earlier) or not (found := borrowed_in(turn.text)):
        return []
    attribution = Attribution(
        **author.as_policy(),
        evidence_id=turn.evidence_id,
        foreign=tuple(ids.normalised_span(turn.text, span) for span in found.foreign),
        doubtful=tuple(ids.normalised_span(turn.text, span) for span in found.doubtful),
        reason=found.reason,
        policy=AUTHORSHIP.name,
        rank=AUTHORSHIP.rank,
    )
    return [attribution]


def attribute(zone: Zone, author: Author) -> None:
    """Formation does this as it goes, so what is left was formed by an earlier release or pointed at by an agent."""
    with zone.store.locked():
        ledger = zone.ledger()
        formed = (each for each in ledger.of_type(Observation) if each.words and each.policy != STATED.name)
        looked_at = set((zone.cache.load(_LOOKED_AT) or b"").decode().split())
        if not (waiting := {each.evidence_id for each in formed} - looked_at):
            return
        catalog = zone.catalog()
        for page in batches(sorted(waiting), _PAGE):
            turns = zone.turns([at for an_id in page for at in catalog.sightings_of(an_id)[:1]]).values()
            zone.commit([each for turn in turns for each in attributions_for(turn, ledger, author)])
            looked_at.update(turn.evidence_id for turn in turns)
        zone.cache.save(_LOOKED_AT, " ".join(looked_at).encode())
