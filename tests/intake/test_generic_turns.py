import json
import time
from datetime import UTC, datetime

import pytest

from carpeos.domain.turn import Place, Turn
from tests.intake.samples import DECISION, GENERIC, RULE, jsonl, read_file, save

MOMENT = datetime(2026, 3, 2, 9, tzinfo=UTC)


@pytest.fixture(autouse=True)
def time_zone(monkeypatch):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    move_to("UTC")
    yield move_to
    monkeypatch.undo()
    time.tzset()


def test_keys_and_values_in_other_spellings(turns_in):
    record = {"SessionId": 7.0, "Turn-ID": 0, "Role": "USER", "Name": "Dana", "CWD": "C:\\shop", "Content": DECISION}
    assert turns_in(jsonl(record)) == [
        Turn(text=DECISION, session_id="7", turn_id="0", origin_id="#1 in 7", name="Dana", place=Place(path="C:\\shop"))
    ]


@pytest.mark.parametrize(
    "time",
    [
        *("2026-03-02T18:00:00+09:00", "2026-03-02 09:00", "2026-03-02t09:00:00z", "20260302T090000Z"),
        *(1772442000, 1772442000.0, "1772442000", 1772442000000, 1772442000000000000),
        *("2026/03/02 09:00:00 UTC", "2026年3月2日 18:00 +09:00", "2026. 3. 2. 09:00", "9:00 am on 2 March, 2026"),
        *("Mon, 02 Mar 2026 09:00:00 GMT", "2026년 3월 2일 9:00"),
    ],
)
def test_times_in_other_spellings(turns_in, time):
    assert turns_in(jsonl({"text": DECISION, "time": time}))[0].said_at == MOMENT


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ({"text": RULE, "time": "03/02/2026"}, "two ways"),
        ({"text": RULE, "time": "2 March 2026 18:00 GMT+9"}, "two ways"),
        ({"text": RULE, "time": "March 2"}, "no year"),
        ({"text": RULE, "time": "2026-03-02 09:00 IST"}, "time zone"),
        ({"text": RULE, "time": "soon"}, "time cannot be read"),
        ({"text": RULE, "time": "0001-02-03"}, "no year"),
        ({"text": RULE, "speaker": "narrator"}, "`speaker`"),
        ({"text": RULE, "speaker": ["assistant"]}, "`speaker`"),
        ({"text": " "}, "`text`"),
        ('{"text": "From now on', "half-written"),
        (r'{"cwd": "C:\code"}', "escape at column 12"),
        ("{", "not valid JSON"),
        ('{"text": "Hello.",}', "a comma before a closing bracket"),
        ('"From now on"', "not a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_is_read(tmp_path, line, reason):
    turns, [problem] = read_file(save(tmp_path / "turns.jsonl", jsonl("", line) + GENERIC))
    assert len(turns) == 2
    assert problem.line == 2
    assert reason in problem.reason
    assert "From now on" not in problem.reason


@pytest.mark.parametrize(
    ("fields", "speaker"), [({"role": "system"}, "tool"), ({"sender": "AI"}, "assistant"), ({"type": "note"}, "human")]
)
def test_a_turn_is_the_persons_only_if_nothing_says_otherwise(turns_in, fields, speaker):
    assert turns_in(jsonl({"text": RULE} | fields))[0].speaker == speaker


def test_turns_listed_newest_first_keep_their_times(turns_in):
    days = [3, 2, 1]
    turns = turns_in(jsonl(*({"session_id": 1, "text": RULE, "time": f"2026-03-0{day}"} for day in days)))
    assert [turn.said_at.day for turn in turns] == days


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_an_array_or_pretty_printed_objects_read_like_lines(turns_in, indent):
    records = [json.loads(line) | {"tags": [{"a": {}}]} for line in GENERIC.splitlines()]
    assert turns_in(json.dumps(records, indent=indent)) == turns_in(GENERIC)
    assert turns_in("\n".join(json.dumps(record, indent=indent) for record in records)) == turns_in(GENERIC)


def test_files_without_session_ids_are_separate_sessions_that_survive_growing(turns_in):
    [first] = turns_in(jsonl({"text": DECISION}))
    assert turns_in(jsonl({"text": DECISION}, {"text": RULE}))[0] == first
    assert turns_in(jsonl({"text": RULE}))[0].session_id != first.session_id


def test_a_time_without_an_offset_is_local_and_the_session_the_same_in_every_zone(turns_in, time_zone):
    history = jsonl({"text": DECISION, "time": "2026-03-02 18:00"})
    [in_london] = turns_in(history)
    time_zone("JST-9")
    [in_tokyo] = turns_in(history)
    assert (in_tokyo.said_at, in_tokyo.session_id) == (MOMENT, in_london.session_id)


def test_a_broken_object_in_a_pretty_printed_array_costs_only_itself(tmp_path):
    text = json.dumps([{"text": RULE, "quoted": [{"text": RULE}]}, {"text": DECISION}], indent=2).replace(",", "", 1)
    turns, [problem] = read_file(save(tmp_path / "turns.json", text))
    assert ([turn.text for turn in turns], problem.line) == ([DECISION], 2)


@pytest.mark.parametrize("frame", ["```json\n{}\n```\n", "// Exported\n{}\n", "# Exported\n[\n{}\n]\n"])
def test_comments_and_a_fence_round_the_turns_are_passed_over(turns_in, frame):
    assert [turn.text for turn in turns_in(frame.format('{"text": "Use #1 // always."}'))] == ["Use #1 // always."]
