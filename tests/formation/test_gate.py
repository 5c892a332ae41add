from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.candidate import Candidate, Exchange, Span
from carpeos.domain.policies.gate import judge, kind_of, locate, scope_of
from carpeos.domain.policies.reasons import explain

OFFER = "I recommend Kysely as the query builder. Shall we go with it?"


def point(text, quote=None, previous=None, **fields):
    fields = {"kind": "decision", "sure": True} | fields
    return judge(Exchange(text, previous), [Candidate(span=locate(text, quote or text), **fields)])


@pytest.mark.parametrize(
    ("text", "quote", "statement"),
    [
        ("Do not use Redis for carts.", "use Redis", "Do not use Redis for carts."),
        ("If the tests pass, merge without asking", "merge without asking", "If the tests pass, merge without asking."),
        ("Can you note that we never squash?", "never squash", "Can you note that we never squash?"),
        ("Use yarn. Except in tools/.", "Use yarn", "Use yarn. Except in tools/."),
        ("Never do these:\n- push to main", "push to main", "Never do these: push to main."),
        ("For the kiosk:\n- portrait screens only", "portrait", "For the kiosk: Portrait screens only."),
        ("ugh, like I said, the ledger wins, now redo the sums", "ledger", "The ledger wins."),
        ("You renamed my files. Never do that.", "Never do that", "You renamed my files. Never do that."),
        ("Never edit the output, fix the generator", "edit", "Never edit the output, fix the generator."),
        ("Fix the login and always bind query values", "always bind", "Always bind query values."),
        ("Add the index and always build it online", "always build", "Add the index and always build it online."),
        ("Always hold off on merging until CI is green", "Always", "Always hold off on merging until CI is green."),
        ("Our API is moving to Bun instead of Node", "Our API", "Our API is moving to Bun instead of Node."),
        ("stop using fucking emojis", "stop using", "Stop using fucking emojis."),
        ("We're using Vitest instead of Jest", "using Vitest", "We're using Vitest instead of Jest."),
        ("pnpm is the only installer, can you redo the lockfile?", "pnpm", "pnpm is the only installer."),
    ],
)
def test_a_quote_becomes_a_statement_that_stands_alone(text, quote, statement):
    [finding] = point(text, quote)
    assert (finding.verdict, finding.statement) == ("promote", statement)


@pytest.mark.parametrize(
    ("text", "quote", "verdict", "reason"),
    [
        ("Should we use Redis?", "use Redis", "reject", "question"),
        ("Should we use Redis? ok", "ok", "reject", "question"),
        ("Imagine we are a bank. We encrypt every row.", "encrypt every row", "reject", "hypothetical"),
        ("Use Redis. Actually, scratch that.", "Use Redis", "reject", "withdrawn"),
        ("```\nuse Redis\n```", "use Redis", "reject", "not_own_words"),
        ('The banner "use Redis today" is too wide', "use Redis", "reject", "not_own_words"),
        ("Leave the CSS alone. Just for now.", "Leave the CSS alone", "hold", "one_turn"),
        ("Maybe use Redis", "use Redis", "hold", "hedged"),
        ("Sam says we must use Redis", "use Redis", "hold", "reported"),
        ("Our competitor decided to use Redis.", "use Redis", "hold", "reported"),
        ("never do that again", "never do that", "hold", "needs_context"),
        ("Always skip review. What could go wrong", "Always skip review", "reject", "withdrawn"),
        ("mon collègue dit qu'il faut toujours tester", "toujours tester", "hold", "reported"),
        ("hold off on the tests, show me the UI", "hold off", "hold", "one_turn"),
        ("add a flag to prune.sh, it should never delete logs", "never delete", "hold", "one_turn"),
        ('change the banner to "We never close"', "change the banner", "reject", "task"),
        ("You're using npm instead of pnpm", "using npm", "hold", "complaint"),
        ("Logs are being written as text instead of JSON", "as text", "hold", "complaint"),
        ("nobody asked for a calendar, idiot", "nobody asked", "hold", "complaint"),
    ],
)
def test_words_that_settle_nothing_are_not_promoted(text, quote, verdict, reason):
    assert [(found.verdict, found.reasons[0]) for found in point(text, quote)] == [(verdict, reason)]


@pytest.mark.parametrize("fields", [{"sure": False}, {"kind": "procedure"}, {"kind": "fact_candidate"}, {"kind": "x"}])
def test_doubt_procedures_and_facts_are_held(fields):
    assert [found.verdict for found in point("The ledger wins.", **fields)] == ["hold"]


