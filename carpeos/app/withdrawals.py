"""Notices that a person has retracted, rejected or made private something, so that copies of it can follow."""

from collections.abc import Callable

from carpeos.app.bookmarks import Bookmarks
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.attribution import Attribution
from carpeos.domain.events import Event
from carpeos.domain.review import Labelling, Review
from carpeos.domain.supersession import Restoration, Supersession


def follow_withdrawals(zone: Zone, then: Callable[[], None]) -> None:
    """`then` is called after each new one, made here or on another device, until it has run to its end."""
    bookmarks, views = Bookmarks(zone, "withdrawals"), zone.views()
    found = {each: {event.id for event in views.events_in([each]) if _withdraws(event)} for each in bookmarks.behind}
    if any(event_ids - bookmarks.notes(each) for each, event_ids in found.items()):
        then()
    bookmarks.advance(found)


def _withdraws(event: Event) -> bool:
    """A restoration counts, or a copy would go on saying that the memory is retracted."""
    return (
        isinstance(event, Supersession | Restoration)
        or (isinstance(event, Review) and event.verdict == "reject")
        or (isinstance(event, AcceptanceDecision) and event.decision != "accepted")
        or (isinstance(event, Labelling) and event.label == "private")
        or (isinstance(event, Attribution) and bool(event.private))
    )
