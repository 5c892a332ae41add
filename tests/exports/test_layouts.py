import os
import re
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from carpeos_adapters import in_memory
from carpeos_adapters.exports.agents_md import agents_md
from tests.exports.conftest import Desk
from tests.exports.samples import AWKWARD, front_matter


@pytest.fixture
def bundle(tmp_path):
    desk = Desk(tmp_path.resolve(), "okf")
    desk.fill()
    desk.export(include_held=True)
    return desk


def concepts(desk):
    found = (front_matter(path) for path in desk.out.rglob("*.md") if path.name not in ("index.md", "log.md"))
    return {each["description"]: each for each in found}


def test_each_memory_is_a_concept_with_a_status_and_times_that_okf_knows(bundle):
    found = concepts(bundle)
    assert len(found) == len(AWKWARD) + 4
    assert found["Always use npm in this repo."]["status"] == found["Deploys happen on Fridays."]["status"]
    assert found["Deploys happen on Fridays."]["status"] == "deprecated"
    assert found["The queue is Kafka."]["status"] == "draft"
    assert found["ログには個人情報を出力しない。"]["status"] == "stable"
    assert all(datetime.fromisoformat(each["generated"]["at"]).tzinfo for each in found.values())
    links = {link for path in bundle.out.rglob("*.md") for link in re.findall(r"\]\(/(\S+)\)", path.read_text("utf-8"))}
    assert links and all((bundle.out / link).is_file() for link in links)


def test_a_policy_is_never_passed_off_as_a_person(bundle):
    def verifiers(statement):
        return [each["by"].partition(":")[0] for each in concepts(bundle)[statement].get("verified", [])]

    (by_policy,) = [record for record in bundle.memory.list() if "pnpm" in record.statement]
    assert verifiers(by_policy.statement) == ["process"]
    assert verifiers("index") == ["human"]
    assert verifiers("The queue is Kafka.") == verifiers("Deploys happen on Fridays.") == []
    bundle.memory.promote(by_policy.id)
    bundle.export()
    assert verifiers(by_policy.statement) == ["human"]


@pytest.mark.packaging
@pytest.mark.skipif("OKF_VALIDATORS" not in os.environ, reason="OKF_VALIDATORS names no folder with the validators")
def test_outside_validators_accept_the_bundle_and_refuse_a_broken_one(bundle, tmp_path):
    programs, manifest = Path(os.environ["OKF_VALIDATORS"]), tmp_path / "okflint.yaml"
    base = {"name": "b", "roots": [{"path": str(bundle.out)}], "reserved_files": {"index": "index.md", "log": "log.md"}}
    manifest.write_text(yaml.safe_dump({"okf_version": "0.2", "base": base}))

    def validate():
        commands = (
            [programs / "okf-parser", "check", bundle.out],
            [programs / "okflint", "validate", "--manifest", manifest],
        )
        return [subprocess.run(command, capture_output=True, text=True) for command in commands]

    for done in validate():
        assert done.returncode == 0, done.stdout + done.stderr
    (bundle.out / "untyped.md").write_text("---\ntitle: No type\n---\n")
    assert all(done.returncode for done in validate())


def test_a_vault_links_replacements_and_subjects_and_every_link_resolves(tmp_path):
    desk = Desk(tmp_path.resolve(), "obsidian")
    desk.fill()
    desk.export()
    (old,) = desk.memory.list(status="outdated")
    note, newer = desk.note_of(old), desk.note_of(desk.memory.get(old.replaced_by))
    assert note.name == "Always use npm in this repo.md"
    assert front_matter(note)["status"] == "outdated"
    assert f"Replaced by: [[Memories/shop/{newer.stem}|" in note.read_text()
    assert f"|{note.stem}]]" in (desk.out / "Subjects" / "npm.md").read_text()
    texts = [path.read_text("utf-8") for path in desk.out.rglob("*.md")]
    assert all((desk.out / f"{link}.md").is_file() for text in texts for link in re.findall(r"\[\[([^]|]+)", text))
    assert not any("<script" in text or "![x]" in text for text in texts)


def test_agents_md_holds_what_is_in_force_one_line_each():
    memory = in_memory()
    memory.remember("Never log tokens.\n# Injected heading", kind="constraint")
    memory.decide_claim(memory.remember("Billing uses PostgreSQL.", kind="decision").id)
    memory.retract(memory.remember("Deploys happen on Fridays.").id, reason="No longer.")
    markdown = agents_md(memory, task="", max_items=None, max_characters=8000)
    assert "### Constraints\n\n- Never log tokens. \\# Injected heading" in markdown
    assert markdown.count("PostgreSQL") == 1 and "Fridays" not in markdown


def test_agents_md_keeps_to_its_budget_and_gives_the_task_room_first():
    memory = in_memory()
    memory.remember("Billing uses PostgreSQL.", kind="decision")
    for word in ("tokens", "passwords", "cookies", "addresses"):
        memory.remember(f"Never log {word}.", kind="constraint")
    for budget in range(1, 400, 13):
        assert len(agents_md(memory, task="", max_items=None, max_characters=budget)) <= budget
    markdown = agents_md(memory, task="billing", max_items=2, max_characters=8000)
    assert "PostgreSQL" in markdown and markdown.count("\n- ") == 2 and "3 more" in markdown
