"""What holds for each history of a host whose client is not run in the tests."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpeos.domain.turn import Turn
from carpeos_adapters.home.importer.sources import find_sources
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.transcripts.database import UnreadableDatabase
from carpeos_adapters.transcripts.lines import lines_of
from tests.intake.editors.samples import SHOP, START, STORES, TOOL_RECORDS, in_force, saved
from tests.intake.samples import DECISION, EXCHANGE, read_file, said, save
from tests.intake.test_fuzz import with_other_values

pytestmark = pytest.mark.parametrize("store", STORES)


def rule(user_home, folder, **ruling):
    Settings(str(user_home / ".carpeos")).save({"folders": [{"path": folder, **ruling}]})


def test_only_what_was_said_is_read_with_its_folder_and_time(store):
    path = saved(store)
    [source], (turns, problems) = find_sources([path]), read_file(path)
    assert (source.format.name, problems) == (store, [])
    assert said(turn for turn in turns if turn.speaker != "tool") == EXCHANGE
    records = [turn.text for turn in turns if turn.is_tool_record]
    assert records == TOOL_RECORDS[store == "cursor transcript" :]
    assert {(turn.provider, turn.place.path, turn.mark) for turn in turns} == {(store.split()[0], SHOP, None)}
    assert turns[0].said_at == START < turns[-1].said_at


def test_it_is_found_with_no_path_and_in_a_folder_and_stored_once(store, carpeos, user_home):
    path = saved(store)
    report = carpeos("--json")
    assert (report["files"], report["human_turns"], report["skipped"], list(in_force())) == (1, 1, [], [DECISION])
    path.touch()
    again = carpeos(user_home / path.relative_to(user_home).parts[0], "--json")
    assert (again["files"], again["turns"], again["skipped"]) == (1, 0, [])


def test_a_copy_is_known_by_its_content(store, tmp_path):
    copy = shutil.copy(saved(store), tmp_path / "copy.bak")
    assert said(turn for turn in read_file(copy)[0] if turn.speaker != "tool") == EXCHANGE


def test_folder_rules_hold(store, carpeos, user_home):
    saved(store)
    rule(user_home, "/code", exclude=True)
    assert carpeos("--json")["turns"] == 0
    rule(user_home, SHOP, zone="tz_work")
    carpeos()
    assert (list(in_force("tz_work")), in_force()) == ([DECISION], {})


def test_a_session_without_a_folder_joins_no_project_and_yields_to_any_rule(store, carpeos, user_home):
    saved(store, folder=None)
    rule(user_home, "/code/secret", exclude=True)
    assert "the host did not record the folder" in carpeos("--project", user_home)
    assert in_force() == {}
    rule(user_home, "/code/secret", exclude=False)
    assert carpeos("--json")["human_turns"] == 1
    assert in_force()[DECISION].project.startswith("(no folder)")


def test_the_person_can_name_its_project(store, carpeos, user_home, tmp_path):
    (project := tmp_path / "blog").mkdir()
    rule(user_home, "/code/secret", exclude=True)
    carpeos(saved(store, folder=None), "--project", project)
    assert in_force()[DECISION].project == "blog"


def assert_readable(path, format):
    with suppress(UnreadableDatabase):
        for item in format.read(lines_of(path), path):
            if isinstance(item, Turn):
                assert item.text.strip()
                assert item.said_at.tzinfo
                assert json.dumps(
                    [item.text, item.session_id, item.turn_id, item.place.path], ensure_ascii=False
                ).encode()
            else:
                assert DECISION not in item.reason


@settings(max_examples=25)
@given(data=st.data())
def test_no_value_of_the_wrong_type_stops_the_reader(store, data):
    [source], (make, write) = find_sources([saved(store)]), STORES[store]
    sample = make(SHOP)
    parts = sample.items() if isinstance(sample, dict) else enumerate(sample)
    changed = {key: data.draw(with_other_values(value)) for key, value in parts}
    assert_readable(write(changed if isinstance(sample, dict) else [*changed.values()], SHOP), source.format)


@settings(max_examples=25)
@given(data=st.data())
def test_no_damaged_byte_stops_the_reader(store, data):
    [source] = find_sources([saved(store)])
    content = bytearray(source.path.read_bytes())
    filled = [position for position, byte in enumerate(content) if byte]
    for position, byte in data.draw(st.lists(st.tuples(st.sampled_from(filled), st.integers(0, 255)), max_size=4)):
        content[position] = byte
    assert_readable(save(source.path, bytes(content)), source.format)
