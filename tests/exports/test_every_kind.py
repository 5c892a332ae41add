"""One store that has every kind of record and field, taken through each way out."""

from datetime import UTC, datetime

import attrs
import pytest

from carpeos import Place, Turn
from carpeos.domain.tool_record import Command, Edit
from carpeos.domain.turn import TOOL_RECORD
from carpeos_adapters import open_memory
from tests.core.test_reader import Model
from tests.exports.samples import front_matter
from tests.support import files_holding
from tests.sync.conftest import homes  # noqa: F401

ASKED, ERROR = "Add partial refunds to the billing API.", "sqlite3.OperationalError: database is locked"
PRIVATE, RULE_LINE = "Never mention `Zanzibarqux` to the team.", "Never touch the Quokkazephyr cluster."
QUOTE, LEDGER = "the ledger belongs to finance", "The ledger belongs to finance."
OFFER, AGREED = (
    "I suggest we use Kysely for all database queries. Do you agree?",
    "We use Kysely for all database queries.",
)
PINNED, LIMITED = "Never force-push to main.", "Use Tailwind for styles."
SCRIPTED, REWOUND = "Always answer with one JSON object.", "From now on use yarn for everything."


def moment(day, minute=0, year=2026):
    return datetime(year, 3, day, 12, minute, tzinfo=UTC)


def session(name, day, folder, *steps):
    """A step is the person's words, the fields of a turn, or a tool record."""
    for minute, step in enumerate(steps):
        fields = {"text": step} if isinstance(step, str) else step
        if not isinstance(fields, dict):
            fields = {"text": step.text, "speaker": "tool", "name": TOOL_RECORD, "origin_id": f"{name}-{minute}"}
        where = {"provider": "claude", "session_id": name, "place": Place(path=str(folder), branch="refunds")}
        yield Turn(**fields, **where, turn_id=str(minute), said_at=moment(day, minute))


@pytest.fixture
def home(homes, machine, monkeypatch):  # noqa: F811
    home, shop = homes[0], machine.cwd
    monkeypatch.chdir(shop)
    (shop / "AGENTS.md").write_text(f"- {RULE_LINE}\n")
    home.ask("import", "AGENTS.md")
    work = (Command("pytest", True, ERROR), Edit((f"{shop}/conftest.py",)), Command("pytest -n0"))
    left = {"text": "The cause is the parallel workers. Remaining: the webhook.", "speaker": "assistant"}
    approval = ({"text": OFFER, "speaker": "assistant"}, "sounds good, do it")
    with open_memory(home.path) as memory:
        memory.ingest(session("work", 2, shop, ASKED, *work, left))
        memory.ingest(session("talk", 3, shop, f"remember that {QUOTE}", *approval))
        memory.read_sessions(Model().notes(QUOTE, LEDGER, files=("src/ledger/**",)).notes(approval[1], AGREED))
        # A hook gives a prompt as the person's, and the transcript then tells what it was.
        for text, mark in ((SCRIPTED, "script"), (REWOUND, "rewound")):
            (turn,) = session(mark, 1, shop, text)
            memory.ingest([turn])
            memory.ingest([attrs.evolve(turn, mark=mark)])
        memory.guard(memory.remember(PINNED, pin=True).id, commands=["git push --force*"], deny=True)
        memory.remember(LIMITED, branch="spike", path="apps/web", until=moment(9, year=2099))
        memory.guard(memory.remember(PRIVATE, private=True).id, paths=["zanzibarqux/**"])
    return home


def exported(home, layout, *flags):
    out = home.path.with_name(layout)
    home.ask(layout, "export", "--out", out, *flags)
    return out


def note(out, words):
    """The front matter and the text of the one memory's note that has them."""
    (path,) = [each for each in files_holding(out, words) if "carpeos_id" in each.read_text("utf-8")]
    return front_matter(path), path.read_text("utf-8")


def lines(home, *flags):
    return home.ask("export", *flags)["results"]


def test_a_vault_says_whose_words_they_are_and_where_they_hold(home):
    out = exported(home, "obsidian")
    front, text = note(out, LIMITED)
    assert (front["only_on_branch"], front["only_in_path"], front["until"].year) == ("spike", "apps/web", 2099)
    assert "Applies only in apps/web and on branch spike and until 2099-03-" in text
    front, text = note(out, PINNED)
    assert front["pinned"] is True and "Refuses the command git push --force\\* every time." in text
    assert "src/ledger/\\*\\* once in a session, as a model reads the rule" in note(out, LEDGER)[1]
    front, text = note(out, AGREED)
    assert front["worded_by"] == "model" and "Worded by a model." in text and "[!quote] The assistant" in text
    front, text = note(out, ERROR)
    assert (front["kind"], front["status"]) == ("lesson", "unverified") and "not the user's word" in text
    assert "pytest failed" in note_of_session(out, "work") and "Kysely" in note_of_session(out, "talk")
    assert note(out, PRIVATE)[0]["private"] is True
    assert [path.name for path in files_holding(out, "Zanzibarqux")] == ["Private note.md"]
    assert [files_holding(out, each) for each in (RULE_LINE, ASKED, SCRIPTED, REWOUND)] == [[]] * 4


