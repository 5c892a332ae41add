import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import quick_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=10,
)


def outcome(function, given):
    try:
        return repr(function(given))
    except (TypeError, ValueError) as error:
        return type(error), str(error)


@given(VALUES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]), st.integers(0, 3))
def test_it_reads_and_writes_as_json_does(value, encoding, lost):
    text = quick_json.dumps(value)
    assert text == json.dumps(value)
    for data in (text, f" {text}\n", text[lost:], f"{text} 1", text.encode(encoding)):
        assert outcome(quick_json.loads, data) == outcome(json.loads, data)


@pytest.mark.parametrize(("name", "given"), [("loads", b""), ("loads", b'"\xff"'), ("loads", '"\n"'), ("dumps", {1})])
def test_it_fails_as_json_does(name, given):
    assert outcome(getattr(quick_json, name), given) == outcome(getattr(json, name), given)
