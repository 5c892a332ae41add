"""The wire names come from the domain's field names, so renaming one has to fail here."""

import json
import re
from typing import Literal, get_args, get_origin

import attrs
import pytest

from carpeos import codec
from carpeos.domain import Span, tool_record
from carpeos.domain.events import UnknownEvent
from tests.spec.reader import tools
from tests.spec.vectors import EVENT_SCHEMA, EVENTS, KNOWN, SPEC, UNKNOWN, load

DEFINITIONS = EVENT_SCHEMA.schema["$defs"]
SHARED = ("id", "recorded_at", "actor")


def innermost(annotation):
    """`X` of `X | None` and of `tuple[X, ...]`."""
    is_leaf = get_origin(annotation) is Literal or not get_args(annotation)
    return annotation if is_leaf else innermost(get_args(annotation)[0])


def described_classes():
    """Each stored class, with its required members and its properties in the schema."""
    top = EVENT_SCHEMA.schema
    waiting = [
        (
            kind,
            [*SHARED, *DEFINITIONS[name]["required"]],
            {n: top["properties"][n] for n in (*SHARED, "after")} | DEFINITIONS[name]["properties"],
        )
        for name, kind in codec.EVENT_TYPES.items()
    ]
    found = {}
    while waiting:
        kind, required, properties = waiting.pop()
        found[kind] = required, properties
        for field in attrs.fields(attrs.resolve_types(kind)):
            inner = innermost(field.type)
            if attrs.has(inner) and inner is not Span and inner not in found and field.name in properties:
                member = properties[field.name]
                definition = DEFINITIONS[member.get("anyOf", [member.get("items", member)])[0]["$ref"].split("/")[-1]]
                waiting.append((inner, definition["required"], definition["properties"]))
    return found


@pytest.mark.parametrize("kind", described_classes(), ids=lambda kind: kind.__name__)
def test_the_schema_pins_each_name_default_and_value(kind):
    required, properties = described_classes()[kind]
    fields = attrs.fields(kind)
    assert {field.name for field in fields} == set(properties)
    assert {field.name for field in fields if field.default is attrs.NOTHING} == set(required)
    for field in fields:
        if field.default is not attrs.NOTHING:
            assert json.loads(json.dumps(field.default)) == properties[field.name].get("default"), field.name
        assert list(get_args(innermost(field.type))) == properties[field.name].get("enum", []), field.name


def test_the_schema_and_the_vectors_have_every_type():
    assert set(EVENT_SCHEMA.schema["properties"]["type"]["enum"]) == set(codec.EVENT_TYPES)
    assert {event["type"] for event in KNOWN.values()} == set(codec.EVENT_TYPES)


def members_in(value):
    """Each member that is not at its default, with None; and each member with the text that it holds."""
    for each in value if isinstance(value, tuple) else ():
        yield from members_in(each)
    for field in attrs.fields(type(value)) if attrs.has(type(value)) else ():
        held, owner = getattr(value, field.name), None if field.name == "after" else type(value)
        if held != field.default:
            yield owner, field.name, None
        yield from [(owner, field.name, held)] if isinstance(held, str) else members_in(held)


def test_the_vectors_have_every_member_and_every_value():
    wanted = {
        (None if name == "after" else kind, name, value)
        for kind, (_, properties) in described_classes().items()
        for name, member in properties.items()
        for value in (None, *member.get("enum", ()))
    }
    assert wanted - set(members_in(tuple(map(codec.from_fields, KNOWN.values())))) == set()


def test_the_pages_name_every_member():
    pages = "\n".join(page.read_text(encoding="utf-8") for page in SPEC.glob("*.md"))
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([\w.]+)`", pages))))
    assert {name for _, properties in described_classes().values() for name in properties} - named == set()


@pytest.mark.parametrize("case", load("vectors/tools"), ids=lambda case: case["text"].partition("\n")[0])
def test_a_tool_record_reads_the_same_to_both_and_is_written_as_it_was_read(case):
    record = tool_record.parse(case["text"])
    assert json.loads(json.dumps(record and attrs.asdict(record))) == case["record"] == tools.tool_record(case["text"])
    assert record is None or record.text == case["text"]


def test_known_events_match_the_schema_and_are_written_with_the_same_members():
    for name, event in KNOWN.items():
        EVENT_SCHEMA.validate(event)
        decoded = codec.from_fields(event)
        assert type(decoded) is codec.EVENT_TYPES[event["type"]], name
        assert codec.parse(event["id"], *codec.encode(decoded)) == {"words": None} | event, name


@pytest.mark.parametrize("name", UNKNOWN)
def test_unknown_events_fail_the_schema_and_are_read_as_unknown(name):
    assert not EVENT_SCHEMA.is_valid(UNKNOWN[name])
    decoded = codec.from_fields(UNKNOWN[name])
    assert isinstance(decoded, UnknownEvent)
    assert not decoded.critical


@pytest.mark.parametrize("name", ["erase_turn", "retract_npm"])
def test_an_erasure_or_a_retraction_that_cannot_be_read_is_critical(name):
    assert codec.from_fields(EVENTS[name] | {"actor": {"kind": "team", "via": "later"}}).critical
