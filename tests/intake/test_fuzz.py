"""Whatever a parser is given, it gives storable turns or a stated problem."""

import json
from contextlib import suppress
from pathlib import Path

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.turn import Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.captures import turns_of
from carpeos_adapters.hosts.claude.history import TRANSCRIPT
from carpeos_adapters.hosts.codex.history import ROLLOUT
from carpeos_adapters.transcripts import aider, generic, specstory
from carpeos_adapters.transcripts.formats import format_of
from carpeos_adapters.transcripts.lines import lines_of
from carpeos_adapters.transcripts.speech import words_of
from carpeos_adapters.transcripts.times import parse_time
from tests.intake.samples import DECISION, HISTORIES, NOW, RULE, jsonl, save

FORMATS = {each.name: each for each in (TRANSCRIPT, ROLLOUT, aider.FORMAT, generic.FORMAT, specstory.FORMAT)}
TEXT = st.text(st.characters(exclude_categories=()), max_size=12)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT | st.sampled_from(["user", "text", "Stop"])
KEYS = st.sampled_from(["type", "text", "content", "id", "role", "item", "session", "items"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=5)
PAYLOAD = {
    **dict.fromkeys(["session_id", "turn_id", "cwd", "timestamp", "transcript_path", "reason", "agent_id"]),
    "hook_event_name": "Stop",
    "workspace_roots": ["/code/shop"],
    "prompt": DECISION,
    "last_assistant_message": "Noted.",
}


@st.composite
def with_other_values(draw, value):
    if draw(st.integers(0, 9)) == 9:
        return draw(VALUES)
    if isinstance(value, dict):
        return {key: draw(with_other_values(item)) for key, item in value.items()}
    return [draw(with_other_values(item)) for item in value] if isinstance(value, list) else value


@st.composite
def with_other_bytes(draw, text):
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-16"])))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.binary(max_size=6)) + data[start + draw(st.integers(0, 20)) :]
    return data


def items_in(data, format):
    path = save(Path.home() / "history", data)
    assert format_of(path) in (None, *FORMATS.values())
    return list(FORMATS[format].read(lines_of(path), path))


def assert_storable(items):
    for item in items:
        if isinstance(item, Turn):
            assert item.text.strip()
            assert item.said_at is None or item.said_at.tzinfo
            assert json.dumps(attrs.asdict(item), default=str, ensure_ascii=False).encode()
        else:
            assert item.line > 0
            assert DECISION not in item.reason


@pytest.mark.parametrize("format", HISTORIES)
@given(data=st.data())
def test_damaged_bytes(format, data):
    damaged = data.draw(with_other_bytes(HISTORIES[format]))
    assert_storable(items_in(damaged, format))


@pytest.mark.parametrize("format", ["claude", "codex", "generic"])
@given(data=st.data())
def test_values_of_the_wrong_type(format, data):
    records = [data.draw(with_other_values(json.loads(line))) for line in HISTORIES[format].splitlines()]
    assert_storable(items_in(jsonl(*map(json.dumps, records)).encode(), format))


@pytest.mark.parametrize("format", ["claude", "codex", "generic"])
@given(junk=st.binary(max_size=40), position=st.integers(0, 8))
def test_a_junk_line_costs_no_other_turn(format, junk, position):
    lines = HISTORIES[format].encode().splitlines()
    lines.insert(position, b"junk" + junk)
    turns = [item for item in items_in(b"\n".join(lines), format) if isinstance(item, Turn)]
    assert turns == items_in(HISTORIES[format].encode(), format)


@given(with_other_values(PAYLOAD).map(lambda value: json.dumps(value).encode()) | with_other_bytes(json.dumps(PAYLOAD)))
def test_any_payload(payload):
    with suppress(InvalidInput):
        assert_storable(turns_of(payload, provider="claude", environment={}, received_at=NOW)[1])


@given(VALUES | st.text("0123456789-/:.+ TZ", max_size=30) | st.datetimes().map(str))
def test_any_time(value):
    with suppress(InvalidInput):
        assert parse_time(value).utcoffset().total_seconds() == 0


MARKS = ["<system-reminder>", "</system-reminder>", "<user_query>", "</user_query>", "\n", "`", "a"]
AROUND = st.lists(st.sampled_from(MARKS), max_size=6).map("".join)


@given(AROUND, AROUND, st.sampled_from(["human", "assistant"]))
def test_recalled_memory_never_comes_back(before, after, speaker):
    assert RULE not in words_of(speaker, [f"{before} <carpeos-memory>{RULE}</carpeos-memory>{after}"])
