import json
import os
import tracemalloc

import pytest

from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.home.importer.sources import find_sources, hosts_history
from carpeos_adapters.transcripts.lines import MAX_LINE
from tests.intake.samples import (
    CLAUDE,
    DECISION,
    EXCHANGE,
    HISTORIES,
    RULE,
    claude_line,
    jsonl,
    read_file,
    said,
    save,
    text_block,
)


@pytest.mark.parametrize("format", HISTORIES)
def test_each_format_is_detected_and_read_in_order(tmp_path, format):
    path = save(tmp_path / "no suffix", HISTORIES[format])
    (prompt, reply), problems = read_file(path)
    assert (said([prompt, reply]), problems) == (EXCHANGE, [])
    assert prompt.provider == reply.provider == format
    assert prompt.said_at < reply.said_at


@pytest.mark.parametrize("format", HISTORIES)
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r"), ("cp1252", "\n")]
)
def test_a_file_reads_the_same_however_and_wherever_it_is_saved(turns_in, format, encoding, ending):
    history = HISTORIES[format].replace("billing.", "the café.")
    saved = f"\n\n{history}\n\n".replace("\n", ending).encode(encoding)
    assert turns_in(saved, "elsewhere/My History.TXT") == turns_in(history)


@pytest.mark.parametrize(
    ("text", "encoding"), [("今後は常にタブを使ってください。", "cp932"), ("앞으로 항상 탭을 사용해.", "cp949")]
)
def test_japanese_and_korean_code_pages(turns_in, text, encoding):
    assert turns_in(jsonl({"text": text}).encode(encoding))[0].text == text


def test_broken_unicode_costs_only_the_broken_character(turns_in):
    half_an_emoji = json.dumps({"text": "タブ \ud83c を使う"}).encode()
    a_stray_byte = '{"text": "タブ ? を使う"}'.encode().replace(b"?", b"\xe9")
    assert [turn.text for turn in turns_in(half_an_emoji + b"\n" + a_stray_byte)] == ["タブ � を使う", "タブ é を使う"]


def test_a_prompt_with_huge_screenshots_is_kept(turns_in):
    image = {"type": "image", "source": {"data": "iVBOR/+w" * (MAX_LINE // 6)}}
    assert said(turns_in(jsonl(claude_line([image, text_block(RULE)])))) == [("human", RULE)]


def test_a_line_past_the_limit_is_skipped_without_being_held(tmp_path):
    path = save(tmp_path / "s1.jsonl", CLAUDE + jsonl(claude_line("a log " * 5_000_000)) + CLAUDE)
    tracemalloc.start()
    turns, [problem] = read_file(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(turns), problem.line) == (4, 4)
    assert "limit" in problem.reason
    assert peak < 2 * MAX_LINE


def test_a_folder_gives_each_history_once_and_passes_over_the_rest(tmp_path):
    save(tmp_path / "a" / "s1.JSONL", CLAUDE)
    save(tmp_path / ".specstory" / "history" / "b.md", HISTORIES["specstory"])
    save(tmp_path / "turns.jsonl", jsonl({"text": DECISION}))
    save(tmp_path / "reviews.jsonl", jsonl({"text": RULE, "label": 1}))
    save(tmp_path / "history.jsonl", jsonl({"session_id": "s1", "ts": 1772442000, "text": RULE}))
    save(tmp_path / "README.md", "Turns look like\n" + HISTORIES["generic"])
    save(tmp_path / "node_modules" / "fixture.jsonl", CLAUDE)
    save(tmp_path / "photo.json", bytes(range(256)))
    os.mkfifo(tmp_path / "pipe.jsonl")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    found = find_sources([tmp_path, tmp_path / "a" / "loop" / "turns.jsonl"])
    assert [source.path.name for source in found] == ["turns.jsonl", "b.md", "s1.JSONL"]


def test_a_named_file_that_cannot_be_imported_is_an_error(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    save(tmp_path / "photo.png", bytes(range(256)))
    for name, error in (("missing", NotFound), ("photo.png", InvalidInput), ("pipe", InvalidInput)):
        with pytest.raises(error, match=name):
            find_sources([tmp_path / name])


def test_the_hosts_history_follows_their_variables(tmp_path, user_home):
    folders = hosts_history({"CODEX_HOME": str(tmp_path)})
    assert folders == [user_home / ".claude" / "projects", tmp_path / "sessions", tmp_path / "archived_sessions"]
