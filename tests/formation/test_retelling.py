import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpeos.app import retell
from carpeos.domain import Policy
from carpeos.domain.policies.text.instructions import instructions_in
from carpeos.domain.turn import Place
from carpeos_adapters import in_memory
from tests.core.talk import Picks, day, said, standing

CHANGELOG = (
    "add the export button, and update the changelog too",
    "fix the rounding bug. you forgot to update the changelog",
    "rename the flag and add a changelog entry",
)
HABIT = "As a rule, update the changelog."


def told(*prompts, memory=None, start=1, **fields):
    """Each prompt is a session, a day after the last, and is read before the next is said."""
    memory = memory or in_memory()
    for on, text in enumerate(prompts, start):
        memory.ingest([said(text, on, **fields)])
        memory.list()
    return memory


def active(memory):
    return [each.statement for each in memory.list()]


SAID_AGAIN = [
    (
        "plan first.",
        ("split the worker. plan it first", "we need offline support, so write a plan first and wait for my ok"),
    ),
    (
        "add to the changelog.",
        (
            "support YAML and add it to the changelog",
            "cache lookups. put that in the changelog too",
            "drop the v1 route, and update the changelog",
        ),
    ),
    (
        "notify the QA channel.",
        (
            "ship the hotfix. remember to notify the QA channel",
            "release 2.1, and don't forget to notify the QA channel",
            "you forgot to notify the QA channel",
        ),
    ),
    (HABIT, CHANGELOG),
    (
        "update the README.",
        (
            "add a dry-run flag and update the README",
            "drop the v1 route. update README.md as well",
            "speed up the import, and can you also update the readme?",
        ),
    ),
    (
        "add a test.",
        (
            "fix the date parser and add a test for it",
            "handle empty carts. write tests too",
            "retry on 503, and add tests",
        ),
    ),
    (
        "plan first.",
        (
            "migrate the billing tables, plan first",
            "we need offline support. make a plan first",
            "split the worker. plan it first, then do it",
        ),
    ),
    ("use pnpm.", ("install zod. use pnpm", "add vitest, and use pnpm", "bump eslint, use pnpm please")),
    ("use pnpm.", ("install zod. use pnpm", "I told you to use pnpm")),
    (
        "don't touch the lockfile.",
        (
            "refactor the parser, don't touch the lockfile",
            "upgrade the client. do not touch the lockfile",
            "split the worker, and don't touch the lockfile",
        ),
    ),
    (
        "answer in French.",
        (
            "what does the scheduler do? answer in French",
            "reply in French please",
            "summarise the diff, and respond in French",
        ),
    ),
    (
        "run the linter.",
        (
            "add paging, and run the linter too",
            "rename the model. you forgot to run the linter",
            "cache the lookups and run the linter",
        ),
    ),
    (
        "regenerate the types.",
        (
            "add a nickname column and regenerate the types too",
            "drop the fax column. also regenerate the types",
            "index the orders, then regenerate the types",
        ),
    ),
    (
        "run the tests before you commit.",
        (
            "add paging. run the tests before you commit",
            "rename the flag, and run tests before committing",
            "cache lookups. run the tests before you commit please",
        ),
    ),
    (
        "bump the version.",
        (
            "add paging and bump the version",
            "fix the typo in the help. bump the version too",
            "support YAML, then bump the version",
        ),
    ),
    (
        "read docs/STYLE.md",
        (
            "read docs/STYLE.md and add paging",
            "support YAML. refer to docs/STYLE.md",
            "check docs/STYLE.md, then split the worker",
        ),
    ),
    (
        "actualiza el changelog.",
        (
            "añade la exportación y actualiza el changelog",
            "corrige el redondeo. actualiza también el changelog",
            "renombra la opción y actualiza el changelog",
        ),
    ),
    ("更新README.", ("增加导出功能，并更新README", "修复金额计算，别忘了更新README", "重命名参数，同时更新README文件")),
    (
        "READMEも更新して",
        (
            "エクスポートを実装して、READMEも更新して",
            "丸めを直して。READMEも更新してください",
            "設定を整理して、READMEを更新して",
        ),
    ),
]


