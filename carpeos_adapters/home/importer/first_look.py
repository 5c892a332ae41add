"""A few decisions from the newest sessions, to show while a long first import runs.

They are formed in memory and thrown away, so the import stores just what it would have stored without them.
"""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from carpeos.app.batches import batches
from carpeos.domain.policies.promise import is_promising
from carpeos.domain.record import Record
from carpeos.domain.turn import Turn
from carpeos.errors import ModelUnavailable
from carpeos_adapters.home.importer.sources import Skip, Source
from carpeos_adapters.home.importer.zones import Destinations
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.settings import switched_off, switched_on
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.transcripts.lines import lines_of
from carpeos_adapters.transcripts.silences import on_the_record

LONG_IMPORT_BYTES = 300_000
SECONDS = 3
"""Of the processor, so that a busy machine shows the same, only later."""
_ENOUGH = 3
_PROMPTS_AT_A_TIME = 20
_LATEST_TURNS = 2000


def first_look(sources: Sequence[Source | Skip], zones: Destinations) -> list[Record]:
    """Newest first. None where the zone has memories or erasures, which this would know nothing of."""
    files = [each for each in sources if isinstance(each, Source) and not each.format.repeats_transcripts]
    is_formed = not (switched_off("CARPEOS_AGENTIC") or switched_on("CARPEOS_AGENTIC_HOLD_FIRST"))
    if sum(each.size for each in files) < LONG_IMPORT_BYTES or not (is_formed and zones.here.turns.are_unjudged()):
        return []
    from carpeos_adapters.storage.in_memory import InMemoryCache, in_memory

    deadline, found = time.process_time() + SECONDS, list[Record]()
    memory = in_memory(
        place=zones.here.memory.place, locate=PlaceFinder(InMemoryCache()).locate, extractor=load_encoder()
    )
    # The import itself reports a file that cannot be read, or a model that does not load.
    with suppress(OSError, ModelUnavailable):
        for exchanges in batches(_newest_exchanges(files, zones, deadline), _PROMPTS_AT_A_TIME):
            memory.ingest([turn for exchange in reversed(exchanges) for turn in exchange])
            memory.form()
            found = memory.list(status=("active",), all_projects=True)
            if len(found) >= _ENOUGH or time.process_time() > deadline:
                break
    return found[:_ENOUGH]


def _newest_exchanges(files: Sequence[Source], zones: Destinations, deadline: float) -> Iterator[list[Turn]]:
    """Each promising prompt, after the turn that it answers."""

    def is_in_time(_: object) -> bool:
        return time.process_time() < deadline

    for source in takewhile(is_in_time, sorted(files, key=lambda each: each.path.stat().st_mtime, reverse=True)):
        read = takewhile(is_in_time, source.format.read(takewhile(is_in_time, lines_of(source.path)), source.path))
        said = (each for each in read if isinstance(each, Turn) and not each.is_tool_record)
        turns = [*deque(on_the_record(said, is_one_conversation=source.format.is_one_conversation), _LATEST_TURNS)]
        for number, turn in reversed([*enumerate(turns)]):
            if turn.speaker == "human" and is_promising(turn.text):
                routed = (zones.routed(each, source) for each in turns[max(number - 1, 0) : number + 1])
                yield [each for zone, each in routed if zone == zones.here.memory.zone]
