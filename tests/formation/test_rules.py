import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from carpeos import Turn
from carpeos.domain.candidate import Exchange
from carpeos.domain.policies import signs
from carpeos.domain.policies.gate import judge
from carpeos.domain.policies.reasons import explain
from carpeos.domain.policies.requests import takes_back_the_last
from carpeos.domain.policies.rule_sets import RULE_SETS
from carpeos.domain.policies.text import asides, assent, cues, mood, offers
from carpeos.domain.policies.text.limits import limits_in
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.weighed_signs import propose_placed
from carpeos_adapters import in_memory
from carpeos_adapters.models.golden import Case, score_extractor

# Model-written. A turn is its speaker, its text, and what should become of it.
DIALOGUES = [json.loads(line) for line in Path(__file__).with_name("dialogues.jsonl").read_text("utf-8").splitlines()]


def findings(text, previous=None, rules="adj_v3"):
    exchange = Exchange(text, previous)
    return judge(exchange, RULE_SETS[rules].extract([exchange])[0])


def promoted(text, previous=None, rules="adj_v3"):
    return [found.statement for found in findings(text, previous, rules) if found.verdict == "promote"]


def memories_of(turns):
    """Each promoted statement, with the number of its turn and its status at the end. A repeat is "folded"."""
    times = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(len(turns))]
    memory, found = in_memory(), []
    memory.ingest(Turn(text=text, speaker=speaker, said_at=times[n]) for n, (speaker, text, _) in enumerate(turns))
    for each in memory.list(status="all"):
        status = "folded" if "near_duplicate" in each.reasons else each.status
        if status not in ("held", "rejected"):
            found.append((times.index(each.said_at), each.statement, status))
            found += [(times.index(time), each.statement, "folded") for time in each.confirmed_at]
    return found


@pytest.mark.parametrize("dialogue", DIALOGUES, ids=lambda dialogue: dialogue["id"])
def test_a_dialogue_leaves_what_the_person_meant(dialogue):
    memories = memories_of(dialogue["turns"])
    for n, (_, _, wanted) in enumerate(dialogue["turns"]):
        statuses = {status for turn, _, status in memories if turn == n}
        assert wanted is None or wanted in (statuses or {"none"})
    active = {statement.lower() for _, statement, status in memories if status == "active"}
    assert all(word.lower() in " ".join(active) for word in dialogue.get("says", []))
    assert not any(word.lower() in " ".join(active) for word in dialogue.get("omits", []))
    assert len(active) == dialogue.get("active", len(active))


@pytest.mark.parametrize(
    ("text", "previous", "promoting"),
    [
        ("the page always freezes", None, {"adj_v1"}),
        ("Always sign commits.", None, {"adj_v1", "adj_v2", "adj_v3", "adj_v4"}),
        ("今後はタブを使って。", None, {"adj_v2", "adj_v3", "adj_v4"}),
        ("we use uv, not pip", None, {"adj_v3", "adj_v4"}),
        ("agreed", "I suggest we adopt Ruff. OK?", {"adj_v3", "adj_v4"}),
    ],
)
def test_the_rule_sets_differ(text, previous, promoting):
    assert {name for name in RULE_SETS if promoted(text, previous, name)} == promoting


def test_an_option_is_picked_from_a_list_on_one_line():
    previous = "Two ways to store dates: 1. Epoch seconds 2. ISO strings. Which should be our convention?"
    assert promoted("option 2", previous) == ["Store dates: ISO strings."]


def test_a_sweeping_instruction_is_promoted_when_it_is_the_whole_turn():
    assert promoted("The timeout must be 30 seconds everywhere.")
    assert not promoted("Open the client. The timeout must be 30 seconds everywhere.")


def test_weak_signs_hold_and_say_why():
    [finding] = findings("go with sqlite")
    assert (finding.verdict, finding.reasons) == ("hold", ("unsure", "choice", "tool"))


def test_a_procedure_is_held():
    [finding] = findings("From now on first tag the commit, then publish the wheel.")
    assert (finding.kind, finding.verdict) == ("procedure", "hold")


def test_every_reason_that_the_rules_give_is_explained():
    texts = [text for dialogue in DIALOGUES for _, text, _ in dialogue["turns"]]
    codes = {
        code for name in RULE_SETS for text in texts for found in findings(text, rules=name) for code in found.reasons
    }
    assert len(codes) > 25
    assert [code for code in codes if explain(code) == code] == []
    assert explain("from_a_newer_release") == "from_a_newer_release"


def test_leaving_out_other_scripts_changes_no_match():
    texts = [text for dialogue in DIALOGUES[::4] for _, text, _ in dialogue["turns"] if text.isascii()]
    modules = (asides, assent, cues, mood, offers, signs)
    for pattern in (value for module in modules for value in vars(module).values() if isinstance(value, Pattern)):
        assert [text for text in texts if pattern.within(text) != bool(pattern.regex.search(text))] == []


def test_the_default_rules_pass_the_golden_corpus_and_keywords_do_not():
    rules, keywords = score_extractor(RULE_SETS["adj_v3"]), score_extractor(RULE_SETS["adj_v1"])
    assert (rules.precision, rules.recall, rules.misses) == (1, 1, ())
    assert keywords.precision < 1 and keywords.recall < 1


