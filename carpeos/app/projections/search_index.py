"""Feeds the search index from the view and the log."""

import json
from datetime import datetime
from itertools import islice
from weakref import WeakKeyDictionary

from carpeos.app import rule_files
from carpeos.app.batches import batches
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence
from carpeos.domain.ids import derive_id
from carpeos.domain.project import PERSONAL, facet_of, place_key
from carpeos.domain.record import Record, Source
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import TOOL_RECORD, Place
from carpeos.ports import Document, Head, Match, Progress, SearchIndex

GATHERED = 64
"""How many events may wait to be indexed together, since to start a model costs more than to run it on one turn."""
_BATCH = 2000
# The stamp of the shelf of memories is a JSON object, with these two members and one for each partition.
_LOG, _FILES = "log", "files"
_digests: WeakKeyDictionary[View, str] = WeakKeyDictionary()


def update_memories(zone: Zone, index: SearchIndex, place: Place | None = None) -> None:
    """Those that a search from that place may find, or else all."""
    views = zone.views()
    _update_partitions(zone, index, [views.partition_of(place), PERSONAL] if place else [*views.versions()])


def update_evidence(zone: Zone, index: SearchIndex, limit: int | None = None) -> int:
    """Reads up to `limit` events into the index. Returns how many are left."""
    if index.stamp("evidence") == zone.log.head().stamp:
        return 0
    with zone.store.locked():
        head, tombstones = zone.store.head(), zone.ledger().tombstones
        position = zone.log.position_of(index.stamp("evidence"))
        if position is None:
            position = 0
            _drop_what_the_log_lacks(zone, index, head)
        events = islice(zone.log.events(after=position), limit)
        for batch in batches(
            events, _BATCH, weight=lambda each: len(each[1].text) if isinstance(each[1], Evidence) else 0
        ):
            turns = [event for _, event in batch if isinstance(event, Evidence) and not tombstones.covers(event)]
            position, last = batch[-1]
            documents = [document for turn in turns if (document := _evidence_document(turn))]
            index.update("evidence", Head(head.generation, position, last.id).stamp, documents)
    return head.position - position


def update_everything(zone: Zone, index: SearchIndex, progress: Progress | None) -> None:
    stamps, versions = _stamps_in(index), zone.views().versions()
    _update_partitions(zone, index, [key for key in versions if not stamps.get(key, "").startswith(versions[key])])
    while update_evidence(zone, index, 10 * _BATCH):
        pass  # The lock is let go between rounds, so that other processes get their turn.
    index.enrich(progress=progress)


def drop_everything(zone: Zone, index: SearchIndex) -> None:
    """Refuses a damaged log: the projections may then hold what cannot be derived again."""
    with zone.store.locked():
        zone.log.check()
        index.clear()
        zone.drop_projections()


def evidence_record(match: Match, excerpt: str, place: Place, project: str) -> Record:
    _, said_at, recorded_at, speaker, provider, session_id, turn_id, name = json.loads(match.stored)
    source = Source(
        evidence_id=match.id,
        quote=excerpt,
        speaker=speaker,
        provider=provider,
        session_id=session_id,
        turn_id=turn_id,
        name=name,
    )
    return Record(
        id=match.id,
        kind="evidence",
        status="evidence",
        statement=excerpt,
        project=project,
        said_at=datetime.fromisoformat(said_at),
        recorded_at=datetime.fromisoformat(recorded_at),
        source=source,
        score=match.score,
        worktree=place.worktree,
        branch=place.branch,
    )


def facet_in(match: Match) -> str:
    return str(json.loads(match.stored)[0])


def _drop_what_the_log_lacks(zone: Zone, index: SearchIndex, head: Head) -> None:
    """The log was rewritten or swapped. The turns that are still in it stay, and so need no new vectors."""
    gone = set(index.contents("evidence"))
    if gone:
        gone -= {event.evidence_id for _, event in zone.log.events() if isinstance(event, Evidence) and event.words}
    index.update("evidence", Head(head.generation, 0).stamp, remove=gone)


def _update_partitions(zone: Zone, index: SearchIndex, partitions: list[str]) -> None:
    """And the lines of all rule files. After an erasure, or when the index is lost, every partition."""
    if _stamps_for(zone, partitions).items() <= _stamps_in(index).items():
        return
    with zone.store.locked():
        views, stamps, present = zone.views(), _stamps_in(index), index.contents("memories")
        is_void = not present or stamps.get(_LOG) != _stamps_for(zone, [])[_LOG]
        if is_void:
            stamps, partitions = {}, [*partitions, *views.versions()]
        rows = [row for partition in partitions for row in views.rows_in(partition)]
        wanted = _memory_documents([*zone.file_lines(), *rows])
        known = {an_id for row in rows for an_id in row.ids}
        stale = {
            an_id
            for an_id, text in present.items()
            if (is_void or an_id in known or an_id.startswith(rule_files.PREFIX))
            and (an_id not in wanted or wanted[an_id].text != text)
        }
        missing = [document for an_id, document in wanted.items() if an_id in stale or an_id not in present]
        index.update("memories", json.dumps(stamps | _stamps_for(zone, partitions)), missing, stale)


def _stamps_for(zone: Zone, partitions: list[str]) -> dict[str, str]:
    """What the shelf of memories is stamped with when it is level with those partitions."""
    views, erasures = zone.views(), zone.ledger().erasures
    lines = [
        (views.projects.key_of(file.place), file.path, [(line.quote, line.statement) for line in file.lines])
        for file in zone.rule_files()
    ]
    stamps = {_LOG: f"{zone.log.head().generation} {erasures}", _FILES: derive_id("files", ascii(lines))}
    for partition in partitions:
        # Repeats are one record until one of them expires, so the clock too decides which ids there are.
        if (view := views.of([partition])) not in _digests:
            _digests[view] = derive_id("ids", " ".join(each.record.id for each in view.rows))
        stamps[partition] = f"{views.versions().get(partition)} {_digests[view]}"
    return stamps


def _stamps_in(index: SearchIndex) -> dict[str, str]:
    try:
        return dict(json.loads(index.stamp("memories") or ""))
    except (TypeError, ValueError):
        return {}


def _text_of(record: Record) -> str:
    """A statement may have been put in other words than the person's, and they will search in their own."""
    statement, quote = record.statement, record.source.quote
    if record.source.path:
        return statement
    if record.kind == "claim" or statement.casefold().rstrip(".") in quote.casefold() or quote in statement:
        return statement
    return f"{statement}\n{quote}"


def _memory_documents(rows: list[ViewRow]) -> dict[str, Document]:
    records = (each.record for each in reversed(rows) if each.record.status != "erased")
    return {
        record.id: Document(id=record.id, text=_text_of(record), said_at=record.said_at, name=record.source.name)
        for record in records
    }


def _evidence_document(turn: Evidence) -> Document | None:
    if (words := turn.words) is None:
        return None
    facet, times = facet_of(words.place), (turn.said_at.isoformat(), turn.recorded_at.isoformat())
    # A tool record stands outside the conversation: it parts no question from its answer, and gains nothing by them.
    is_spoken = words.name != TOOL_RECORD
    return Document(
        id=turn.evidence_id,
        text=words.text,
        said_at=turn.said_at,
        place=facet,
        group=place_key(words.place),
        session=(turn.session or "") if is_spoken else "",
        speaker=turn.speaker,
        name=words.name if is_spoken else None,
        stored=json.dumps([facet, *times, turn.speaker, words.provider, words.session_id, words.turn_id, words.name]),
    )