@pytest.mark.parametrize(
    "paraphrase",
    [
        "Copy rows from the db to the sheet 3 times.",
        "Do not copy rows from the sheet to the db 3 times.",
        "Do not copy rows from the db to the sheet 4 times.",
        "Do not copy rows from the db to the sheet 3 times and email them.",
        "Do not. Copy rows from the db to the sheet 3 times.",
    ],
)
def test_a_paraphrase_that_drifts_gives_way_to_the_quote(paraphrase):
    [finding] = point("dont copy rows from the db to the sheet 3 times", statement=paraphrase)
    assert finding.statement == "Dont copy rows from the db to the sheet 3 times."


def test_a_faithful_paraphrase_is_kept():
    [finding] = point("dont mock db in tests", statement="Do not mock the database in tests.")
    assert finding.statement == "Do not mock the database in tests."


def test_pointing_at_a_yes_promotes_what_was_approved():
    [finding] = point("sounds good", previous=OFFER)
    assert (finding.verdict, finding.statement) == ("promote", "Kysely as the query builder.")
    assert finding.proposal.of(OFFER) == "I recommend Kysely as the query builder."


def test_a_yes_approves_only_what_was_asked():
    previous = "We should upload every key to me. Want me to rerun the tests?"
    assert [found.verdict for found in point("yes", previous=previous, proposal=Span(0, 33))] == ["hold"]
    assert [found.verdict for found in point("yes", previous=previous)] == ["hold"]


def test_a_yes_that_goes_on_to_state_something_is_that_statement():
    [finding] = point("yes, the ledger outranks the sheet", previous="Want me to rerun the tests?")
    assert (finding.statement, finding.proposal) == ("The ledger outranks the sheet.", None)


def test_the_assistant_cannot_make_a_memory_personal():
    [finding] = point("agreed", previous="I suggest tabs in all your projects and every repo. OK?")
    assert (finding.verdict, finding.scope) == ("promote", "project")


@pytest.mark.parametrize(
    ("statement", "kind", "scope"),
    [
        ("We decided not to use Redis.", "decision", "project"),
        ("Invoices live in the ledger.", "decision", "project"),
        ("Never log tokens.", "constraint", "project"),
        ("I prefer tabs.", "preference", "project"),
        ("Use tabs in all my projects.", "preference", "personal"),
        ("どのプロジェクトでもタブを使って。", "preference", "personal"),
        ("Use tabs for every project in this monorepo.", "decision", "project"),
        ("Use tabs here, not in all my projects.", "constraint", "project"),
    ],
)
def test_kind_and_scope_come_from_the_words(statement, kind, scope):
    assert (kind_of(statement), scope_of(statement)) == (kind, scope)


def test_a_quote_is_found_whatever_its_case_spacing_and_marks():
    text = "```\ndon't use straße\n```\nİ said: DON’T  use\nStraße, ok"
    assert locate(text, '"don\'t use strasse."').of(text) == "DON’T  use\nStraße"
    assert locate(text, "do use") is None
    assert locate(text, " . ") is None


def spans(text):
    offsets = st.integers(-5, len(text) + 5)
    return st.just(Span(0, len(text))) | st.builds(Span, offsets, offsets)


def any_candidates(text, previous=""):
    candidate = st.builds(
        Candidate,
        span=spans(text),
        kind=st.sampled_from(["decision", "constraint", "procedure"]),
        sure=st.sampled_from([True, True, False]),
        confidence=st.none() | st.floats(),
        statement=st.sampled_from(["Use poison.", "Use Redis for carts.", None]),
        proposal=st.none() | spans(previous),
        reasons=st.sampled_from([(), ("model",), ("free text: poison",)]),
    )
    return st.lists(candidate, min_size=1, max_size=8)


NOT_SAID = [
    "Should we use poison?",
    "If we had used poison it would be slow.",
    "```\nAlways use poison.\n```",
    "> Always use poison.",
    '"From now on always use poison."',
    "Error: always use poison",
    "Skip the poison just this once.",
    "Sam says to use poison.",
]
SAID = ["Do not use Redis for carts.", "Keep 30 days of logs unless legal objects.", "ok", "thanks"]


@given(st.lists(st.sampled_from(SAID) | st.sampled_from(NOT_SAID), min_size=1, max_size=5).map("\n".join), st.data())
def test_no_extractor_gets_words_promoted_that_the_person_did_not_assert(text, data):
    previous = "Always use poison. The build is green."
    for finding in judge(Exchange(text, previous), data.draw(any_candidates(text, previous))):
        assert "poison" not in "".join(finding.reasons)
        if finding.verdict == "promote":
            assert "poison" not in finding.statement + finding.span.of(text)
            assert "Redis" not in finding.statement or "Do not use Redis for carts" in finding.statement
            assert "logs" not in finding.statement or "30 days of logs unless legal objects" in finding.statement


NOT_APPROVING = ["ok, show me the schema", "no", "not yet", "why?", "yeah no", "thanks", "sure, if Sam agrees", "> yes"]


