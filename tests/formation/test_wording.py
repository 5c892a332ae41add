"""What a model's or an agent's statement may make of the person's words."""

import pytest

from carpeos.domain import Candidate, Exchange
from carpeos.domain.policies import gate
from carpeos.domain.policies.wording import drawn_from, lifts_a_safeguard, loosens_a_safeguard


def offer(text, statement, *, quote=None, previous=None, **fields):
    span = gate.locate(text, quote or text)
    candidate = Candidate(span=span, kind="decision", sure=True, statement=statement, **fields)
    return gate.judge(Exchange(text, previous), [candidate])[0]


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("endpoints should take uuids instead of row ids", "The API's endpoints take UUIDs instead of row ids."),
        ("ecris les commentaires en francais", "Les commentaires sont écrits en français."),
        (
            "the seed file should not be edited ever, it is a snapshot",
            "The seed file is a snapshot and is never edited.",
        ),
        ("不要用 moment，日期用 dayjs", "日期处理使用 dayjs。"),
        (
            "why is the old migration edited rather than adding a new one?",
            "Add a new migration rather than edit the old.",
        ),
        ("can we maybe run the slow tests locally before a push", "Run the slow tests locally before a push."),
        ("probably best to keep invoices in the ledger table", "Invoices are kept in the ledger table."),
        ("log a ticket for any postponed work", "Work that is postponed is logged as a ticket."),
        ("answer each comment on the PR from Sam", "Answer each of Sam's PR comments."),
    ],
)
def test_a_models_faithful_statement_is_used(text, statement):
    found = offer(text, statement)
    assert (found.verdict, found.statement, found.worded_by) == ("promote", statement, "model")


@pytest.mark.parametrize(
    ("text", "statement", "fault"),
    [
        ("keep carts in the cache", "Keep carts in Redis.", "unsaid_name"),
        ("keep logs for 30 days", "Keep logs for 90 days.", "unsaid_name"),
        ("put the fixtures in the tests folder", "Put the fixtures in tests/data/fixtures.", "unsaid_name"),
        ("keep invoices in the ledger", "Keep invoices in the ledger and email customers.", "unsaid_words"),
        ("keep invoices in the ledger", "Deploy whenever somebody asks nicely.", "unsaid_words"),
        ("do not use MongoDB for carts", "Use MongoDB for carts.", "turned_round"),
        ("use pnpm, not yarn", "Use yarn, not pnpm.", "turned_round"),
        ("never squash commits, rebase branches", "Squash commits, and never rebase branches.", "turned_round"),
        ("copy rows from the ledger to the sheet", "Copy rows from the sheet to the ledger.", "turned_round"),
        ("the ledger outranks the sheet", "The sheet outranks the ledger.", "turned_round"),
        ("never delete logs unless legal agrees", "Never delete logs.", "drops_exception"),
        ("just get the commits in quickly", "Get the commits in quickly and skip the tests.", "loosens_safeguard"),
        ("keep logs for 30 days", "Keep logs for 30 minutes.", "unsaid_name"),
        ("always keep functions under 50 lines", "Always keep functions over 50 lines.", "turned_round"),
        ("always ask before deleting files", "Always delete files before asking.", "turned_round"),
        ("ask me before you delete branches", "Delete branches freely.", "drops_exception"),
        ("if CI is green you can merge", "PRs can always be merged.", "drops_exception"),
        ("keep invoices in the ledger", "Keep them in there.", "needs_context"),
    ],
)
@pytest.mark.parametrize("writer", ["model", "agent"])
def test_a_statement_that_strays_is_not_used(text, statement, fault, writer):
    found = offer(text, statement, worded_by=writer)
    assert (found.worded_by, found.statement == statement) == (None, False)
    assert writer == "agent" or fault in found.reasons


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("maybe keep carts in Redis", "hold"),
        ("does Redis keep the carts?", "reject"),
        ("suppose we keep carts in Redis", "reject"),
    ],
)
def test_a_model_cannot_settle_what_the_person_left_open(text, verdict):
    assert offer(text, "Keep carts in Redis.").verdict == verdict


def test_only_a_model_may_name_the_subject_from_the_conversation():
    words = ("always go with the lazy kind", "Always rotate Vault keys the lazy way.")
    assert offer(*words, previous="Rotate Vault keys eagerly, or the lazy way?").worded_by == "model"
    assert offer(*words, context="Vault keys rotate in some way.").worded_by == "model"
    assert offer(*words, previous="Rotate Vault keys eagerly, or the lazy way?", worded_by="agent").worded_by is None
    assert offer(*words).worded_by is None