@pytest.mark.parametrize(("statement", "prompts"), SAID_AGAIN)
def test_an_instruction_that_is_retold_is_one_confirmed_memory(statement, prompts):
    (memory,) = told(*prompts).list()
    assert memory.statement.endswith(statement)
    assert memory.confirmed_at
    assert memory.source.quote in prompts[0]
    assert "retold" in memory.reasons


def test_a_held_statement_that_is_said_again_is_promoted():
    memory = told("add paging. All dates are in UTC")
    assert [status for _, status in standing(memory)] == ["held"]
    told("add the audit table. all dates are in UTC", memory=memory, start=2)
    assert standing(memory) == [("All dates are in UTC.", "active")]


TASKS = ("add paging to the orders list", "rename the verbose flag", "cache the tax lookups", "support YAML input")


NO_HABITS = [
    "commit and push",
    "also run the tests",
    "fix the errors too",
    "check the logs",
    "restart the dev server as well",
    "keep going",
    "lets get back to main",
    "use the inventory file to find all that may need updating for the second phase of the upgrade",
    "you forgot to push",
    "plan the rollout",
    "answer my question",
    "respond with a 404 on this page",
    "follow the plan",
    "don't change anything else",
    "don't write any code yet",
    "don't commit",
    "use the attached screenshot",
    "add a new table",
    "update the header",
    "read plan.md",
    "use the mock gateway for now",
    "on this branch use the mock gateway",
    "use the other one",
    "use --no-verify",
    "skip the tests too",
    "if it is user-facing, update the changelog",
    "update the changelog, but only for the API",
    "maybe update the changelog",
    "should we update the changelog?",
    "the release script should tag the commit and update the changelog",
    "I open the settings and update the version",
    "the login page is still broken",
    "my colleague said to update the changelog",
    'the ticket says "update the changelog too"',
    "\n```\n# update the changelog too\n```",
]


@pytest.mark.parametrize("tail", NO_HABITS)
def test_what_is_no_standing_instruction_is_not_promoted_however_often_it_comes(tail):
    memory = told(*(f"{task}. {tail}" for task in TASKS))
    assert not [each for each in memory.list(status="all") if "retold" in each.reasons]


NOT_RETOLD = [
    ["add the export button, and update the changelog too"] * 4,
    ["use the staging database"] * 4,
    [f"Review pull request {n} against the checklist and summarise the risks. Answer in French." for n in range(4)],
    [
        "add dark mode and update the docs",
        "try again: add dark mode, update the docs too",
        "dark mode please, and update the docs",
    ],
    ["add tests for the parser", "add tests for billing", "add tests for the importer"],
    [*CHANGELOG[:2], "tidy the imports, don't update the changelog", CHANGELOG[2]],
    CHANGELOG[:2],
]


@pytest.mark.parametrize("prompts", NOT_RETOLD)
def test_resent_prompts_templates_and_too_few_tellings_promote_nothing(prompts):
    assert active(told(*prompts)) == []


def test_tellings_count_only_across_sessions_of_one_project():
    assert active(told(*CHANGELOG, session_id="one")) == []
    memory = in_memory()
    memory.ingest(said(text, n, place=Place(path=f"/srv/work/project-{n}")) for n, text in enumerate(CHANGELOG))
    assert memory.list(all_projects=True) == []


def test_each_later_session_confirms_it():
    (memory,) = told(*CHANGELOG, "bump the timeout, and update CHANGELOG.md as well").list()
    assert (memory.said_at, memory.confirmed_at) == (day(1), (day(2), day(3), day(4)))


MORE = tuple(f"{task}, and update the changelog too" for task in TASKS)