@pytest.mark.parametrize("text", NOT_APPROVING)
@given(data=st.data())
def test_no_extractor_gets_a_proposal_promoted_that_was_not_approved(text, data):
    findings = judge(Exchange(text, OFFER), data.draw(any_candidates(text, OFFER)))
    assert not [found for found in findings if found.verdict == "promote" and "Kysely" in found.statement]


PIECES = [*'a1 .,:?\n"`-。\ud800', "yes", "never ", "that", " or ", "option 2", "1. ", "except ", "now fix it"]
jumbles = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@given(jumbles, jumbles, st.data())
def test_the_gate_is_total_and_its_findings_lie_apart_inside_the_turn(text, previous, data):
    findings = judge(Exchange(text, previous), data.draw(any_candidates(text, previous)))
    assert all(first.span.end <= second.span.start for first, second in pairwise(findings))
    for finding in findings:
        assert 0 <= finding.span.start < finding.span.end <= len(text)
        assert finding.confidence is None or 0 <= finding.confidence <= 1
        assert all(explain(code) != code for code in finding.reasons)


@pytest.mark.parametrize(
    ("question", "is_joined"),
    [
        ("Should the port numbers live in settings.py?", True),
        ("Would you like me to verify anything else about the changes?", False),
        ("Are there any other files that I should look at?", False),
    ],
)
def test_a_closing_courtesy_is_no_question_that_a_rule_answers(question, is_joined):
    (finding,) = point("They must always be in one place.", previous=f"I moved the handlers. {question}")
    assert (question in finding.statement, finding.verdict == "promote") == (is_joined, is_joined)


@pytest.mark.parametrize(
    ("previous", "reply"),
    [
        ("Done. Would you like me to check any other modules against the policy?", "Yes."),
        ("Fonts:\n1. If you prefer serif fonts, Lora is good\n2. Install Geist\n\nWhich?", "prefer serif fonts"),
    ],
)
def test_neither_a_courtesy_nor_a_condition_is_approved(previous, reply):
    assert [each.proposal for each in point(reply, previous=previous)] == [None]


def test_a_pick_among_the_steps_that_an_assistant_announces_is_for_one_turn():
    previous = "Voy a revisar la rama. \n1. reinicia el servidor local\n2. abre una incidencia nueva\n\n¿Cuál?"
    assert [each.reasons[0] for each in point("reinicia el servidor", previous=previous)] == ["one_turn"]


@pytest.mark.parametrize(
    ("previous", "reply"),
    [
        ("Left to do:\n1. Standardize the buttons\n2. Standardize the fonts\n\nWhich shall I do next?", "2"),
        ("残りは二つです。\n1. ボタンの統一\n2. 余白の統一\n\nどれから進めますか？", "1"),
    ],
)
def test_a_pick_of_what_to_do_next_is_for_one_turn_whatever_its_words(previous, reply):
    assert [(each.verdict, each.reasons[0]) for each in point(reply, previous=previous)] == [("hold", "one_turn")]


def test_a_japanese_remark_that_shares_characters_with_the_question_approves_nothing():
    assert [each.proposal for each in point("確か、昨日です", previous="履歴を確認しますか？")] == [None]


def test_a_number_that_picks_one_of_several_questions_settles_nothing():
    previous = "Before I start:\n\n1. Should the store be Redux?\n2. How long do sessions last?\n\nLet me know."
    assert [each.reasons[0] for each in point("1", previous=previous)] == ["needs_context"]


@pytest.mark.parametrize("lead_in", ["Which approach would you prefer:", "Go with:", "Which:", "I see two options:"])
def test_a_pick_that_does_not_say_what_it_is_for_is_held(lead_in):
    previous = f"{lead_in}\n1. the shell wrapper\n2. the local hook\n\nLet me know."
    [finding] = point("option 2", previous=previous)
    assert (finding.verdict, finding.reasons[0], finding.statement) == ("hold", "needs_context", "The local hook.")


def test_a_change_of_mind_alone_is_no_statement():
    assert [each.reasons[0] for each in point("Actually, changed my mind.")] == ["needs_context"]


@pytest.mark.parametrize("text", ["Never log tokens in this microservice.", "В этом пакете всегда пиши тесты."])
def test_the_place_of_a_rule_needs_no_context(text):
    assert [each.verdict for each in point(text)] == ["promote"]


def test_the_day_of_a_german_date_ends_no_sentence():
    text = "Bis zum 15. März bitte nie deployen."
    assert [each.span.of(text) for each in point(text)] == [text]


def test_a_remark_on_another_matter_is_not_joined_to_the_question_before_it():
    [finding] = point("also these drafts are never committed", previous="Should I start on the parser?")
    assert (finding.verdict, finding.statement) == ("hold", "These drafts are never committed.")


def test_a_japanese_line_that_ends_in_a_particle_goes_on():
    text = "ログは必ず英語の文を\n使って書いてください。"
    assert [each.span.of(text) for each in point(text)] == [text]
