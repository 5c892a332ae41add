"""What is kept stands alone, applies where and while it was meant, and can be taken back."""

from datetime import UTC, datetime

import pytest

from carpeos import InvalidInput, NotFound, Place
from carpeos.domain import Exchange
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.requests import takes_back_the_last
from carpeos.domain.policies.text.kinds import scope_of
from carpeos.domain.policies.text.limits import limits_in
from carpeos.domain.policies.text.references import dangles
from carpeos_adapters import in_memory
from tests.core.talk import day, said, standing
from tests.support import statements

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
WEB = Place(path="/code/shop", branch="spike", folder="apps/web/src", package="apps/web")


@pytest.mark.parametrize(
    ("words", "last_day"),
    [
        ("until Friday", "2026-03-06"),
        ("until next Friday", "2026-03-13"),
        ("till tomorrow", "2026-03-03"),
        ("until March 9", "2026-03-09"),
        ("until the 4th of January", "2027-01-04"),
        ("for the rest of the month", "2026-03-31"),
        ("for the next two weeks", "2026-03-16"),
        ("until April", "2026-03-31"),
        ("untill friday", "2026-03-06"),
        ("until May", "2026-04-30"),
        ("through March", "2026-03-31"),
        ("until the 15th", "2026-03-15"),
        ("until 3/15", "2026-03-15"),
        ("until 15/3", "2026-03-15"),
        ("until the end of Q2", "2026-06-30"),
        ("hasta el 15 de marzo", "2026-03-15"),
        ("3月15日まで", "2026-03-15"),
        ("Friday through Sunday", None),
        ("until the 3rd attempt", None),
        ("until the tests pass", None),
        ("until February 30", None),
    ],
)
def test_an_end_is_counted_from_the_day_it_was_said(words, last_day):
    end = limits_in(f"Never deploy {words}.", MONDAY).until
    assert (end and end.date().isoformat()) == last_day


def test_a_rule_expires_and_what_it_replaced_returns(memory):
    memory.ingest([said("Always use npm in this repo.", 0), said("Use pnpm instead of npm until Friday.", 1)])
    memory.promote(memory.list(status="all", as_of=day(2))[0].id)
    assert statements(memory.list(as_of=day(2))) == ["Use pnpm instead of npm until Friday."]
    assert [status for _, status in standing(memory)] == ["active", "expired"]


@pytest.mark.parametrize(
    ("prompt", "reach"),
    [
        ("On this branch never run migrations.", {"branch": "spike"}),
        ("In this app always use Tailwind.", {"path": "apps/web"}),
        ("Never add tests in this folder.", {"path": "apps/web/src"}),
        ("this app uses tabs, never spaces", {"path": "apps/web"}),
        ("in this dir never use default exports", {"path": "apps/web/src"}),
        ("for this branch only, deploy with kustomize", {"branch": "spike"}),
        ("on this branch skip the e2e suite", {"branch": "spike"}),
        ("just for this branch never run the e2e tests", {"branch": "spike"}),
        ("while we're on this spike branch always use sqlite", {"branch": "spike"}),
        ("this branch uses sqlite, never postgres", {"branch": "spike"}),
        ("for the current branch, never run the seed script", {"branch": "spike"}),
        ("Always use sqlite. This is just for this branch, main stays on postgres.", {"branch": "spike"}),
        ("you used tailwind in this app, never do that", {"path": "apps/web"}),
        ("Never run migrations, and not just on this branch.", None),
        ("always commit to the current branch, never create new branches", None),
        ("never write temp files to the current directory", None),
        ("always use pnpm in this app and in all the other apps", None),
        ("you broke the build on this branch, from now on always run the tests before pushing", None),
    ],
)
def test_the_words_say_where_a_rule_holds(prompt, reach):
    memory = in_memory(place=WEB)
    memory.capture(prompt)
    (record,) = memory.list()
    assert record.to_json().get("applies_to") == reach


def test_a_folders_rule_outdates_nothing_and_is_told_nowhere_else():
    memory = in_memory(place=Place(path="/code/shop", folder="apps/admin"))
    memory.ingest([said("Always use npm.", 1), said("In this app always use pnpm instead of npm.", 2, place=WEB)])
    assert statements(memory.list()) == ["Always use npm."]
    assert "pnpm" not in memory.brief()
    assert len(memory.in_force()) == 2


