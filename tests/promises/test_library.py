"""The library's names that the docs have shown. Add to these; never remove."""

import inspect
import typing
from pkgutil import resolve_name

import attrs
import pytest

import carpeos
import carpeos.domain
import carpeos.ports
from carpeos import Filters, Memory

CALLS = """
    capture capture_once capture_messages ingest remember form catch_up brief
    search list timeline get trace related conversation context_pack projects
    propose_claim draft_claim decide_claim promote reject retract restore reword rescope keep_both pin set_private
    plan_erasure erase verify statistics update_index replica
"""
NAMES = """
    carpeos:CarpeOSError carpeos:NotFound carpeos:Turn carpeos:Record.to_json carpeos:Replica.sync
    carpeos.ports:BlobStore carpeos.ports:EventStore carpeos.ports:Extractor carpeos.ports:SearchIndex
    carpeos.conformance:Adapters carpeos_adapters:in_memory
"""
ARGUMENTS = {
    "carpeos_adapters:open_memory": "home project trust_zone visible_trust_zones",
    "carpeos:Memory.capture": "text speaker session_id",
    "carpeos:Memory.capture_messages": "messages session_id",
    "carpeos:Memory.retract": "reason",
    "carpeos:Memory.plan_erasure": "matching",
}


@pytest.mark.parametrize("name", [*NAMES.split(), *(f"carpeos:Memory.{call}" for call in CALLS.split())])
def test_a_documented_name_is_there(name):
    assert callable(resolve_name(name))


@pytest.mark.parametrize(("name", "arguments"), ARGUMENTS.items())
def test_a_documented_argument_is_taken(name, arguments):
    assert set(arguments.split()) <= inspect.signature(resolve_name(name)).parameters.keys()


def test_the_documented_filters_are_taken():
    names = "project all_projects kind branch worktree since until recorded_since recorded_until as_of"
    assert set(names.split()) <= Filters.__annotations__.keys()


def own_classes(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("carpeos"):
        yield hint
    for argument in typing.get_args(hint):
        yield from own_classes(argument)


# The facade imports some of its types only for the type checker.
EXPORTED = {name: getattr(carpeos, name) for name in carpeos.__all__} | vars(carpeos.app)


def results_of(kind):
    """The classes that its public calls and properties return, and those that its public fields hold."""
    calls = (getattr(member, "fget", member) for name, member in vars(kind).items() if not name.startswith("_"))
    hints = [typing.get_type_hints(call, localns=EXPORTED).get("return") for call in calls if inspect.isfunction(call)]
    if attrs.has(kind):
        hints += [hint for name, hint in typing.get_type_hints(kind).items() if not name.startswith("_")]
    return {each for hint in hints for each in own_classes(hint)}


def test_every_type_that_a_public_call_returns_is_exported():
    exported = {getattr(carpeos, name) for name in carpeos.__all__}
    returned = results_of(Memory)
    assert carpeos.Record in returned
    assert sorted(each.__name__ for each in returned - exported) == []
    # What those hold or return in turn may also be a name of the domain or of the ports.
    exported |= {getattr(module, name) for module in (carpeos.domain, carpeos.ports) for name in module.__all__}
    assert sorted({each.__name__ for kind in returned for each in results_of(kind) - exported}) == []
