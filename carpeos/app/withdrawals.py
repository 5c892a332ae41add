"""Notices that a person has retracted, rejected or made private something, so that copies of it can follow."""

from collections.abc import Callable

from carpeos.app.zone import KEPT_PREFIX, Zone
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.attribution import Attribution
from carpeos.domain.ids import derive_id
from carpeos.domain.ledger import Ledger
from carpeos.domain.review import Labelling, Review
from carpeos.domain.supersession import Restoration, Supersession

_FOLLOWED = f"{KEPT_PREFIX}withdrawals"


def follow_withdrawals(zone: Zone, then: Callable[[], None]) -> None:
    """`then` is called after each new one, made here or on another device, until it has run to its end."""
    event_ids = _withdrawals_in(zone.ledger())
    digest = derive_id("withdrawals", *sorted(event_ids)).encode()
    if event_ids and zone.cache.load(_FOLLOWED) != digest:
        then()
        zone.cache.save(_FOLLOWED, digest)


def _withdrawals_in(ledger: Ledger) -> list[str]:
    """With the restorations, or a copy would go on saying that the memory is retracted."""
    events = (
        *ledger.of_type(Supersession),
        *ledger.of_type(Restoration),
        *(each for each in ledger.of_type(Review) if each.verdict == "reject"),
        *(each for each in ledger.of_type(AcceptanceDecision) if each.decision != "accepted"),
        *(each for each in ledger.of_type(Labelling) if each.label == "private"),
        *(each for each in ledger.of_type(Attribution) if each.private),
    )
    return [event.id for event in events]