def note_of_session(out, name):
    (path,) = files_holding(out / "Sessions", f'session_id: "{name}"')
    return path.read_text("utf-8")


def test_a_bundle_has_nothing_private_and_a_lesson_only_on_request(home):
    assert files_holding(exported(home, "okf"), "pytest") == []
    out = exported(home, "okf", "--include-held")
    front, text = note(out, ERROR)
    assert (front["type"], front["status"], "verified" in front) == ("Lesson", "draft", False)
    assert front["sources"][0]["author"] == "process:claude-assistant" and "not the user's word" in text
    front, _ = note(out, LIMITED)
    assert (front["carpeos_applies_to"], front["stale_after"][:4]) == ({"branch": "spike", "path": "apps/web"}, "2099")
    assert note(out, PINNED)[0]["carpeos_pinned"] is True and "every time" in note(out, PINNED)[1]
    assert note(out, AGREED)[0]["carpeos_worded_by"] == "model"
    (private,) = [each["id"] for each in lines(home, "--only", "memories") if each.get("private")]
    assert [files_holding(out, each) for each in ("Zanzibarqux", "Private", private, RULE_LINE, ASKED)] == [[]] * 5


def test_agents_md_gives_limits_and_wording_and_nothing_private(home, machine):
    machine.git(machine.cwd, "switch", "--create", "spike")
    _, text, _ = home.run("memory", "context-pack", "--format", "agents-md")
    assert f"{AGREED} (worded by a model, " in text and "- Only in apps/web and on branch spike and until" in text
    assert [each for each in ("Zanzibarqux", RULE_LINE, ERROR) if each in text] == []


def test_forgetting_a_session_takes_its_lesson_out_of_the_exports(home):
    folders = [exported(home, "obsidian"), exported(home, "okf", "--include-held")]
    home.ask("forget", "--session", "work", "--yes")
    assert [files_holding(out, each) for out in folders for each in ("pytest", '"work"')] == [[]] * 4


def test_json_lines_have_every_field_and_no_line_of_a_rule_file(home):
    found = {each["statement"]: each for each in lines(home, "--only", "memories")}
    assert found[PINNED]["pinned"] and found[PINNED]["guard"]["triggers"][0]["deny"] and found[PRIVATE]["private"]
    assert found[LIMITED]["applies_to"]["path"] == "apps/web" and found[LIMITED]["valid_until"].startswith("2099")
    assert found[AGREED]["worded_by"] == "model"
    assert [each["source"]["speaker"] for each in found.values() if each["kind"] == "lesson"] == ["assistant"]
    (work,) = [each for each in lines(home, "--only", "sessions") if each["session_id"] == "work"]
    assert (work["title"], work["state"]) == (ASKED, "unfinished") and "Edited: conftest.py" in work["handoff"]
    assert "src/ledger/**" in str(lines(home)) and "Quokkazephyr" not in str(lines(home))
    assert "Quokkazephyr" in str(home.ask("search", "Quokkazephyr")["results"])


def test_imported_turns_give_the_lesson_again_and_no_rule_that_was_not_the_persons(home, homes):  # noqa: F811
    home.ask("export", path := home.path.with_name("turns.jsonl"), "--only", "turns")
    homes[1].ask("import", path)
    assert homes[1].statements("--kind", "lesson") == home.statements("--kind", "lesson") != []
    assert {SCRIPTED, REWOUND}.isdisjoint(homes[1].statements("--status", "all"))
    assert homes[1].ask("last", "--branch", "refunds")["session"]["title"] == ASKED


def test_backup_and_sync_carry_everything_but_the_rule_files(home, homes, monkeypatch):  # noqa: F811
    _, restored, synced = homes
    monkeypatch.setenv("CARPEOS_PASSPHRASE", "correct horse battery")
    home.ask("backup", "create", archive := home.path.with_name("memory.backup"))
    restored.ask("backup", "restore", archive)
    invite = home.ask("sync", "init", "--remote", home.path.with_name("remote"))["invite"]
    home.ask("sync", "once")
    synced.ask("sync", "join", stdin=invite)
    synced.ask("sync", "once")
    for other in (restored, synced):
        for part in ("memories", "sessions"):
            assert lines(other, "--only", part) == lines(home, "--only", part)
        events = lines(other, "--only", "events")
        assert all(each in events for each in lines(home, "--only", "events"))
        assert other.ask("search", "Quokkazephyr")["results"] == []
