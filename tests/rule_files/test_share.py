"""`share`: reviewed statements in a block of AGENTS.md."""

import os
import pty
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos_adapters.exports.managed_block import shared_line, shared_lines, with_shared
from carpeos_adapters.rule_files.statements import lines_in
from tests.hosts.support import told
from tests.rule_files.support import CONFIRMED, lines, problems, write
from tests.support import PROGRAM, Machine

MONGO, POSTGRES = (f"We decided to use {name} as the database." for name in ("MongoDB", "PostgreSQL"))


@pytest.fixture
def author(machine):
    machine.git(machine.cwd, "config", "user.name", "Dev One")
    return machine


def remember(machine, text, **options):
    with machine.open() as memory:
        return memory.remember(text, **options).id


def shared(machine):
    return (machine.cwd / "AGENTS.md").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sharing_and_removing_keep_the_rest_byte_for_byte(author, encoding):
    before = "# Shop\r\n\r\nWritten by hand.\r\n".encode(encoding)
    file, an_id = write(author.cwd, "AGENTS.md", before), remember(author, MONGO)
    file.chmod(0o664)
    assert [author.ask("share", an_id, *CONFIRMED)["changed"] for _ in range(2)] == [True, False]
    text = file.read_bytes().decode(encoding)
    assert file.read_bytes().startswith(before) and text.count("\n") == text.count("\r\n")
    assert f"- {MONGO} (by Dev One, " in text and file.stat().st_mode & 0o777 == 0o664
    author.ask("share", "--remove", an_id, *CONFIRMED)
    assert file.read_bytes() == before


@pytest.mark.parametrize(("answer", "is_written"), [(b"n\n", False), (b"y\n", True)])
def test_a_terminal_shows_the_exact_line_and_asks(author, answer, is_written):
    an_id, (keyboard, terminal) = remember(author, MONGO), pty.openpty()
    assert author.run("share", an_id).returncode == 2
    os.write(keyboard, answer)
    done = subprocess.run(
        [PROGRAM, "share", an_id], stdin=terminal, cwd=author.cwd, env=author.env, capture_output=True
    )
    os.close(keyboard)
    os.close(terminal)
    [line] = (each for each in done.stderr.decode().splitlines() if MONGO in each)
    assert (author.cwd / "AGENTS.md").exists() is is_written
    assert not is_written or line.removeprefix("+ ") in shared(author).splitlines()


def test_what_may_not_be_shared_writes_nothing(author):
    with author.open(project=author.repository("blog")) as memory:
        elsewhere = memory.remember("Posts are in Markdown.").id
    outdated, fine = remember(author, MONGO), remember(author, POSTGRES)
    private = remember(author, "Never ask Marco to be on call.", private=True)
    for an_id, why in ((private, b"private"), (outdated, b"outdated"), (elsewhere, b"belongs to blog")):
        done = author.run("share", fine, an_id, *CONFIRMED)
        assert done.returncode == 1 and why in done.stderr
    assert author.run("share", fine, "--to", "../AGENTS.md", *CONFIRMED).returncode == 1
    assert not (author.cwd / "AGENTS.md").exists()
    for broken in ("<!-- carpeos:shared begin -->\nMine.\n", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n"):
        write(author.cwd, "AGENTS.md", broken)
        assert author.run("share", fine, *CONFIRMED).returncode == 1 and shared(author) == broken
    (author.cwd / "AGENTS.md").unlink()
    (author.cwd / "AGENTS.md").symlink_to(outside := write(author.user_home, ".bashrc", "true\n"))
    assert author.run("share", fine, *CONFIRMED).returncode == 1 and outside.read_text() == "true\n"


def test_a_reversal_is_offered_and_never_written_unasked(author):
    old = remember(author, MONGO)
    author.ask("share", old, *CONFIRMED)
    author.ask("import", "AGENTS.md")
    assert problems(author) == [] and not lines(author)
    before, new = shared(author), remember(author, POSTGRES)
    [found] = problems(author)
    assert (found["id"], found["replacement"]["id"]) == (old, new) and f"carpeos share {new[:12]}" in found["message"]
    assert shared(author) == before and "MongoDB" not in told(author)
    author.ask("share", new, *CONFIRMED)
    assert problems(author) == [] and "MongoDB" not in shared(author)
    memory = author.open()
    memory.reword(new, "The database is PostgreSQL 17.")
    assert "other words" in problems(author)[0]["message"]
    memory.set_private(new)
    assert "is private" in problems(author)[0]["message"]
    memory.retract(new)
    assert "is retracted" in problems(author)[0]["message"]


def test_a_teammate_sees_the_author_and_keeps_their_lines(author, tmp_path):
    author.ask("share", remember(author, MONGO), remember(author, "Use tabs.", path="web"), *CONFIRMED)
    mate = Machine(tmp_path.resolve() / "mate")
    mate.git(mate.cwd, "config", "user.name", "Dev (Two)")
    mate.ask("import", write(mate.cwd, "AGENTS.md", shared(author)))
    assert {text: each.source.name for text, each in lines(mate).items()} == {
        MONGO: "Dev One",
        "Only in web: Use tabs.": "Dev One",
    }
    assert "shared by Dev One" in told(mate)
    mate.ask("share", remember(mate, MONGO), remember(mate, "Never use goto."), *CONFIRMED)
    assert [each.author for each in shared_lines(shared(mate))] == ["Dev One", "Dev One", r"Dev \[Two\]"]
    remember(mate, POSTGRES)
    assert "shared by Dev One, says otherwise" in problems(mate)[0]["message"]
    mate.ask("share", "--remove", lines(mate)[MONGO].id, *CONFIRMED)
    assert problems(mate) == []


def test_the_receipt_of_forget_names_a_shared_line(author):
    an_id = remember(author, MONGO)
    author.ask("share", an_id, "--to", "docs/team.md", *CONFIRMED)
    receipt = author.ask("forget", an_id, "--yes", cwd=author.user_home)
    assert [each for each in receipt["out_of_reach"] if "docs/team.md:6" in each and "--remove" in each]
    assert "is forgotten" in problems(author)[0]["message"]
    author.ask("share", "--remove", an_id[:12], "--to", "docs/team.md", *CONFIRMED)
    assert not (author.cwd / "docs/team.md").exists()


PIECES = [
    "\n",
    "\r",
    " ",
    "<!-- carpeos:shared end -->",
    "<!--",
    "-->",
    "`",
    "```",
    "# ",
    "@a.md",
    "(by X, 2026-01-01)",
    "x",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: f"Use {''.join(pieces)}")


@given(TEXTS, TEXTS)
def test_no_statement_or_name_breaks_the_block(statement, name):
    text = with_shared("Mine.\n", {}, [shared_line(statement, name, "2026-01-02", "obs_00000001")])
    text = with_shared(f"{text}\nMine too.\n", {}, [shared_line("Next.", "Dev", "2026-01-02", "obs_00000002")])
    found = lines_in(text, "rules")
    assert [each.shared_as for each in found] == [None, "obs_00000001", "obs_00000002", None]
    assert found[1].statement.replace(" ", "") == "".join(statement.split())
    assert with_shared(text, {each.number: None for each in shared_lines(text)}, []) == "Mine.\n\nMine too.\n"