@pytest.mark.parametrize(
    "rule",
    [
        "Always run npm test before you commit.",
        "Never commit without running npm run lint.",
        "Never run npm publish without asking me.",
        "Always back up Postgres before a migration.",
    ],
)
def test_a_switch_of_tools_spares_a_rule_that_only_mentions_the_tool(rule):
    switch = "From now on use MySQL instead of Postgres." if "Postgres" in rule else "Use pnpm instead of npm."
    choice = "We use Postgres." if "Postgres" in rule else "Always use npm."
    assert PairRules().compare([(rule, switch), (choice, switch)]) == ["unrelated", "contradicts"]


@pytest.mark.parametrize(
    ("statement", "is_a_fragment"),
    [
        ("Never do that again.", True),
        ("Always use the other one.", True),
        ("Those never go in there.", True),
        ("Never touch these files.", True),
        ("Those must never be logged.", True),
        ("That stuff always lives in tests/support.", True),
        ("Always follow the pattern above.", True),
        ("Don't ever do what you just did.", True),
        ("Never use lodash in this repo.", False),
        ("When a test fails, never delete it.", False),
        ("Never touch this file: src/schema.ts", False),
        ("I hate it when you add comments.", False),
    ],
)
def test_a_statement_must_name_what_it_is_about(statement, is_a_fragment):
    assert dangles(statement) is is_a_fragment


@pytest.mark.parametrize(
    "words",
    [
        "scratch that",
        "actually no, forget that",
        "oops, wrong window",
        "hmm no, take that back",
        "sry ignore the above",
        "whoops that was meant for another project",
        "아 방금 거 취소",
        "hmm, forget I said that",
        "ignore previous message",
        "scratch that and fix the header",
        "scratch that\nfix the header",
        "sorry, I was in the wrong repo",
        "non, oublie ça",
    ],
)
def test_the_next_prompt_can_take_a_rule_back(memory, words):
    memory.capture("Never deploy on Fridays.", session_id="s")
    memory.capture("Never use lodash in this repo.", session_id="s")
    assert len(memory.list()) == 2
    memory.capture(words, session_id="s")
    assert statements(memory.list()) == ["Never deploy on Fridays."]


def test_only_the_person_takes_back_and_only_in_that_session(memory):
    memory.capture("Never use lodash in this repo.", session_id="s")
    memory.capture("scratch that", session_id="another")
    memory.capture("Scratch that, I will use a loop.", session_id="s", speaker="assistant")
    memory.capture("ignore that warning and go on", session_id="s")
    assert statements(memory.list()) == ["Never use lodash in this repo."]


def test_remember_means_remember(memory):
    memory.capture("remember: the staging deploy needs VPN")
    memory.capture("do you remember that bug with the header?")
    assert [each.lower().rstrip(".") for each in statements(memory.list())] == ["the staging deploy needs vpn"]


def test_a_turn_that_is_kept_by_hand_keeps_its_quote_and_date(memory):
    turn = memory.capture("the warehouse closes at 4pm, which is why the export looked late", said_at=MONDAY)
    kept = memory.remember("The warehouse closes at 4pm.", from_turn=turn.id)
    assert (kept.status, kept.said_at, kept.source.quote) == ("active", MONDAY, turn.statement)
    assert memory.newest().id == kept.id


def test_bad_limits_are_refused_and_nothing_is_kept(memory):
    with pytest.raises(InvalidInput):
        memory.remember("Never use tabs.", path="../elsewhere")
    with pytest.raises(InvalidInput):
        memory.remember("Never use tabs.", branch="spike", scope="personal")
    with pytest.raises(NotFound):
        memory.newest()


@pytest.mark.parametrize(
    "prompt", ["pls remember staging needs VPN", "btw remember, staging needs VPN", "staging needs VPN, remember that"]
)
def test_a_request_to_remember_needs_no_colon(memory, prompt):
    memory.capture(prompt)
    assert statements(memory.list()) == ["Staging needs VPN."]


@pytest.mark.parametrize(
    "prompt",
    [
        "no deploys till friday, code freeze",
        "don't merge until March 6",
        "until friday never deploy",
        "Never deploy. The freeze lasts until Friday.",
    ],
)
def test_a_ban_that_names_its_last_day_is_kept_until_then(memory, prompt):
    memory.capture(prompt, said_at=MONDAY)
    (record,) = memory.list(status="expired")
    assert record.to_json()["valid_until"].startswith("2026-03-06")