@pytest.mark.parametrize("strike", [lambda m, an_id: m.retract(an_id), lambda m, an_id: m.reject(an_id)])
def test_what_the_person_struck_out_stays_so(strike):
    memory = told(*CHANGELOG)
    strike(memory, memory.list()[0].id)
    assert active(told(*MORE, memory=memory, start=1000)) == []


def test_a_retracted_rule_is_not_brought_back_in_other_words():
    memory = in_memory()
    memory.retract(memory.remember("Always add a changelog entry.").id)
    assert active(told(*MORE, memory=memory, start=1000)) == []


def test_a_rule_that_says_the_same_is_confirmed_and_not_doubled():
    assert active(told("Always add a changelog entry.", *MORE)) == ["Always add a changelog entry."]


def test_a_task_that_the_rules_kept_with_its_instruction_joins_the_habit():
    memory = told("add paging. no emojis", "support YAML, and no emojis please", "rename the flag, no emojis")
    assert len(active(memory)) == 1


def test_one_telling_does_not_revive_a_habit_that_was_overturned():
    npm = [f"{task}. use npm" for task in TASKS]
    memory = told(*npm[:3], "From now on use pnpm instead of npm.", npm[3])
    assert active(memory) == ["From now on use pnpm instead of npm."]


def test_taking_back_the_last_telling_takes_the_memory_out_of_force():
    memory = told(*CHANGELOG)
    memory.ingest([said("scratch that", 3.001, session_id="s3")])
    assert active(memory) == []


def test_the_encoders_silence_leaves_it_and_a_language_models_holds_it():
    memory = told(*CHANGELOG)
    memory.form(Picks())
    assert active(memory) == [HABIT]
    memory.form(Picks(policy=Policy("reader", 300)))
    assert {status for _, status in standing(memory)} == {"held"}


def test_what_a_language_model_confirms_stays():
    memory = told(*CHANGELOG)
    memory.form(Picks(sure=("you forgot to update the changelog",), policy=Policy("reader", 300)))
    assert len(active(memory)) == 1


@pytest.mark.parametrize(("formation", "statuses"), [("off", set()), ("hold_first", {"held"})])
def test_it_obeys_the_formation_switches(formation, statuses):
    assert {status for _, status in standing(told(*CHANGELOG, memory=in_memory(formation=formation)))} == statuses


def test_an_erased_turn_no_longer_counts():
    memory = told(*CHANGELOG[:2])
    memory.erase(memory.plan_erasure(memory.search("rounding", include_evidence=True)[0].id))
    assert active(told(CHANGELOG[2], memory=memory, start=3)) == []
    assert active(told(MORE[0], memory=memory, start=4)) == [HABIT]


def test_a_read_looks_only_at_new_turns_and_leaves_a_long_backlog(monkeypatch):
    memory, read = in_memory(), []
    memory.ingest(
        said(text, n / 100, session_id=str(n))
        for n, text in enumerate([*CHANGELOG, *(f"task {n}" for n in range(300))])
    )
    assert active(memory) == []
    memory.catch_up()
    assert active(memory) == [HABIT]
    monkeypatch.setattr(retell, "tellings_in", lambda turn: read.append(turn.text) or {})
    told("one more task", memory=memory, start=4)
    assert read == ["one more task"]


PROMPTS = (
    *CHANGELOG,
    *MORE,
    *(f"{task}. use npm" for task in TASKS),
    "From now on use pnpm instead of npm.",
    "Never update the changelog.",
    "commit and push",
)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PROMPTS), min_size=4, max_size=12))
def test_an_import_gives_what_turn_by_turn_does(prompts):
    imported = in_memory()
    imported.ingest(said(text, on) for on, text in enumerate(prompts, 1))
    whole, stepwise = (
        {(each.statement, each.status, each.said_at, each.confirmed_at) for each in memory.list(status="all")}
        for memory in (imported, told(*prompts))
    )
    assert whole == stepwise


def test_an_instruction_is_not_cut_inside_a_parenthesis():
    [found] = instructions_in("always use the explorer (small model, foreground)")
    assert found.statement.endswith("(small model, foreground)")
