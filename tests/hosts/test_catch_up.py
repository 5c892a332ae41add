"""The work that follows the end of a turn."""

import os
import shutil

from carpeos.app.projections.search_index import GATHERED
from carpeos_adapters.home import background
from carpeos_adapters.home.briefs import prepare
from carpeos_adapters.home.briefs.ready import address_of
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.storage.lock import file_lock
from carpeos_adapters.wiring import open_memory
from tests.hosts.support import told, zone_of

RULE = "From now on use pnpm, never npm."


def folder_of(machine):
    return ZoneFolder(str(machine.home), DEFAULT_ZONE)


def test_it_leaves_every_projects_brief_ready(machine):
    blog = machine.repository("blog")
    machine.types(RULE)
    machine.types("Never publish drafts.", cwd=blog, session="s2")
    assert machine.ask("catch-up")["rounds"] == 1
    Settings(str(machine.home)).save({"recall_seconds": 0})
    assert "pnpm" in told(machine)
    assert "drafts" in told(machine, cwd=blog)


def test_a_capture_that_arrives_meanwhile_gets_another_round(machine, monkeypatch):
    machine.types(RULE)
    late = ["Never publish drafts."]
    monkeypatch.setattr(background, "forget_old_sessions", lambda *_: late and machine.types(late.pop()))
    assert background.catch_up(folder_of(machine)) == 2
    assert tickets_in(folder_of(machine).spool) == []


def test_only_one_runs_at_a_time(machine):
    machine.types(RULE)
    with file_lock(os.path.join(folder_of(machine).path, "catch-up.lock"), 0):
        assert background.catch_up(folder_of(machine)) == 0
    assert len(tickets_in(folder_of(machine).spool)) == 1


def test_a_deleted_home_stays_deleted(machine):
    machine.types(RULE)
    shutil.rmtree(machine.home)
    assert machine.ask("catch-up")["rounds"] == 0
    assert not machine.home.exists()


def test_a_failure_is_noted_for_doctor_and_the_capture_kept(machine):
    machine.types(RULE)
    os.remove(folder_of(machine).key)
    assert machine.run("catch-up").returncode == 1
    assert "catch-up\tThe key" in (machine.home / "problems.log").read_text()
    assert len(tickets_in(folder_of(machine).spool)) == 1


def test_old_sessions_are_forgotten(patient):
    patient.types(RULE)
    told(patient, session="old")
    cache = zone_of(patient).cache
    (old,) = cache.names("state-session-")
    os.utime(os.path.join(folder_of(patient).cache, old), (0, 0))
    told(patient, session="new")
    background.catch_up(folder_of(patient))
    (kept,) = cache.names("state-session-")
    assert kept != old


def test_in_mid_session_turns_gather_before_they_are_indexed(machine):
    def indexed():
        return len(HybridIndex(zone_of(machine).cache).contents("evidence"))

    machine.types("Why does the build hang?")
    background.catch_up(folder_of(machine), mid_session=True)
    machine.types(RULE)
    background.catch_up(folder_of(machine), mid_session=True)
    Settings(str(machine.home)).save({"recall_seconds": 0})
    assert "pnpm" in told(machine)
    assert indexed() == 1
    with open_memory(machine.home, cwd=machine.cwd) as memory:
        memory.capture_messages([{"role": "assistant", "content": f"Step {n}."} for n in range(GATHERED)])
    background.catch_up(folder_of(machine), mid_session=True)
    assert indexed() == 2 + GATHERED
    machine.types("Never deploy on Fridays.")
    background.catch_up(folder_of(machine))
    assert indexed() == 3 + GATHERED


def test_a_turn_in_one_project_carries_the_others_briefs_forward(machine, monkeypatch):
    blog = machine.repository("blog")
    machine.types(RULE)
    machine.types("Never publish drafts.", cwd=blog, session="s2")
    background.catch_up(folder_of(machine))
    made, make = [], prepare._prepare
    monkeypatch.setattr(prepare, "_prepare", lambda *given: made.append(given[2]) or make(*given))
    machine.types("Why does the build hang?")
    background.catch_up(folder_of(machine))
    made.clear()
    machine.types("Never deploy on Fridays.")
    background.catch_up(folder_of(machine))
    assert made == [address_of(str(machine.cwd))]
    Settings(str(machine.home)).save({"recall_seconds": 0})
    assert "drafts" in told(machine, cwd=blog)
    machine.types("In all my projects, always sign commits.")
    background.catch_up(folder_of(machine))
    assert "sign commits" in told(machine, cwd=blog, session="later")
