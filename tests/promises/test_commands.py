"""The commands, flags and JSON fields that the docs or the original's README have shown. Add to these; never remove."""

import click
import pytest

from carpeos_cli.main import cli

COMMON = "--project --all-projects --trust-zone --visible-trust-zone --home --json"
FILTERS = "--kind --branch --worktree --since --until --as-of"
SEARCH = f"--query --limit --include-held --include-outdated --include-evidence {FILTERS}"
PERSON = "--decided-by --human-confirmed"
MODEL = "--allow-network --model --api-base --spend-cap-usd"
BOUNDS = "--limit --pull-limit --max-pages --max-seconds --url --credential-file --sync-key-file"
SETUP = "--bin-dir --workspace-root --register-mcp --register-hooks"
FLAGS = {
    "search, memory search, agentic graphrag": SEARCH,
    "list, memory list": f"--status {FILTERS}",
    "memory timeline": FILTERS,
    "memory context-pack": f"--task --max-items --max-characters --format --include-held {FILTERS}",
    "memory get, memory trace, memory related, memory reword, memory scope, memory keep-both": "",
    "memory retract, agentic retract": f"--event-id --reason {PERSON}",
    "memory restore, memory promote, memory reject, agentic restore": "",
    "agentic promote-held, agentic reject-held, adjudicate promote-held, adjudicate reject-held": "--event-id",
    "agentic list-held, adjudicate list-held": "--limit",
    "agentic accept-claim": f"--decision {PERSON}",
    "agentic run": f"--once --materialize {MODEL}",
    "agentic flush, agentic backfill, agentic golden, v5 draft": MODEL,
    "agentic status, agentic reconcile, agentic list-claims, agentic draft-claim": "",
    "agentic timer install": "--allow-network",
    "agentic timer status, agentic timer uninstall": "",
    "adjudicate": "--stats",
    "adjudicate reconcile-policy": "--from-policy --to-policy --limit",
    "adjudicate history, extract, retrieval rebuild, retrieval embed": "",
    "status, brief, remember, review, ui, import, demo, doctor, verify, pause, resume": "",
    "completion, catch-up, mcp, conformance, model list": "",
    "config set, config exclude, config include, config zone": "",
    "forget": "--matching --session --dry-run --yes",
    "export": "--only",
    "obsidian export, obsidian rebuild, okf export, okf rebuild": "--out --include-held",
    "obsidian detach, okf detach": "--out",
    "sync init": "--remote --credential-file --new-key",
    "sync join": "--remote",
    "sync once, sync pull, sync push": BOUNDS,
    "sync cycle": f"--all-zones {BOUNDS}",
    "sync credential-hash": "--credential-file",
    "sync status, sync repair, sync invite, sync leave": "",
    "backup create, backup restore, keys status, keys use": "",
    "setup plan": SETUP,
    "setup run": f"--apply {SETUP}",
    "setup hooks install": "--apply",
    "setup show, setup doctor": "",
}


def flags_of(name):
    command = cli
    for word in name.split():
        command = command.get_command(click.Context(command), word)
        assert command, f"`carpeos {name}` is gone"
    return {flag for each in command.params for flag in each.opts}


@pytest.mark.parametrize(("name", "flags"), [(name, FLAGS[names]) for names in FLAGS for name in names.split(", ")])
def test_a_documented_command_takes_its_documented_flags(name, flags):
    assert {*flags.split(), *COMMON.split()} - flags_of(name) == set()


def test_the_json_has_its_documented_fields(machine):
    def lacking(answer, fields):
        return set(fields.split()) - answer.keys()

    record = machine.ask("remember", "Never deploy on Fridays.")["memory"]
    assert not lacking(record, "id kind status statement project said_at replaced_by score source")
    assert not lacking(record["source"], "evidence_id quote speaker provider session_id turn_id")
    fields = {
        ("search", "deploy"): "ok results pending",
        ("brief",): "text",
        ("status",): "project trust_zone_id in_force held unread readers paused excluded hosts sync",
        ("agentic", "status"): "pending",
        ("okf", "export", "--out", machine.root / "okf"): "output_root files written deleted kept",
        ("sync", "init", "--remote", machine.root / "remote"): "invite turns_by_project",
        ("sync", "once"): "pushed pulled erased",
    }
    assert [words for words, names in fields.items() if lacking(machine.ask(*words), names)] == []