def test_the_golden_score_names_what_went_wrong():
    cases = [
        Case(id="a", text="Always sign commits.", says=["sign"]),
        Case(id="b", text="Always sign commits."),
        Case(id="c", text="Always sign commits.", says=["tags"]),
        Case(id="d", text="Always sign commits.", says=["sign"], omits=["commits"]),
        Case(id="e", text="Hello.", says=["Hello"]),
    ]
    score = score_extractor(RULE_SETS["adj_v3"], cases)
    assert (score.precision, score.recall) == (0.25, 0.25)
    assert [miss.problem for miss in score.misses] == [
        "wrongly promoted",
        "lost 'tags'",
        "kept 'commits'",
        "not promoted",
    ]


@pytest.mark.parametrize(("request_", "is_kept"), [("Remember:", True), ("Remember that", False)])
def test_a_reminder_inside_a_long_task_is_no_request_to_remember(request_, is_kept):
    task = "".join(f"Widen column {number} of the report. " for number in range(12))
    assert bool(promoted(f"{task}{request_} the form has two comment boxes.", rules="adj_v4")) == is_kept
    assert promoted(f"{request_} the form has two comment boxes. {task}", rules="adj_v4")


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("add to AGENTS.md that commits are signed", ["Commits are signed."]),
        ("Please add a note to CLAUDE.md - exports run on the replica", ["Exports run on the replica."]),
        ("can you update CLAUDE.md that we lint before a push?", ["We lint before a push."]),
        ("update the global claude.md to say that dates are in UTC", ["Dates are in UTC."]),
        ("create a CLAUDE.md that describes the importer", []),
        ("update claude.md that describes the importer", []),
        ("add to CLAUDE.md how the importer works", []),
        ("add a rule that blocks port 80", []),
    ],
)
def test_what_the_agent_is_to_write_into_its_instructions_is_remembered(text, statements):
    assert promoted(text, rules="adj_v4") == statements


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("Never hardcode colours\\\nFix the footer.", "Never hardcode colours."),
        ("2 more issues:\n- never hardcode colours", "Never hardcode colours."),
        ("Never write to D:\\data\\", "Never write to D:\\data\\"),
    ],
)
def test_the_layout_of_a_prompt_stays_out_of_a_statement(text, statement):
    assert promoted(text, rules="adj_v4") == [statement]


REPORT = "I went through the importer and its tests, and all of them pass now. " * 5


@pytest.mark.parametrize(
    ("offer", "reply", "statements"),
    [
        ("Files written:\n1. docs\n2. the changelog\n3. a test plan", "3", []),
        ("**Two execution options:**\n1. In batches - I check in\n2. At once - I don't\nWhich approach?", "1", []),
        ("The exporter must follow whatever policy is active. Create the ticket with this scope?", "Yes", []),
        ("Want me to go ahead with the rename across all files?", "yes", []),
        (
            "Two options for charts:\n1. Vizzu - animated\n2. Plotly - heavy\nWhich one?",
            "1",
            ["Charts: Vizzu - animated."],
        ),
        ("Two options:\n1. Use Redis for carts\n2. Use MySQL for carts\nWhich one?", "2", ["Use MySQL for carts."]),
        ("Shall we keep amounts in cents from now on?", "yes", ["Keep amounts in cents from now on."]),
    ],
)
def test_after_a_long_report_only_a_plain_decision_is_approved(offer, reply, statements):
    assert promoted(reply, f"{REPORT}\n\n{offer}", rules="adj_v4") == statements


def test_an_observation_about_a_place_is_no_rule_for_it():
    assert not [*propose_placed(Exchange("in this app, i think the box goes across the whole page"))]
    assert [*propose_placed(Exchange("in this app, use one font across the whole page"))]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("Remember:\n- staging needs VPN\n\n1. fix the header", ["Staging needs VPN."]),
        ("Remember:\n```\nmake vpn\n```\nthe header is broken", []),
        ("Remember:\n- qa needs VPN. Dev too.\n- prod needs MFA", ["Qa needs VPN.", "Dev too.", "Prod needs MFA."]),
        ("Remember that anything you deploy needs VPN", ["Anything you deploy needs VPN."]),
        ("write to memory that is freed causes a crash", []),
    ],
)
def test_a_request_to_remember_reaches_as_far_as_its_list(text, statements):
    assert promoted(text, rules="adj_v4") == statements


@pytest.mark.parametrize(
    ("text", "reply", "takes_back"),
    [
        ("cancel it and rerun the job", "The job is running.", False),
        ("scratch that and rerun the job", "The job is running.", True),
        ("forget that", "Noted, I'll never swallow errors.", True),
        ("forget that", "The build has two errors.", False),
    ],
)
def test_words_that_may_answer_the_agent_take_nothing_back(text, reply, takes_back):
    assert takes_back_the_last(Exchange(text, reply)) == takes_back


@pytest.mark.parametrize(
    "text", ["Never commit secrets into any repo.", "Never push from any repo.", "Globally, never install with sudo."]
)
def test_a_rule_for_any_repository_is_personal(text):
    assert [each.scope for each in findings(text, rules="adj_v4")] == ["personal"]


@pytest.mark.parametrize(
    ("text", "ends"), [("no deploys from today through Friday", True), ("retry until the 3rd, then fail", False)]
)
def test_only_a_day_ends_a_rule(text, ends):
    assert bool(limits_in(text, datetime(2026, 3, 2, tzinfo=UTC)).until) == ends


def test_never_again_does_not_undo_the_rule_before_it():
    turns = ["Always use npm.", "We use pnpm instead of npm from now on, never again."]
    assert sorted(status for _, _, status in memories_of([("human", each, None) for each in turns])) == [
        "active",
        "outdated",
    ]
