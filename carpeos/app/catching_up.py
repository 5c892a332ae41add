"""What every read does first, so that nobody has to run a command between saying a thing and finding it."""

from carpeos.app.follower import stamp_of
from carpeos.app.forming import form
from carpeos.app.ingest import take_captures
from carpeos.app.linking import link
from carpeos.app.purging import finish_erasures
from carpeos.app.zone import Zone
from carpeos.domain.policies import DEFAULT_RULES

_SETTLED = "settled-1"
_CAPTURES_PER_READ = 1000
_TURNS_PER_READ = 2000


def catch_up(zone: Zone) -> int:
    """Does a bounded share of the backlog, with the rules alone. Returns how many captures and turns still wait."""
    captures = zone.spool is not None and zone.spool.pending()
    if not captures and zone.cache.load(_SETTLED) == stamp_of(zone.store.head()).encode():
        return 0
    finish_erasures(zone)
    with zone.store.locked():
        left = take_captures(zone, _CAPTURES_PER_READ)
        left += form(zone, DEFAULT_RULES, limit=_TURNS_PER_READ).pending
        link(zone)
        zone.save()
        if not left:
            zone.cache.save(_SETTLED, stamp_of(zone.store.head()).encode())
    return left
