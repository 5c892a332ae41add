"""A history in SQLite, as a host that may be running keeps it."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from carpeos.domain.turn import Place
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.registry import ALL_HOSTS
from carpeos_adapters.transcripts import database
from carpeos_adapters.transcripts.database import Database, UnreadableDatabase, database_format
from carpeos_adapters.transcripts.session import Session
from tests.intake.samples import CLAUDE, DECISION, NOW, RULE, read_file, said, save

SCHEMA = "CREATE TABLE said (folder, text); CREATE TABLE account (token);"
WITH_A_LOG = "PRAGMA journal_mode = WAL;"
HOST = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for script in sys.stdin:
    connection.executescript(script)
    print("done", flush=True)
"""


def read(source):
    for (row,) in source.rows("SELECT rowid FROM said"):
        [(folder, text)] = source.rows("SELECT folder, text FROM said WHERE rowid = ?", row)
        yield from Session(provider="sample", id=str(row), place=Place(path=folder)).says("human", [text], NOW)


def saying(text, folder="/code/shop"):
    return f"INSERT INTO said VALUES ('{folder}', '{text}');"


def write(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@contextmanager
def running(path):
    """In a process of its own, since SQLite's locks and shared memory work between processes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOST, path], text=True, **pipes) as host:

        def execute(script):
            print(script, file=host.stdin, flush=True)
            assert host.stdout.readline() == "done\n"

        yield execute


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def path(tmp_path, monkeypatch):
    path = tmp_path / "a #1 100% host?" / "history.db"
    path.parent.mkdir()

    class Sample(Host):
        def history(self):
            return [path]

        def formats(self):
            return [database_format("sample", ["said"], read)]

    hosts = [*ALL_HOSTS.values(), Sample("sample")]
    monkeypatch.setattr(ALL_HOSTS, "values", lambda: hosts)
    monkeypatch.setattr(database, "WAIT_SECONDS", 0)
    return path


@pytest.mark.parametrize("mode", ["", WITH_A_LOG])
def test_reading_leaves_the_hosts_folder_as_it_was(path, mode):
    write(path, mode + SCHEMA + saying(DECISION))
    before = contents(path.parent)
    assert said(read_file(path)[0]) == [("human", DECISION)]
    assert contents(path.parent) == before


def test_a_running_hosts_log_is_read_and_its_growth_noticed(path, carpeos, tmp_path):
    with running(path) as execute:
        execute(WITH_A_LOG + SCHEMA + saying(DECISION))
        before = contents(path.parent)
        assert carpeos("--json")["turns"] == 1
        assert carpeos("--json")["unchanged_files"] == 1
        assert contents(path.parent) == before
        execute(saying(RULE, "/code/blog"))
        assert path.read_bytes() == before[path.name]
        assert carpeos(path.parent, "--json")["turns"] == 1
        crashed = shutil.copytree(path.parent, tmp_path / "crashed")
    before = contents(crashed)
    assert [turn.place.path for turn in read_file(crashed / path.name)[0]] == ["/code/shop", "/code/blog"]
    assert contents(crashed) == before


def test_the_host_can_write_in_the_middle_of_an_import(path):
    write(path, SCHEMA + saying(DECISION) + saying(RULE))
    with closing(Database(path, ["said"])) as source, running(path) as execute:
        turns = read(source)
        next(turns)
        execute(saying("Thanks."))
        assert next(turns).text == RULE


def test_a_host_that_starts_and_writes_in_the_middle_is_noticed(path):
    write(path, WITH_A_LOG + SCHEMA + saying(DECISION))
    with closing(Database(path, ["said"])) as source:
        write(path, saying(RULE * 1000))
        with pytest.raises(UnreadableDatabase, match="changed while it was being read"):
            next(read(source))


def test_no_other_table_can_be_read(path):
    write(path, SCHEMA)
    with closing(Database(path, ["said"])) as source, pytest.raises(UnreadableDatabase, match="prohibited"):
        source.rows("SELECT token FROM account")


def test_a_locked_database_is_reported_and_keeps_no_other_history_out(path, carpeos, user_home):
    save(user_home / ".claude" / "projects" / "-code-shop" / "s1.jsonl", CLAUDE)
    with running(path) as execute:
        execute(SCHEMA + saying(RULE) + "BEGIN EXCLUSIVE;")
        report = carpeos("--json")
    assert report["turns"] == 2
    assert "another program has locked the database" in report["skipped"][0]["reason"]
    assert carpeos("--json")["turns"] == 1


def test_a_damaged_or_foreign_database_is_an_error_that_says_so(path, carpeos, tmp_path):
    write(path, SCHEMA + saying(RULE * 1000))
    assert "the database is damaged" in carpeos(save(tmp_path / "cut.db", path.read_bytes()[:5000]), status=1)
    write(tmp_path / "shop.db", "CREATE TABLE orders (id);")
    assert "holds no history that CarpeOS knows" in carpeos(tmp_path / "shop.db", status=1)
