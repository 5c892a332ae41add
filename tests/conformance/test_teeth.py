"""Each deliberate fault fails the requirement that forbids it."""

import attrs
import pytest

from carpeos import Memory, codec
from carpeos.app import ingest, purge
from carpeos.app.author import Author
from carpeos.app.projections.ledger import LedgerSnapshot
from carpeos.conformance import Adapters, Violation, checks
from carpeos.domain import Actor, Ledger, Observation, Supersession, ids, review
from carpeos.domain.clause import Clause
from carpeos.domain.erasure import Tombstones
from carpeos.domain.events import UnknownEvent, When
from carpeos.domain.guarding import Guard
from carpeos.domain.status import claims, judgement, memories
from carpeos.domain.status.judgement import Moment
from tests.conformance.broken import BROKEN, Blobs, Letters, shared
from tests.conformance.volatile import EXAMPLES, IN_MEMORY

MODEL = "the model"


def run(adapters, wanted):
    for check in checks(adapters, examples=EXAMPLES, shrink=False):
        if (MODEL if MODEL in check.name else check.requirements[0]) == wanted:
            check()


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_adapter_fails_its_contract(fault):
    requirement, adapters = BROKEN[fault]
    with pytest.raises(Violation, match=f"^{requirement}: "):
        run(adapters, requirement)


def test_the_adapters_that_were_spoiled_pass_when_whole():
    for check in checks(Adapters(blobs=shared(Blobs), embedder=Letters), examples=EXAMPLES):
        check()


def test_every_port_requirement_has_a_broken_adapter():
    everything = Adapters(**dict.fromkeys(attrs.fields_dict(Adapters), object))
    of_memory = {check.name for check in checks(IN_MEMORY)} - {
        check.name for port in attrs.fields_dict(Adapters) for check in checks(Adapters(**{port: object}))
    }
    of_ports = {check.requirements[0] for check in checks(everything) if check.name not in of_memory}
    assert of_ports == {requirement for requirement, _ in BROKEN.values()}


def test_the_suite_writes_every_type_of_event(monkeypatch):
    written, encode = set(), codec.encode
    monkeypatch.setattr(codec, "encode", lambda event: written.add(type(event)) or encode(event))
    for check in checks(IN_MEMORY, examples=1):
        if check.requirements[0].startswith(("STATUS", "EVENT")):
            check()
    assert {name for name, kind in codec.EVENT_TYPES.items() if kind not in written} == {"relation"}


def drops_early_retractions(apply):
    def applied(ledger, event):
        if not isinstance(event, Supersession) or ledger.about(event.targets, Observation):
            apply(ledger, event)

    return applied


def forgets_retractions(dump):
    def dumped(snapshot):
        kept = [event for event in snapshot.events.values() if not isinstance(event, Supersession)]
        return dump(LedgerSnapshot(kept, snapshot.places))

    return dumped


def goes_by_arrival(judge):
    return lambda clause, moment: attrs.evolve(
        judge(clause, moment), occasions=[When.of(clause.observations[0].recorded_at, None)]
    )


def lets_clocks_choose(_):
    return lambda decisions: sorted(decisions, key=lambda each: each.recorded_at)[-1:]


def lets_later_policies_win(judge):
    def judged(clause, moment):
        found = judge(clause, moment)
        outranked = found.retraction and clause.winner.recorded_at > found.retraction.recorded_at
        return attrs.evolve(found, retraction=None) if outranked else found

    return judged


def stops_at_unknown_events(from_fields):
    def read(fields):
        event = from_fields(fields)
        return attrs.evolve(event, critical=True) if isinstance(event, UnknownEvent) else event

    return read


def ignores_critical(from_fields):
    return lambda fields: from_fields(fields | {"critical": False})


def keeps_words_in_the_body(_):
    return lambda event: (codec.dump_json(fields := codec.to_fields(event)), codec.dump_json(fields.get("words")))


def lifted_by_any(acts, label):
    return all(act.value for act in acts if act.label == label)


def believes_the_agent(_):
    return ingest.Recorder._checked


BROKEN_CORES = {
    "a reducer that needs events in order": ("STATUS-1", Ledger, "apply", drops_early_retractions),
    "a reducer that the model sees through": (MODEL, Ledger, "apply", drops_early_retractions),
    "a snapshot without retractions": ("STATUS-2", LedgerSnapshot, "dump", forgets_retractions),
    "reversals by arrival": ("STATUS-7", memories, "judge_clause", goes_by_arrival),
    "no reversals": (MODEL, memories, "_mark_reversals", lambda _: lambda *_: None),
    "no retractions": (MODEL, Moment, "retraction", lambda _: lambda *_: None),
    "the latest clock decides": ("STATUS-9", claims, "unreplaced", lets_clocks_choose),
    "a label that is lifted anywhere is lifted": ("STATUS-30", memories, "labelled", lambda _: lifted_by_any),
    "one guard replaces the others": ("STATUS-40", review, "strictest", lambda _: lambda each: [Guard(), *each][-1]),
    "limits are ignored": ("STATUS-19", judgement, "scope_key", lambda key: lambda *parts: key(*parts[:2], None)),
    "nothing expires": ("STATUS-18", Clause, "valid_until", lambda _: None),
    "keeping both does nothing": ("STATUS-15", Memory, "keep_both", lambda _: lambda *_: None),
    "attributions are ignored": ("STATUS-13", judgement, "_as_attributed", lambda _: lambda clause, _: clause),
    "a lesson cannot be retracted": ("EVENT-8", Moment, "retraction", lambda _: lambda *_: None),
    "ids from the raw text": ("ID-4", ids, "normalise", lambda _: lambda text: text),
    "an agent speaks as the person": ("POLICY-1", ingest.Recorder, "_as_given", believes_the_agent),
    "an agent acts as the person": (
        "POLICY-5",
        Author,
        "as_person",
        lambda _: lambda author: author._stamp(Actor("person", "mcp")),
    ),
    "a later policy revives": ("POLICY-6", memories, "judge_clause", lets_later_policies_win),
    "tombstones that miss imported turns": (
        "ERASE-4",
        Tombstones,
        "covers",
        lambda covers: lambda self, event: covers(self, event) and event.actor.via != "import",
    ),
    "erasure only hides": ("ERASE-4", purge, "without_words", lambda _: lambda entry: entry),
    "words in the body": ("RECORD-6", codec, "encode", keeps_words_in_the_body),
    "no sign of another zone": ("ZONE-2", Memory, "_marked", lambda _: lambda _self, _zone, record: record),
    "unknown events stop reads": ("EVENT-4", codec, "from_fields", stops_at_unknown_events),
    "critical events are ignored": ("EVENT-5", codec, "from_fields", ignores_critical),
}


@pytest.mark.parametrize("fault", BROKEN_CORES)
def test_a_broken_core_fails_its_property(fault, monkeypatch):
    wanted, owner, name, spoil = BROKEN_CORES[fault]
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    with pytest.raises(Violation, match=r"^[A-Z]+-\d+: " if wanted == MODEL else f"^{wanted}: "):
        run(IN_MEMORY, wanted)