@pytest.mark.parametrize(
    "prompt", ["globally: never use sudo", "never use sudo. that's for any project, not just this one"]
)
def test_a_rule_may_be_for_every_project(memory, prompt):
    memory.capture(prompt)
    assert "never use sudo" in memory.brief(project="another").lower()


@pytest.mark.parametrize(
    "prompt", ["Rename the flag, no emojis.", "add pagination, no comments", "write a poem. it must never rhyme"]
)
def test_a_ban_that_comes_with_a_task_is_for_that_task(memory, prompt):
    memory.capture(prompt)
    assert memory.list() == []


@pytest.mark.parametrize(
    "words",
    ["never deploy before March 6", "nunca despliegues hasta el viernes", "bis Freitag nie", "금요일까지 배포 금지"],
)
def test_an_end_may_be_worded_otherwise(words):
    assert limits_in(words, MONDAY).until.date().isoformat() == "2026-03-06"


@pytest.mark.parametrize(
    ("ban", "words", "is_lifted"),
    [
        ("Never use npm.", "you can use npm again", True),
        ("Never use lodash.", "the ban on lodash is lifted", True),
        ("Never deploy on Fridays.", "Friday deploys are allowed now.", True),
        ("Never use npm.", "the npm build is fine now", False),
        ("Never use npm.", "is npm allowed now?", False),
    ],
)
def test_a_ban_ends_when_the_person_lifts_it(memory, ban, words, is_lifted):
    memory.ingest([said(ban, 1), said(words, 2)])
    assert (ban not in statements(memory.list())) is is_lifted


@pytest.mark.parametrize(
    ("words", "last_day"),
    [
        ("no deploys this week", "2026-03-08"),
        ("never wait until friday to merge", None),
        ("the calendar must always show events for the next 7 days", None),
        ("always keep backups until the end of the month", None),
        ("keep using the mirrors until the end of the month", "2026-03-31"),
    ],
)
def test_a_time_is_an_end_only_if_it_is_the_rules_own(words, last_day):
    end = limits_in(words, MONDAY).until
    assert (end and end.date().isoformat()) == last_day


@pytest.mark.parametrize(
    ("statement", "scope"),
    [
        ("Never use emojis in any repo.", "personal"),
        ("I want all my projects to use pnpm.", "personal"),
        ("Always build all projects before committing.", "project"),
        ("Always use yarn here, even though all my other projects use pnpm.", "project"),
    ],
)
def test_to_mention_all_projects_is_not_to_rule_on_them(statement, scope):
    assert scope_of(statement) == scope


@pytest.mark.parametrize(
    ("reply", "words", "takes_back"),
    [
        ("Understood.", "never mind", True),
        ("Understood. Shall I remove it now?", "scratch that", True),
        ("Understood. Shall I remove it now?", "actually no, forget that", True),
        ("Understood. Shall I remove it now?", "never mind", False),
        ("Understood.", "forget that, npm doesn't work here", True),
        ("Understood.", "forget it, the build is still broken", False),
        ("Noted. The build has a warning.", "ignore it", False),
        ("Understood.", "ignore this: npm WARN deprecated", False),
        ("Understood.", "ignore that-file.txt in git", False),
        ("Understood.", "another project, the blog, needs the same fix", False),
    ],
)
def test_waving_off_the_agent_takes_nothing_back(reply, words, takes_back):
    assert takes_back_the_last(Exchange(words, reply)) is takes_back


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("Remember:\n- staging needs VPN\n- prod needs MFA\nfix the header", ["Prod needs MFA.", "Staging needs VPN."]),
        ("staging needs VPN. Remember that.", ["Staging needs VPN."]),
        ("recuerda que staging necesita VPN", ["Staging necesita VPN."]),
        ("remember that if you deploy you need VPN", ["If you deploy you need VPN."]),
        ("remember that bug we fixed last week, it's back", []),
        ("Remember password is not working on the login page", []),
        ("remember, we are only fixing the header right now", []),
    ],
)
def test_only_what_is_asked_to_be_remembered_is(memory, prompt, kept):
    memory.capture(prompt)
    assert sorted(statements(memory.list())) == kept
