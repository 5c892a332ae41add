"""An import from end to end: files are streamed into their zones, and memories are formed from them."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from carpeos.app.arrivals import Intake
from carpeos.app.batches import batches
from carpeos.app.ingest import LONGEST_SKEW
from carpeos.domain.record import Record
from carpeos.domain.turn import Turn
from carpeos.memory import Memory
from carpeos.ports import Progress
from carpeos_adapters.home.importer.past_branches import PastBranches
from carpeos_adapters.home.importer.receipts import Receipt, Receipts
from carpeos_adapters.home.importer.sources import Skip, Source
from carpeos_adapters.home.importer.stored import disown_once
from carpeos_adapters.home.importer.zones import Destinations
from carpeos_adapters.home.routing import NO_FOLDER
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.storage.regex_cache import regexes_kept_in
from carpeos_adapters.transcripts.lines import Line, Problem, lines_of
from carpeos_adapters.transcripts.silences import Silences

MAX_LISTED_SKIPS = 1000
"""For each file. The rest are only counted."""

_EMBEDDING_SECONDS = 60
_BATCH = 2000
_LINES_PER_REPORT = 64

Stage = Callable[[str], AbstractContextManager[Progress]]
"""Given the name of a stage, takes its progress."""


@attrs.define
class Report:
    files: int = 0
    unchanged_files: int = 0
    intake: Intake = attrs.Factory(Intake)
    skipped: list[Skip] = attrs.Factory(list)
    unlisted_skips: int = 0
    zones: dict[str, int] = attrs.Factory(dict)
    """New turns, by zone."""
    memories: list[Record] = attrs.Factory(list)
    """The new ones that are in force, newest first."""
    held: int = 0
    unembedded: int = 0
    unplaced: int = 0
    """Those of the excluded turns whose folder is not known."""

    def add(self, zone: str, intake: Intake) -> None:
        self.intake = Intake(*map(sum, zip(attrs.astuple(self.intake), attrs.astuple(intake), strict=True)))
        self.zones[zone] = self.zones.get(zone, 0) + intake.turns

    def found(self, record: Record) -> None:
        if record.status == "held":
            self.held += 1
        else:
            self.memories.append(record)

    def skip(self, path: Path, problems: Sequence[tuple[int, str]]) -> None:
        self.skipped += [Skip(str(path), line, reason) for line, reason in problems]

    @property
    def skipped_count(self) -> int:
        return len(self.skipped) + self.unlisted_skips


def import_sources(sources: Sequence[Source | Skip], zones: Destinations, stage: Stage) -> Report:
    """Safe to repeat, and to interrupt: what was stored stays, and the next run goes on from there."""
    started, report = datetime.now(UTC), Report()
    receipts = Receipts(zones)
    with stage("Reading") as progress:
        turns = _Reader(report, zones, receipts, progress).routed_turns(sources)
        for batch in batches(turns, _BATCH, weight=lambda each: len(each[1].text)):
            _store(batch, zones, report)
            receipts.save()
    receipts.save()
    for zone in zones.opened.values():
        disown_once(zone.storage, zone.memory)
        with regexes_kept_in(zone.storage.cache):
            report.unembedded += _catch_up(zone.memory, stage)
        for record in zone.memory.list(status=("active", "held"), all_projects=True, recorded_since=started):
            if record.zone is None:  # A zone that is visible from this one reports its own.
                report.found(record if zone is zones.here else attrs.evolve(record, zone=zone.memory.zone))
    report.memories.sort(key=lambda record: record.said_at, reverse=True)
    return report


def _store(batch: list[tuple[str, Turn]], zones: Destinations, report: Report) -> None:
    by_zone = defaultdict(list)
    for zone, turn in batch:
        by_zone[zone].append(turn)
    for zone, turns in by_zone.items():
        report.add(zone, zones.named(zone).memory.ingest(turns))


def _catch_up(memory: Memory, stage: Stage) -> int:
    """Embedding a long history takes long, and search works without it. Returns how many turns are left for later."""
    deadline, left = None, 0

    @contextmanager
    def limited(name: str) -> Iterator[Progress]:
        def until_the_deadline(done: int, total: int) -> None:
            nonlocal deadline, left
            progress(done, total)
            deadline, left = deadline or time.monotonic() + _EMBEDDING_SECONDS, total - done
            if time.monotonic() >= deadline:
                raise _OutOfTime

        if name == "index":
            with suppress(KeyboardInterrupt, _OutOfTime), stage("Indexing") as progress:
                yield until_the_deadline
        else:
            with stage(f"Finding decisions ({name})") as progress:
                yield progress

    with memory:
        memory.catch_up(stage=limited)
    return left


class _OutOfTime(Exception):
    pass


class _Reader:
    def __init__(self, report: Report, zones: Destinations, receipts: Receipts, progress: Progress) -> None:
        self._report = report
        self._zones = zones
        self._receipts = receipts
        self._progress = progress
        self._branches = PastBranches()
        self._done = self._total = 0

    def routed_turns(self, sources: Sequence[Source | Skip]) -> Iterator[tuple[str, Turn]]:
        """Each turn with the name of its zone. A file's receipt is added after its last turn has been taken."""
        self._total = sum(source.size for source in sources if isinstance(source, Source))
        for source in sources:
            if isinstance(source, Skip):
                self._report.skipped.append(source)
                continue
            try:
                yield from self._turns_in(source)
            except OSError as error:
                self._report.skipped.append(Skip.unreadable(source.path, error))
            self._done += source.size
            self._progress(self._done, self._total)

    def _turns_in(self, source: Source) -> Iterator[tuple[str, Turn]]:
        report, stamp = self._report, self._receipts.stamp(source.path)
        report.files += 1
        if receipt := self._receipts.find(source.path, stamp):
            report.unchanged_files += 1
            report.intake.duplicates += receipt.turns
            report.skip(source.path, receipt.problems)
            return
        problems: list[Problem] = []
        silences = Silences(is_one_conversation=source.format.is_one_conversation)
        turns = excluded = unlisted = 0
        is_placed, is_timely, now = True, True, datetime.now(UTC)
        for item in source.format.read(self._lines(source), source.path):
            if isinstance(item, Problem):
                if len(problems) < MAX_LISTED_SKIPS:
                    problems.append(item)
                else:
                    unlisted += 1
                continue
            zone, turn = self._zones.routed(item, source)
            if silences.cover(turn) or not zone:
                excluded += 1
                report.unplaced += not zone and turn.place is not None and turn.place.path.startswith(NO_FOLDER)
                continue
            turns += 1
            is_placed &= turn.place is not None
            is_timely &= turn.said_at is None or turn.said_at < now + LONGEST_SKEW
            if self._is_known(turn, zone, source):
                report.intake.duplicates += 1
            else:
                yield zone, self._branches.placed(turn) if turn.provider in HOSTS else turn
        report.skip(source.path, problems)
        report.unlisted_skips += unlisted
        report.intake.excluded += excluded
        if is_timely and not (excluded or unlisted or source.format.repeats_transcripts):
            stamp = stamp if is_placed else self._receipts.in_this_project(stamp)
            self._receipts.add(source.path, Receipt(stamp, turns, problems))

    def _is_known(self, turn: Turn, zone: str, source: Source) -> bool:
        """For turns that the store cannot know by their ids."""
        if source.format.repeats_transcripts:
            return self._zones.named(zone).turns.has_one_at(turn)
        return source.format.has_own_ids and self._zones.named(zone).turns.has_the_words(turn, source.path)

    def _lines(self, source: Source) -> Iterator[Line]:
        done = 0
        for line in lines_of(source.path):
            done += len(line.text)
            if line.number % _LINES_PER_REPORT == 0:
                self._progress(self._done + min(done, source.size), self._total)
            yield line
