"""`recall-hook`, run as a host runs it."""

import shutil

import pytest

from carpeos_adapters.home.briefs.prepare import prepare_all
from carpeos_adapters.home.briefs.ready import PREFIX
from carpeos_adapters.home.settings import Settings
from tests.hosts.support import recall, reminded, told, zone_of
from tests.support import files_holding

RULE = "Never deploy on Fridays."
DECISION = "We decided to use PostgreSQL for the billing service."


@pytest.fixture
def zone(patient):
    """Two memories, with their brief ready."""
    opened = zone_of(patient)
    opened.memory.remember(RULE)
    opened.memory.remember(DECISION)
    ready(opened)
    return opened


def ready(zone):
    prepare_all(zone.memory, zone.storage)


def change(machine, **settings):
    Settings(str(machine.home)).save(settings)


def test_what_was_typed_a_moment_ago_is_told_to_the_next_agent(patient):
    patient.types("We decided to name the ledger service quokkazephyr.")
    answer = recall(patient, provider="codex", source="startup")
    assert list(answer) == ["hookSpecificOutput", "systemMessage"]
    assert answer["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "quokkazephyr" in answer["hookSpecificOutput"]["additionalContext"]
    assert not files_holding(patient.home, "quokkazephyr")
    assert not files_holding(patient.home, "acme/shop")


def test_the_preview_is_what_the_session_is_told(machine, zone):
    assert RULE in zone.memory.brief()
    assert told(machine) == zone.memory.brief() == zone.memory.brief(project="shop")


def test_a_ready_brief_loads_no_engine(machine, zone):
    done = machine.run("recall-hook", stdin=machine.payload("SessionStart"), PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert b"Fridays" in done.stdout
    assert "carpeos.quick_json" in loaded
    assert not loaded & {"attrs", "cattrs", "click", "duckdb", "numpy"}


def test_another_project_gets_only_what_holds_everywhere(machine, zone):
    zone.memory.remember("Answer me in British English.", scope="personal")
    brief = told(machine, cwd=machine.repository("client/shop", "https://example.com/other/shop.git"))
    assert "British English" in brief
    assert RULE not in brief


def test_a_folder_that_holds_another_repository_now_lends_it_no_brief(machine, zone):
    blog = "https://example.com/acme/blog.git"
    reused = machine.repository("scratch", blog)
    assert told(machine, cwd=reused) == ""
    machine.git(reused, "remote", "set-url", "origin", "https://example.com/acme/shop.git")
    ready(zone_of(machine))
    assert told(machine, cwd=machine.repository("blog", blog)) == ""


def test_projects_that_share_a_name_do_not_stop_the_refresh(machine):
    zone_of(machine, project="notes").memory.remember(RULE)
    zone_of(machine, cwd=machine.repository("notes")).memory.remember(DECISION)
    ready(opened := zone_of(machine))
    assert len(opened.cache.names(PREFIX)) == 2


def test_a_retracted_memory_is_not_told_even_when_there_is_no_time_to_catch_up(machine, zone):
    zone.memory.retract(zone.memory.search("Fridays")[0].id, reason="wrong")
    change(machine, recall_seconds=0.2)
    with zone.store.locked():
        assert told(machine) == ""
    change(machine, recall_seconds=120)
    late = reminded(machine, "Hello.")
    assert DECISION in late, "the brief that was missed comes with the first prompt"
    assert RULE not in late
    assert reminded(machine, "Hello again.") == ""


def test_no_rule_is_told_while_a_capture_that_may_reverse_it_waits(machine, zone):
    machine.types("From now on Friday deploys are fine.")
    change(machine, recall_seconds=0.2)
    with zone.store.locked():
        assert told(machine) == reminded(machine, "Can we deploy on Friday?") == ""
    change(machine, recall_seconds=120)
    late = reminded(machine, "Hello.")
    assert "deploys are fine" in late
    assert RULE not in late


def test_a_session_is_reminded_once_and_again_after_compaction(machine, zone):
    change(machine, brief_characters=0)
    prompt = "Add an index to the billing database in PostgreSQL"
    assert DECISION in reminded(machine, prompt)
    assert reminded(machine, prompt) == ""
    assert told(machine, source="resume") == reminded(machine, prompt) == ""
    told(machine, source="compact")
    assert DECISION in reminded(machine, prompt)


def test_a_session_is_not_reminded_of_its_brief_or_of_its_own_words(machine, zone):
    told(machine)
    zone.memory.capture("From now on always run migrations with Alembic.", session_id="next")
    ready(zone)
    assert reminded(machine, "Is billing on PostgreSQL?") == reminded(machine, "Write the Alembic migration") == ""
    assert "Alembic" in reminded(machine, "Write the Alembic migration", session="another")


def test_only_a_persons_prompt_gets_a_reminder_and_only_if_they_want_it(machine, zone):
    prompt = "Is billing on PostgreSQL?"
    assert reminded(machine, prompt, agent_id="a1") == ""
    assert reminded(machine, f"<task-notification>{prompt}</task-notification>") == ""
    change(machine, prompt_recall=False)
    assert reminded(machine, prompt) == ""
    change(machine, prompt_recall=True)
    assert DECISION in reminded(machine, prompt)


def test_each_host_gets_its_own_format(machine, zone):
    assert RULE in recall(machine, "sessionStart", provider="cursor")["additional_context"]
    answer = recall(machine, "BeforeAgent", provider="gemini", session="g", prompt="Can we deploy on Friday?")
    assert answer["hookSpecificOutput"]["hookEventName"] == "BeforeAgent"
    assert recall(machine, env={"GROK_HOOK_EVENT": "session_start"}) is None
    assert recall(machine, "Stop") is None


def test_pause_folder_rules_and_the_switch_silence_it(machine, zone):
    assert told(machine, env={"CARPEOS_CAPTURE": "off"}) == ""
    for settings in ({"paused": True}, {"paused": False, "folders": [{"path": str(machine.cwd), "exclude": True}]}):
        change(machine, **settings)
        assert told(machine) == zone.memory.brief() == ""
    change(machine, folders=[{"path": str(machine.cwd), "zone": "tz_work"}])
    assert told(machine) == ""


def test_injected_text_that_comes_back_forms_no_memory(machine, zone):
    machine.types(f"{told(machine)}\nHello.", session="next")
    assert [record.confirmed_at for record in zone.memory.list(status="all")] == [(), ()]


@pytest.mark.parametrize("payload", [b"", b"{", b"[1]", b"\xff\xfe", b'{"hook_event_name": "SessionStart", "cwd": 7}'])
def test_a_bad_payload_gets_nothing_and_makes_no_home(machine, payload):
    done = machine.run("recall-hook", "--no-such-flag", stdin=payload)
    assert (done.returncode, done.stdout, machine.home.exists()) == (0, b"", False)


def test_a_damaged_store_gets_nothing_and_is_noted(machine, zone):
    shutil.rmtree(zone.folder.cache)
    (machine.home / zone.folder.database).write_bytes(b"damaged")
    assert told(machine) == ""
    assert "recall-hook" in (machine.home / "problems.log").read_text()


def test_a_script_and_a_pasted_text_get_no_reminder(machine, zone):
    prompt = "Is billing on PostgreSQL?"
    assert reminded(machine, prompt, env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == ""
    assert reminded(machine, f'Look.\n<pasted_content id="a1">\n{prompt}\n</pasted_content id="a1">') == ""
    assert reminded(machine, prompt, provider="codex", transcript_path=None) == ""
    assert DECISION in reminded(machine, prompt)


def test_the_person_is_told_when_a_session_is_off_the_record_and_back(machine, zone):
    def answer(prompt):
        machine.types(prompt, session="next")
        return recall(machine, "UserPromptSubmit", prompt=prompt)

    for prompt in ("Off the record: is billing on PostgreSQL?", "Is billing on PostgreSQL?"):
        [(key, notice)] = answer(prompt).items()
        assert (key, "is off the record" in notice) == ("systemMessage", True)
    assert "is back on the record" in answer("Back on the record.")["systemMessage"]
    assert list(answer("Is billing on PostgreSQL?")) == ["hookSpecificOutput"]


def test_a_codex_session_that_the_variable_silences_is_told_so(machine, zone):
    answer = recall(machine, "UserPromptSubmit", provider="codex", prompt="Hello.", env={"CARPEOS_CAPTURE": "off"})
    assert list(answer) == ["systemMessage"]
    assert "CARPEOS_CAPTURE=off" in answer["systemMessage"]
