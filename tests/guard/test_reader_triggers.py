"""The commands and paths that the reader gives for a rule."""

import json

from carpeos_adapters.models.llm.prompt import reply_in
from tests.core.talk import said
from tests.core.test_reader import Model
from tests.guard.support import stopped_by

QUOTE, STATEMENT = "the ledger belongs to finance", "The ledger belongs to finance."
WIDE_COMMANDS = ("git", "git commit *", "go test", "make", "rm a; rm b")
WIDE_FILES = ("**", "src/**", "**/*.py", "../other", "/etc/hosts")


def read(memory, statement=STATEMENT, **given):
    memory.ingest([said(f"remember that {QUOTE}")])
    memory.read_sessions(Model().notes(QUOTE, statement, **given))
    return memory.list()[0]


def test_only_narrow_ones_are_kept(memory):
    record = read(memory, commands=("make ledger-sync", *WIDE_COMMANDS), files=("src/ledger/**", *WIDE_FILES))
    assert [each.glob for each in record.triggers] == ["make ledger-sync", "src/ledger/**"]
    assert all(stopped_by([record], call) for call in ("make -j2 ledger-sync", "Edit src/ledger/post.py"))
    assert not stopped_by([memory.reword(record.id, "The ledger is ours.")], "Edit src/ledger/post.py")


def test_none_is_kept_of_a_statement_that_the_gate_refused(memory):
    assert read(memory, "The Zanzibar ledger has 12 owners.", files=("src/ledger/**",)).triggers == ()


def test_a_reply_may_give_anything_there():
    note = {"turn": 1, "quote": "a", "statement": "b", "kind": "decision", "commands": "npm", "files": [7, "a/**"]}
    [parsed] = reply_in(json.dumps({"notes": [note], "last_turn": 1})).notes
    assert (parsed.commands, parsed.files) == (("npm",), ("", "a/**"))
