"""The guard as a host and a person meet it: real processes, and no command is run."""

import pytest

from tests.hosts.support import recall, told
from tests.support import files_holding

CONFIRMED = ("--decided-by", "human", "--human-confirmed")
NPM = "Never use npm in this repo."


def answer(machine, command="npm install", *, tool="Bash", **options):
    arguments = {"command": command} if isinstance(command, str) else command
    return recall(machine, "PreToolUse", tool_name=tool, tool_input=arguments, **options)


def refusal(machine, *call, **options):
    output = (answer(machine, *call, **options) or {}).get("hookSpecificOutput", {})
    assert output.get("permissionDecision", "deny") == "deny"
    return output.get("permissionDecisionReason", "")


def remembered(machine, statement=NPM, *flags):
    return machine.ask("remember", statement, *flags)["memory"]


def test_a_call_is_refused_once_for_each_listener_and_counted(patient):
    rule = remembered(patient)
    assert NPM in told(patient)
    assert answer(patient, "pnpm install") is None
    first = answer(patient)
    reason = first["hookSpecificOutput"]["permissionDecisionReason"]
    assert all(part in reason for part in (NPM, "the user", rule["id"][:12], "same call again"))
    assert NPM in first["systemMessage"]
    assert answer(patient) is None
    assert refusal(patient, agent_id="subagent")
    assert patient.ask("status")["guard"]["stopped"] == 2
    assert patient.open().met_by_guard().keys() == {rule["id"]}
    assert not files_holding(patient.home, "npm")


def test_a_call_that_breaks_two_rules_passes_when_repeated(patient):
    remembered(patient)
    remembered(patient, "Never force push.")
    assert all(rule in refusal(patient, "npm test && git push -f", session=rule) for rule in ("use npm", "force push"))
    assert answer(patient, "npm test && git push -f", session="use npm") is None


def test_edits_patches_and_reads(patient):
    remembered(patient, "Never delete anything in data/.")
    remembered(patient, "Do not read or edit .env")
    patch = "*** Begin Patch\n*** {} File: data/a.csv\n*** End Patch"
    assert not refusal(patient, patch.format("Update"), tool="apply_patch", provider="codex")
    assert refusal(patient, patch.format("Delete"), tool="apply_patch", provider="codex")
    for tool in ("Read", "Write"):
        assert refusal(patient, {"file_path": str(patient.cwd / ".env")}, tool=tool, session=tool)


def test_an_ordinary_call_opens_no_store(patient):
    remembered(patient)
    payload = patient.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git status"})
    imported = patient.run("recall-hook", stdin=payload, PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    assert "guard.rulebook" in imported
    assert [name for name in ("duckdb", "attrs", "carpeos.domain.events", "briefer") if name in imported] == []


def test_a_denial_is_final_until_the_person_lifts_it(patient):
    rule = remembered(patient)["id"]
    patient.ask("guard", rule, "--command", "yarn *", "--deny")
    patient.types("Go on with the cart.")
    assert all("final" in refusal(patient, "yarn add zod") for _ in range(2))
    for loosening in (("guard", rule, "--clear"), ("guard", rule, "--off"), ("config", "set", "guard", "off")):
        assert b"person's decision" in patient.run(*loosening).stderr
    patient.ask("guard", rule, "--command", "yarn *")
    assert refusal(patient, "yarn add zod")
    assert [each["pattern"] for each in patient.ask("guard", rule, "--clear", *CONFIRMED)["triggers"]] == ["npm"]
    assert not refusal(patient, "yarn add zod", session="later")
    patient.ask("guard", rule, "--off", *CONFIRMED)
    assert not refusal(patient, session="later")


@pytest.mark.parametrize("end", ["retract", "erase", "replace", "type"])
def test_a_rule_stops_guarding_at_once(patient, end):
    """The library's memory is not closed, so nothing has been made ready since."""
    rule = remembered(patient, "Use pnpm instead of npm.")["id"]
    patient.ask("guard", rule, "--deny")
    assert refusal(patient)
    memory, reversal = patient.open(), "From now on use npm instead of pnpm."
    {
        "retract": lambda: memory.retract(rule),
        "erase": lambda: memory.erase(memory.plan_erasure(rule)),
        "replace": lambda: memory.remember(reversal),
        "type": lambda: patient.types(reversal),
    }[end]()
    assert answer(patient) is None


def test_no_refusal_is_final_while_words_wait_that_there_is_no_time_to_read(patient):
    patient.ask("guard", remembered(patient)["id"], "--deny")
    patient.ask("config", "set", "recall_seconds", 0)
    patient.types("From now on use npm.")
    assert "same call again" in refusal(patient)
    assert answer(patient) is None


def test_remind_lets_the_call_run_and_off_says_nothing(patient):
    remembered(patient)
    patient.ask("config", "set", "guard", "remind", *CONFIRMED)
    output = answer(patient)["hookSpecificOutput"]
    assert NPM in output["additionalContext"]
    assert "permissionDecision" not in output
    patient.ask("config", "set", "guard", "off", *CONFIRMED)
    assert answer(patient, session="later") is None
    assert b"once, remind or off" in patient.run("config", "set", "guard", "always").stderr


def test_pause_exclusion_and_off_the_record_silence_it(patient):
    remembered(patient)
    patient.types("Off the record: hello", session="quiet")
    assert answer(patient, session="quiet") is None
    for silence, undo in ((["pause"], ["resume"]), (["config", "exclude", "."], ["config", "include", "."])):
        patient.ask(*silence)
        assert answer(patient) is None
        patient.ask(*undo)
    assert refusal(patient)


def test_a_damaged_store_refuses_nothing(patient):
    patient.ask("guard", remembered(patient)["id"], "--deny")
    for path in patient.home.glob("zones/*/*.duckdb"):
        path.write_bytes(b"\0" * 64)
    assert answer(patient) is None


@pytest.mark.parametrize("tightening", [("memory", "pin"), ("guard", "--deny")])
def test_no_correction_lifts_a_pin_or_a_denial_unasked(patient, tightening):
    rule = remembered(patient)
    an_id, turn = rule["id"], rule["source"]["evidence_id"]
    patient.ask(*tightening, an_id)
    patient.ask("memory", "scope", an_id, "personal")
    for correction in (("reject", turn), ("reword", an_id, "Be kind."), ("scope", an_id, "--branch", "old")):
        assert b"a person's decision" in patient.run("memory", *correction).stderr
    assert refusal(patient)
    assert patient.ask("memory", "reject", an_id, *CONFIRMED)["memory"]["status"] == "rejected"
