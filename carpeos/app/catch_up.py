"""What every read does first, so that nobody has to run a command between saying a thing and finding it."""

from carpeos.app.form import form
from carpeos.app.ingest import take_captures
from carpeos.app.projections.projector import position_in, stamp_of
from carpeos.app.projections.search_index import drop_everything
from carpeos.app.purge import finish_erasures
from carpeos.app.relate import link
from carpeos.app.zone import Zone
from carpeos.domain.policies.rule_sets import DEFAULT_RULES

_SETTLED = "settled-1"
_CAPTURES_PER_READ = 1000
_TURNS_PER_READ = 2000


def catch_up(zone: Zone) -> int:
    """Does a bounded share of the backlog, with the rules alone. Returns how many captures and turns still wait."""
    captures = zone.spool is not None and zone.spool.pending()
    settled, head = (zone.cache.load(_SETTLED) or b"").decode(), zone.store.head()
    if not captures and settled == stamp_of(head):
        return 0
    if settled.startswith(f"{head.generation}:") and position_in(head, settled) is None:
        # An older copy of the log was put back. Its new events would take positions that the projections have used.
        drop_everything(zone)
    erasures_are_done = finish_erasures(zone)
    # Outside the lock, so that the store has closed its file before a capture leaves the spool.
    left = take_captures(zone, _CAPTURES_PER_READ)
    with zone.store.locked():
        left += form(zone, DEFAULT_RULES, limit=_TURNS_PER_READ).pending
        link(zone)
        zone.save()
        if erasures_are_done and not left:
            zone.cache.save(_SETTLED, stamp_of(zone.store.head()).encode())
    return left
