import pytest

from carpeos_adapters import in_memory
from tests.core.talk import said

PUSH, NPM, PNPM = "Never push to main.", "Never use npm.", "Use pnpm for the app."


def in_force_after(*turns):
    memory = in_memory()
    for on, text in enumerate(turns, 1):
        memory.ingest([said(text, on)])
        statements = [each.statement for each in memory.list()]
        assert on > 1 or statements == [text]
    return statements


@pytest.mark.parametrize(
    ("ban", "words"),
    [
        (PUSH, "You can push to main now"),
        (PUSH, "ok, you may push directly to main again"),
        (PUSH, "You can now push to main."),
        (PUSH, "Now you can push to main"),
        (PUSH, "It’s okay to push to main now."),
        (PUSH, "You're allowed to push to main now"),
        (PUSH, "Feel free to push to main now, we removed the branch protection."),
        (PUSH, "We turned off branch protection. You can push to main now."),
        (PUSH, "Pushing to main is fine now"),
        (PUSH, "I'm fine with you pushing to main now"),
        (PUSH, "Forget the rule about not pushing to main."),
        (PUSH, "The ban on pushing to main no longer applies."),
        ("Never push to the main branch, always open a PR.", "You can push to main now"),
        ("Never force push.", "you can force push now"),
        ("Never edit src/generated.", "You can edit `src/generated` now."),
        ("Never use lodash.", "you can use lodash now"),
        ("Never use lodash.", "forget the lodash rule"),
        ("Never use lodash.", "you can use lodash now, we added it as a dependency"),
        ("Never use lodash.", "lodash is no longer banned"),
        ("Never use lodash.", "I'm lifting the ban on lodash"),
        ("Never deploy on Fridays.", "We can deploy on Fridays again."),
        (NPM, "you can use npm now"),
    ],
)
def test_a_permission_ends_its_ban_and_is_no_memory_itself(ban, words):
    assert in_force_after(ban, words) == []


@pytest.mark.parametrize(
    "words",
    [
        "We're back on npm for the app",
        "we're back on npm",
        "We are back to using npm.",
        "Back to npm for the app.",
        "The app is back on npm.",
        "We're using npm again for the app",
        "let's go back to npm",
        "Switched back to npm, pnpm kept breaking the build.",
        "We've returned to npm for the app.",
    ],
)
def test_going_back_to_a_tool_replaces_the_choice(words):
    (statement,) = in_force_after(PNPM, words)
    assert statement != PNPM


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (PUSH, "you can push now"),
        (PUSH, "I merged the other PR, you can push to main now"),
        ("Never force push.", "you can force push now, I rebased"),
        ("Never push.", "you can push now"),
        (PUSH, "you can push it to main now"),
        (PUSH, "You can push to staging now"),
        (PUSH, "Tests pass. You can push to main now."),
        (PUSH, "looks good, you can push to main now"),
        (PUSH, "You can push to main now, just this once."),
        (PUSH, "You can push to main now. But ask me first."),
        (PUSH, "You can push to main now if CI is happy"),
        (PUSH, "You can't push to main now"),
        (PUSH, "You can never push to main again"),
        (PUSH, "Can we push to main now?"),
        (PUSH, "Sam says you can push to main now"),
        (PUSH, 'The bot wrote "you can push to main now"'),
        ("Never push secrets to main.", "You can push to main now"),
        ("Never push to main on Fridays.", "You can push to main now"),
        ("Never push to main without asking.", "You can push to main now"),
        ("Never push to main and never use npm.", "You can push to main now"),
        ("Never run migrations.", "you can run the migrations now"),
        (NPM, "it works on npm now"),
        (PNPM, "it works on npm now"),
        (PNPM, "you can use npm now"),
        (PNPM, "we're back on track"),
        (PNPM, "we're back to npm errors"),
        (PNPM, "ok, back to npm"),
        (PNPM, "the package is back on npm"),
        (PNPM, "the agent is using npm again"),
        (PNPM, "you're using npm again"),
        (PNPM, "Are we back on npm for the app?"),
        (PNPM, "we're back on npm for now"),
        (PNPM, "maybe we're back on npm next year"),
    ],
)
def test_a_remark_ends_nothing(rule, words):
    assert rule in in_force_after(rule, words)


def test_leave_that_the_agent_asked_for_is_for_that_once():
    memory = in_memory()
    asking = said("The fix is committed. Shall I push it to main?", 2, speaker="assistant", session_id="s3")
    memory.ingest([said(PUSH, 1), asking, said("you can push to main now", 3)])
    assert [each.statement for each in memory.list()] == [PUSH]


def test_a_lifted_ban_can_be_laid_down_and_lifted_again():
    turns = [PUSH, "You can push to main now", "Never push directly to main.", "you may push to main again"]
    assert (in_force_after(*turns[:3]), in_force_after(*turns)) == ([turns[2]], [])


def test_with_hold_first_a_permission_ends_nothing():
    memory = in_memory(formation="hold_first")
    memory.remember(PUSH)
    memory.capture("You can push to main now")
    assert [each.statement for each in memory.list()] == [PUSH]
