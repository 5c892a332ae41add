import gzip
import json
import os
import tracemalloc

import pytest

from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.home.importer.sources import find_sources, hosts_history
from carpeos_adapters.transcripts.lines import MAX_LINE, zstd
from tests.intake.samples import (
    CLAUDE,
    CODEX,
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
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")])
def test_a_file_reads_the_same_however_and_wherever_it_is_saved(turns_in, format, encoding, ending):
    history = HISTORIES[format].replace("billing.", "the café.")
    saved = f"\n\n{history}\n\n".replace("\n", ending).encode(encoding)
    assert turns_in(saved, "elsewhere/My History.TXT") == turns_in(history)


@pytest.mark.parametrize("format", HISTORIES)
@pytest.mark.parametrize(("word", "encoding"), [("請求", "cp932"), ("청구", "cp949"), ("café", "cp1252")])
def test_a_line_in_a_legacy_encoding_is_named_and_the_rest_is_read(tmp_path, format, word, encoding):
    history = HISTORIES[format].replace("billing.\n", f"{word}.\n").replace("for billing.", f"for {word}.")
    turns, problems = read_file(save(tmp_path / "history", history.encode(encoding)))
    assert said(turns) == EXCHANGE[1:]
    assert problems
    assert all("iconv" in each.reason and word in history.split("\n")[each.line - 1] for each in problems)


def test_half_an_emoji_costs_only_itself(turns_in):
    assert turns_in(json.dumps({"text": "タブ \ud83c を使う"}))[0].text == "タブ \ufffd を使う"


@pytest.mark.parametrize(("suffix", "compress"), [("zst", zstd.compress), ("gz", gzip.compress)])
def test_a_compressed_rollout_reads_like_a_plain_one(tmp_path, turns_in, suffix, compress):
    halves = compress(CODEX[:300].encode()) + compress(CODEX[300:].encode())
    assert turns_in(halves, f"sessions/rollout-1.jsonl.{suffix}") == turns_in(CODEX)
    save(tmp_path / "sessions" / f"rollout-2.jsonl.{suffix}", b"damaged")
    source, skip = find_sources([tmp_path / "sessions"])
    assert (source.format.name, skip.line) == ("codex", 0)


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


def test_the_hosts_history_follows_their_variables(tmp_path, user_home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    claude = [user_home / ".claude" / name for name in ("projects", "history.jsonl")]
    assert hosts_history()[:4] == [*claude, tmp_path / "sessions", tmp_path / "archived_sessions"]
