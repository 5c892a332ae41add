"""`verify`: opens every record and protected value, and checks what the spec requires of them."""

from collections.abc import Iterator

import attrs

from carpeos.app.batches import batches
from carpeos.app.zone import Zone
from carpeos.domain import ids
from carpeos.domain.events import Event, Spoken, UnknownEvent
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import Observation
from carpeos.errors import Damaged


@attrs.frozen
class Verification:
    events: int
    problems: tuple[str, ...]
    unknown_events: int = 0
    """Written by a later release. They are kept, and are no damage."""


def verify(zone: Zone) -> Verification:
    """Reads the log alone and trusts no projection."""
    ledger, problems = Ledger(), []
    wordless: list[Spoken] = []
    turns: dict[str, list[int]] = {}
    count = unknown = 0
    with zone.store.locked():
        try:
            for position, entry in zone.log.entries():
                count += 1
                try:
                    event = zone.log.open(entry)
                except Damaged as error:
                    problems.append(f"Position {position}: {error}")
                    continue
                ledger.apply(event)
                unknown += isinstance(event, UnknownEvent)
                problems += _own_faults(event)
                if isinstance(event, Spoken) and event.place is None:
                    wordless.append(event)
                elif isinstance(event, Evidence):
                    turns.setdefault(event.evidence_id, []).append(position)
            if count != (expected := zone.store.head().position):
                problems.append(f"The log holds {count} events but ends at position {expected}. Run `carpeos repair`.")
            if not problems:
                problems += _misquotes(zone, ledger, turns)
        except Damaged as error:
            problems.append(str(error))
    lost = (each.id for each in wordless if not ledger.is_erased(each))
    problems += (f"Event {event_id} has lost its words, and nobody erased them." for event_id in lost)
    return Verification(count, tuple(problems), unknown)


def _own_faults(event: Event) -> Iterator[str]:
    if isinstance(event, Evidence) and event.words and event.session and event.masker == 1:
        expected = ids.evidence_id(event.session, event.speaker, event.text)
        if event.evidence_id != expected:
            yield f"Event {event.id}: the evidence id does not match its words."
    elif isinstance(event, Observation) and event.words and event.words.source.speaker != "human":
        yield f"Event {event.id}: an observation cites words that are not the person's."


def _misquotes(zone: Zone, ledger: Ledger, turns: dict[str, list[int]]) -> Iterator[str]:
    """A turn that has not arrived yet is no fault."""
    cited = [(each, each.words) for each in ledger.of_type(Observation) if each.words and each.evidence_id in turns]
    for batch in batches(cited, 500):
        events = zone.log.fetch({at for observation, _ in batch for at in turns[observation.evidence_id]})
        for observation, words in batch:
            sightings = (events[at] for at in turns[observation.evidence_id])
            quote = ids.normalise(words.source.quote)
            if not any(isinstance(each, Evidence) and quote in ids.normalise(each.text) for each in sightings):
                yield f"Event {observation.id}: the quote is not in the turn that it cites."
