"""A reversal on an unmerged branch holds there, and everywhere once the branch is merged."""

import json

import pytest

from tests.support import statements

NPM, PNPM, YARN = "Always use npm in this repo.", "From now on use pnpm instead of npm.", "From now on use yarn."


class Repository:
    def __init__(self, machine):
        self.machine, self.sessions = machine, 0
        self.git("branch", "-M", "main")
        self.say(NPM)
        self.git("checkout", "-b", "spike")

    def git(self, *arguments):
        self.machine.git(self.machine.cwd, *arguments)

    def commit(self, name):
        (self.machine.cwd / name).write_text(name)
        self.git("add", name)
        self.git("commit", "-m", name)

    def say(self, prompt):
        self.sessions += 1
        self.machine.types(prompt, session=f"s{self.sessions}")
        self.machine.open().list()

    def in_force(self):
        return statements(self.machine.open().list())

    def told(self):
        printed = self.machine.run("recall-hook", "--provider", "claude", stdin=self.machine.payload("SessionStart"))
        return json.loads(printed.stdout)["hookSpecificOutput"]["additionalContext"]


@pytest.fixture
def repository(machine):
    return Repository(machine.be_patient())


@pytest.mark.parametrize(
    "merge",
    [
        [("merge", "spike")],
        [("merge", "--no-ff", "-m", "merge", "spike"), ("branch", "-d", "spike")],
        [("merge", "--squash", "spike"), ("commit", "-m", "another message"), ("branch", "-D", "spike")],
    ],
    ids=["fast-forward", "merge", "squash"],
)
def test_a_reversal_waits_for_the_merge(repository, merge):
    repository.say(PNPM)
    repository.commit("pnpm-lock.yaml")
    assert repository.in_force() == [PNPM]
    assert PNPM in (told := repository.told())
    assert NPM not in told
    repository.git("checkout", "main")
    running = repository.machine.open()
    assert statements(running.list()) == [NPM]
    assert PNPM not in repository.told()
    for command in merge:
        repository.git(*command)
    assert NPM not in repository.told()
    assert [(each.statement, each.applies_to) for each in running.list()] == [(PNPM, None)]


@pytest.mark.parametrize("has_commits", [True, False])
def test_an_abandoned_branch_changes_nothing(repository, has_commits):
    repository.say(PNPM)
    if has_commits:
        repository.commit("pnpm-lock.yaml")
    repository.git("checkout", "main")
    repository.git("branch", "-D", "spike")
    repository.commit("notes.txt")
    assert repository.in_force() == [NPM]


def test_a_new_rule_from_a_branch_holds_everywhere(repository):
    repository.say("Never deploy on Fridays.")
    repository.git("checkout", "main")
    assert repository.in_force() == ["Never deploy on Fridays.", NPM]


@pytest.mark.parametrize("how", ["said again", "placed"])
def test_the_person_need_not_wait_for_the_merge(repository, how):
    repository.say(PNPM)
    reversal = repository.machine.open().list()[0]
    repository.git("checkout", "main")
    if how == "placed":
        repository.machine.open().rescope(reversal.id, "project")
    else:
        repository.say(PNPM)
    assert repository.in_force() == [PNPM]


def test_a_later_word_on_the_main_line_outdates_both(repository):
    repository.machine.types(PNPM, session="a")
    repository.git("checkout", "main")
    repository.say(YARN)
    assert repository.in_force() == [YARN]


def test_two_changes_on_the_branch_leave_the_main_line_alone(repository):
    repository.say(PNPM)
    repository.say(YARN)
    assert repository.in_force() == [YARN]
    repository.git("checkout", "main")
    assert repository.in_force() == [NPM]
