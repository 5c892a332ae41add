import hashlib
import sys
from collections import defaultdict

import pytest

from carpeos import codec
from carpeos.app.log import Log
from carpeos.domain import Place, Span, Turn, ids
from carpeos.domain.erasure import fingerprint
from carpeos.domain.evidence import session_of, sight
from carpeos.domain.project import Projects, place_key
from carpeos_adapters import InMemoryEventStore, NaClVault, in_memory
from carpeos_adapters.git import normalise_remote
from tests.spec.reader import erasure, places, records
from tests.spec.vectors import load

VECTORS = load("vectors/ids")


@pytest.mark.parametrize("vector", VECTORS["id"])
def test_ids_hash_their_framed_parts(vector):
    assert vector["id"].endswith(hashlib.sha256(vector["hashed"].encode()).hexdigest()[:24])
    for make in (ids.derive_id, records.make_id):
        assert make(vector["prefix"], *vector["parts"]) == vector["id"]


@pytest.mark.parametrize(("text", "normal"), VECTORS["normal"])
def test_text_is_normalised(text, normal):
    assert ids.normalise(text) == records.normal(text) == normal


def test_this_pythons_white_space_is_the_specifications():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert everything.split() == records.WHITE_SPACE.split(everything)


@pytest.mark.parametrize("vector", VECTORS["turns"])
def test_a_turn_gets_its_ids(vector):
    turn = codec.converter.structure(vector["turn"], Turn)
    place = Place(path=vector["path"])
    evidence = sight(turn, place, session_of(turn, place), {"id": "", "recorded_at": None, "actor": None})
    names = ("session", "evidence_id", "sighting_id", "origin")
    assert {name: value for name in names if (value := getattr(evidence, name))} == vector["ids"]
    if stored := vector.get("stored"):
        assert {"text": evidence.text, "masker": evidence.masker, "aliases": [*evidence.aliases]} == stored


@pytest.mark.parametrize("vector", VECTORS["second_sessions"])
def test_a_second_project_gets_a_session_of_its_own(vector):
    log, named = Log(InMemoryEventStore(), NaClVault(bytes(32))), {n: vector[n] for n in ("provider", "session_id")}
    turns = [Turn(text="Hello.", place=Place(path=path), **named) for path in vector["paths"]]
    in_memory(store=log.store, vault=log.vault).ingest(turns)
    assert [event.session for _, event in log.events()] == vector["sessions"]


@pytest.mark.parametrize(("text", "wanted"), VECTORS["fingerprints"].items())
def test_named_text_gets_its_fingerprint(text, wanted):
    assert fingerprint(text) == erasure.fingerprint(text) == wanted


@pytest.mark.parametrize(("outer", "inner", "wanted"), VECTORS["nested"])
def test_folders_outside_git_are_nested(outer, inner, wanted):
    keys = f"path:{outer}", f"path:{inner}"
    assert Projects([Place(path=outer), Place(path=inner)]).are_nested(*keys) == places.are_nested(*keys) == wanted


@pytest.mark.parametrize("vector", VECTORS["spans"])
def test_a_span_lies_in_the_normalised_text(vector):
    span = ids.normalised_span(vector["text"], Span(*vector["quoted"]))
    assert (span, ids.observation_id(vector["anchor"], span)) == (Span(*vector["span"]), vector["observation_id"])


def test_remotes_and_places_get_their_keys():
    assert {url: normalise_remote(url) for url in VECTORS["remotes"]} == VECTORS["remotes"]
    for vector in VECTORS["places"]:
        assert places.signal(vector["place"]) == vector["signal"]
        assert place_key(Place(**vector["place"])) == records.make_id("plc", vector["signal"]) == vector["key"]


@pytest.mark.parametrize("vector", VECTORS["projects"], ids=lambda vector: vector["name"])
def test_places_are_gathered_into_projects(vector):
    seen = [place for project in vector["projects"] for place in project]
    projects, found = Projects(Place(**place) for place in seen), defaultdict(list)
    for place in seen:
        found[projects.key_of(Place(**place))].append(place)
    assert list(found.values()) == vector["projects"]
