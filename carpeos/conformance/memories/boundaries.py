"""What is kept apart: words from bodies, zone from zone, and this release from later ones."""

from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos import codec
from carpeos.conformance import story
from carpeos.conformance.device import NOW, Device, Parts, answers
from carpeos.conformance.properties import expect, expect_equal, expect_error, expect_no_trace, requirement
from carpeos.conformance.story import Step, told_on
from carpeos.domain.turn import Turn
from carpeos.errors import NotFound, UpgradeNeeded

_LATER_ID = f"evt_{1:024x}"


@requirement("RECORD-6", (story.EVENTFUL,), steps=story.histories)
def no_free_text_is_stored_outside_the_protected_values(parts: Parts, folder: Path, steps: list[Step]) -> None:
    told = told_on(parts, folder, steps)
    answers(told.device)
    told.device.memory.close()
    bodies = b"".join(told.device.log.vault.open(entry)[0] for entry in told.device.entries())
    for private in {part for turn in told.history for part in (turn.text, turn.session_id, "/code/")}:
        expect(private.encode() not in bodies, f"no record's body holds {private!r}")
        expect_no_trace(folder, private.encode(), f"{private!r} in the clear")


@requirement("ZONE-2", steps=story.histories)
def zones_do_not_leak(parts: Parts, folder: Path, steps: list[Step]) -> None:
    work, home = told_on(parts, folder, steps, "work").device, Device(parts, folder, "home", key=bytes(32))
    records, _ = answers(work)
    before, both = work.entries(), home.open(also_reads=[work.memory])
    seen = both.list(status="all", all_projects=True)
    expect_equal(seen, [attrs.evolve(each, zone=work.memory.zone) for each in records], "A zone that is made visible")
    expect_equal(answers(home), answers(Device(parts, folder, "empty")), "The answers of the other zone")
    with expect_error(NotFound, "for an id of another zone"):
        home.memory.get(records[0].id)
    with expect_error(NotFound, "for a write to a zone that is only visible"):
        both.retract(records[0].id, reason="From outside.")
    both.ingest([Turn(text="Never deploy on Fridays.")])
    expect_equal(work.entries(), before, "The log of a zone that is only visible")


@requirement("EVENT-4", steps=story.histories, field=st.recursive(st.none() | st.integers() | st.text(), st.lists))
def unknown_events_and_fields_pass_through_unchanged(
    parts: Parts, folder: Path, steps: list[Step], field: object
) -> None:
    told, reader = told_on(parts, folder, steps), Device(parts, folder, "reader")
    wanted, vault = answers(told.device), reader.log.vault
    later = [vault.seal(_LATER_ID, codec.dump_json({"type": "later", "field": field}), b'{"text":"later words"}')]
    for entry in told.device.entries():
        body, words = vault.open(entry)
        later.append(vault.seal(entry.event_id, b'{"later":%b,%b' % (codec.dump_json(field), body[1:]), words))
    reader.receive(later)
    expect_equal(answers(reader), wanted, "The answers")
    reader.memory.erase(reader.memory.plan_erasure(reader.memory.capture("Something to forget.").id))
    expect_equal(reader.entries()[: len(later)], later, "The entries after the log was rewritten")


@requirement("EVENT-5", kind=st.sampled_from(["later", "reading"]))
def a_critical_event_stops_reads(parts: Parts, folder: Path, kind: str) -> None:
    device = Device(parts, folder, "first")
    shared = {"recorded_at": NOW.isoformat(), "actor": {"kind": "policy", "via": "library"}}
    body = {"type": kind, **shared, "policy": "later", "rank": 1, "sightings": [], "critical": True}
    device.receive([device.log.vault.seal(_LATER_ID, codec.dump_json(body), None)])
    with expect_error(UpgradeNeeded, f"for a critical event of type {kind!r}"):
        device.records()