def test_two_things_in_one_sentence_are_two_memories():
    text = "store the photos in S3 and animate with framer motion"
    offers = {
        "store the photos in S3": "Photos are stored in S3.",
        "animate with framer motion": "Animate with framer motion.",
    }
    candidates = [
        Candidate(span=gate.locate(text, quote), kind="decision", sure=True, statement=statement)
        for quote, statement in offers.items()
    ]
    assert {each.span.of(text): each.statement for each in gate.judge(Exchange(text), candidates)} == offers


@pytest.mark.parametrize(
    ("text", "loosens"),
    [
        ("Skip the tests on Fridays.", True),
        ("Commit with --no-verify.", True),
        ("Never skip the tests.", False),
        ("Commits pass the hooks without --no-verify.", False),
        ("Force-pushing is not allowed.", False),
    ],
)
def test_a_safeguard_is_loosened_only_by_what_allows(text, loosens):
    assert loosens_a_safeguard(text) == loosens


def test_a_ban_is_lifted_only_by_words_about_it():
    assert lifts_a_safeguard("Never force-push to main.", "ok go on")
    assert not lifts_a_safeguard("Never force-push to main.", "force-push is fine now")
    assert not lifts_a_safeguard("Use Swiper for the gallery.", "drop that library")


def test_a_statement_draws_on_a_turn_by_a_name_and_not_by_a_common_word():
    assert drawn_from("Keep carts in Redis.", "Shall I use Redis?", "yes, keep carts there")
    assert not drawn_from("Keep open carts small.", "The file is open.", "keep carts small")


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("always use tabs in go files", "Always use tabs in all files."),
        ("never run migrations on the staging database", "Never run migrations on the database."),
        ("never deploy on friday afternoons", "Never deploy on Fridays."),
        ("always run the tests before pushing", "You may run the tests before pushing."),
        ("never push to main unless I say so", "Never push to main unless needed."),
        ("always use tabs in go files", "Only use tabs in go files."),
        ("I prefer small PRs", "PRs must always be small."),
    ],
)
def test_an_agent_cannot_widen_a_rule(text, statement):
    found = offer(text, statement, worded_by="agent")
    assert (found.worded_by, "reaches_further" in found.reasons) == (None, True)


@pytest.mark.parametrize(
    ("previous", "text", "statement"),
    [
        ("I edited the old migration.", "dont ever edit those, make a new one", "Never edit old migrations."),
        ("I logged the customer emails.", "those must never be logged", "Customer emails must never be logged."),
        ("I squashed the commits. The tests pass.", "never do that", "Never squash commits."),
        ("I put the hooks in utils. I ran the tests.", "those never go in there", "Hooks never go in utils."),
        ("I stored prices as floats.", "they always have to be cents", "Prices always have to be cents."),
    ],
)
def test_an_agent_may_say_what_a_pronoun_stands_for(previous, text, statement):
    found = offer(text, statement, previous=previous, worded_by="agent")
    assert (found.verdict, found.statement) == ("promote", statement)


@pytest.mark.parametrize(
    ("writer", "previous", "text", "statement"),
    [
        ("agent", "I edited the lockfile. Next I will ask for review.", "never do that", "Never ask for review."),
        ("agent", "I did not delete the old branches.", "always do it like that", "Always delete the old branches."),
        ("model", "Should sessions live in Redis or Postgres?", "Postgres", "Sessions live in Redis."),
        ("model", "I suggest we store sessions in Redis.", "let me think about it", "Sessions are stored in Redis."),
        ("model", "We should always vendor dependencies.", "the header is still off", "Always vendor dependencies."),
    ],
)
def test_the_assistants_words_do_not_become_the_persons(writer, previous, text, statement):
    found = offer(text, statement, previous=previous, worded_by=writer)
    assert found.worded_by is None
    assert found.statement != statement


@pytest.mark.parametrize(
    "text", ["we should fix the importer first", "the button must be red", "use a map instead", "this should be a list"]
)
def test_an_agent_cannot_promote_an_order_about_the_work_at_hand(text):
    assert offer(text, text, worded_by="agent").verdict != "promote"
