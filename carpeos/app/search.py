"""Search. The index only ranks; what may be returned is decided here, from the current view."""

from collections.abc import Collection, Iterator
from weakref import WeakKeyDictionary

import attrs

from carpeos.app.excerpt import excerpt
from carpeos.app.filters import Filters, ReadFilter
from carpeos.app.projections import search_index
from carpeos.app.zone import Zone
from carpeos.domain.evidence import repair
from carpeos.domain.ledger import Ledger
from carpeos.domain.project import facet_of
from carpeos.domain.record import Record
from carpeos.domain.status.view import View
from carpeos.domain.turn import Place
from carpeos.errors import InvalidInput
from carpeos.ports import Match, SearchIndex, Selection

MAX_QUERY_CHARACTERS = 4000
_MEMORIES_EMBEDDED_PER_READ = 64
_TURNS_EMBEDDED_PER_READ = 8
_EVENTS_PER_READ = 20_000
_FIELDS_KEPT = 8


@attrs.frozen
class _Field:
    """All that one combination of filters lets a search return."""

    selection: Selection
    records: dict[str, Record]
    places: dict[str, Place]
    timeless: bool


_fields: WeakKeyDictionary[View, dict[object, _Field]] = WeakKeyDictionary()


def search(
    zone: Zone,
    index: SearchIndex,
    query: str,
    filters: Filters,
    *,
    limit: int,
    statuses: Collection[str],
    evidence: bool = False,
    with_files: bool = False,
) -> list[Record]:
    query = _checked(query)
    if limit < 1:
        raise InvalidInput("`limit` must be at least 1.")
    evidence = filters.get("kind") == "evidence" or (evidence and filters.get("kind") is None)
    read_filter = ReadFilter(zone, filters)
    field = _field(zone, read_filter, frozenset(statuses), evidence)
    field = _with_files(field, zone, read_filter, statuses) if with_files else field
    if not query.strip() or not (field.records or evidence):
        return []
    # Twice as many, since a memory and its turn may both match and then count once.
    matches = _matches(zone, index, query, field.selection, read_filter.place, limit * 2 if evidence else limit)
    return _results(zone, query, matches, field, read_filter, limit)


def own_turns(
    zone: Zone, index: SearchIndex, query: str, filters: Filters, limit: int
) -> Iterator[tuple[Record, Place]]:
    """The whole turns that came as the person's and plainly bear on the query, best first."""
    query, read_filter = _checked(query), ReadFilter(zone, filters)
    field = _field(zone, read_filter, frozenset(), evidence=True)
    selection = attrs.evolve(field.selection, speaker="human", strict=True)
    if not query.strip() or not field.places:
        return
    for match in _matches(zone, index, query, selection, read_filter.place, limit):
        if (turn := _turn(zone, match, match.text, field, read_filter)) and turn.source.speaker == "human":
            yield turn, field.places[search_index.facet_in(match)]


def _checked(query: str) -> str:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InvalidInput(f"A query can have at most {MAX_QUERY_CHARACTERS:,} characters.")
    return repair(query)


def _matches(
    zone: Zone, index: SearchIndex, query: str, selection: Selection, place: Place | None, limit: int
) -> list[Match]:
    # Damage may show only once a search reads the part. That shelf then reads as empty, and is filled again.
    for _ in range(2):
        _update_index(zone, index, place, selection.evidence)
        matches = index.search(query, selection, limit)
        if index.stamp("memories") and (not selection.evidence or index.stamp("evidence")):
            break
    return matches


def _update_index(zone: Zone, index: SearchIndex, place: Place | None, evidence: bool) -> None:
    search_index.update_memories(zone, index, place)
    index.enrich(_MEMORIES_EMBEDDED_PER_READ, shelf="memories")
    if evidence:
        search_index.update_evidence(zone, index, _EVENTS_PER_READ)
        # The latest turns are left to gather, and are found like the rest. A long backlog is for a catch-up.
        if 0 < index.enrich(_TURNS_EMBEDDED_PER_READ, shelf="evidence") <= search_index.GATHERED:
            index.enrich(search_index.GATHERED, shelf="evidence")


