"""Raw turns as records, for a list or a timeline."""

from collections.abc import Iterator

from carpeos.app.batches import batches
from carpeos.app.filters import Filters, ReadFilter
from carpeos.app.records import record_of
from carpeos.app.zone import Zone
from carpeos.domain.record import Record

_PAGE = 500


def turns_matching(zone: Zone, filters: Filters) -> Iterator[Record]:
    """Newest first, each once. They are decrypted as they are asked for, so a limit saves the work."""
    read_filter = ReadFilter(zone, filters)
    places = set(filter(read_filter.admits_place, zone.ledger().places))
    until = min(filter(None, (filters.get("until"), filters.get("as_of"))), default=None)
    seen: set[str] = set()
    for page in batches(zone.catalog().said_between(filters.get("since"), until) if places else (), _PAGE):
        for turn in zone.turns(page).values():
            is_wanted = turn.place in places and turn.evidence_id not in seen
            if is_wanted and read_filter.admits(record := record_of(zone, turn)):
                seen.add(turn.evidence_id)
                yield record
