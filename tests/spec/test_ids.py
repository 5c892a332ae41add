import hashlib
import sys
from collections import defaultdict

import pytest

from carpeos import codec
from carpeos.domain import Place, Span, Turn, ids
from carpeos.domain.evidence import sight
from carpeos.domain.project import Projects, place_key
from carpeos_adapters.git import normalise_remote
from tests.spec.reader import erasure, records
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
    evidence = sight(turn, Place(path=vector["path"]), {"id": "", "recorded_at": None, "actor": None})
    names = ("session", "evidence_id", "sighting_id", "origin")
    assert {name: value for name in names if (value := getattr(evidence, name))} == vector["ids"]


@pytest.mark.parametrize("vector", VECTORS["spans"])
def test_a_span_lies_in_the_normalised_text(vector):
    span = ids.normalised_span(vector["text"], Span(*vector["quoted"]))
    assert (span, ids.observation_id(vector["anchor"], span)) == (Span(*vector["span"]), vector["observation_id"])


def test_remotes_and_places_get_their_keys():
    assert {url: normalise_remote(url) for url in VECTORS["remotes"]} == VECTORS["remotes"]
    for vector in VECTORS["places"]:
        assert erasure.signal(vector["place"]) == vector["signal"]
        assert place_key(Place(**vector["place"])) == records.make_id("plc", vector["signal"]) == vector["key"]


@pytest.mark.parametrize("vector", VECTORS["projects"], ids=lambda vector: vector["name"])
def test_places_are_gathered_into_projects(vector):
    places = [place for project in vector["projects"] for place in project]
    projects, found = Projects(Place(**place) for place in places), defaultdict(list)
    for place in places:
        found[projects.key_of(Place(**place))].append(place)
    assert list(found.values()) == vector["projects"]