def _field(zone: Zone, read_filter: ReadFilter, statuses: frozenset[str], evidence: bool) -> _Field:
    known = _fields.setdefault(read_filter.view, {})
    key = (frozenset(read_filter.filters.items()), read_filter.withheld, statuses, evidence)
    if key not in known or not known[key].timeless:
        if len(known) >= _FIELDS_KEPT:
            known.clear()
        # The index follows the present view, in which a memory of an earlier one may have been folded into another.
        present = zone.view_from(read_filter.place).by_id
        records = {present[each.record.id].record.id: each.record for each in reversed(read_filter.rows(statuses))}
        places = {
            facet_of(place): place for place in zone.ledger().places if evidence and read_filter.admits_place(place)
        }
        held = read_filter.rows({"held"} - statuses) if evidence else []
        ends = [time for time in (read_filter.filters.get("until"), read_filter.filters.get("as_of")) if time]
        selection = Selection(
            memories=frozenset(records),
            evidence=evidence,
            places=frozenset(places),
            since=read_filter.filters.get("since"),
            until=min(ends, default=None),
            held=frozenset(turn for each in held for turn in each.evidence_ids),
        )
        timeless = not any(each.record.valid_from or each.record.valid_until for each in read_filter.view.rows)
        known[key] = _Field(selection, records, places, timeless)
    return known[key]


def _with_files(field: _Field, zone: Zone, read_filter: ReadFilter, statuses: Collection[str]) -> _Field:
    lines = {each.record.id: each.record for each in read_filter.file_lines(statuses)}
    if not lines:
        return field
    selection = attrs.evolve(field.selection, memories=field.selection.memories.union(lines))
    return attrs.evolve(field, selection=selection, records=field.records | lines)


def _results(
    zone: Zone, query: str, matches: list[Match], field: _Field, read_filter: ReadFilter, limit: int
) -> list[Record]:
    matched = [field.records[match.id] for match in matches if match.shelf == "memories" and match.id in field.records]
    memory_of_turn = {record.source.evidence_id: record for record in reversed(matched) if record.kind != "claim"}
    results: dict[str, Record] = {}
    for match in matches:
        if len(results) == limit:
            break
        record = field.records.get(match.id) if match.shelf == "memories" else memory_of_turn.get(match.id)
        if record:
            results.setdefault(record.id, attrs.evolve(record, score=match.score))
        elif turn := _turn(zone, match, excerpt(match.text, query), field, read_filter):
            results[turn.id] = turn
    return _current_first(list(results.values()))


def _turn(zone: Zone, match: Match, text: str, field: _Field, read_filter: ReadFilter) -> Record | None:
    ledger = zone.ledger()
    is_a_turn = match.shelf == "evidence" and match.id not in ledger.tombstones
    if not is_a_turn or not (place := field.places.get(search_index.facet_in(match))):
        return None
    turn = search_index.evidence_record(match, text, place, read_filter.projects.name_of(place))
    return _as_attributed(turn, ledger) if read_filter.admits(turn) else None


def _as_attributed(turn: Record, ledger: Ledger) -> Record:
    """The index has a turn's speaker as it was first reported."""
    for each in ledger.attributions_of(turn.id):
        if each.sighting_id and each.speaker != "human":
            return attrs.evolve(turn, source=attrs.evolve(turn.source, speaker=each.speaker, name=each.reason))
    return turn


def _current_first(records: list[Record]) -> list[Record]:
    """A reader takes the first answer, so a memory trades places with the one that it replaced."""
    slots = {record.id: slot for slot, record in enumerate(records)}
    for slot in range(len(records)):
        while records[slot].status == "outdated" and (later := slots.get(records[slot].replaced_by or "", -1)) > slot:
            old, new = records[slot], records[later]
            records[slot], records[later] = attrs.evolve(new, score=old.score), attrs.evolve(old, score=new.score)
            slots |= {new.id: slot, old.id: later}
    return records
