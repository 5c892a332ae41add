"""Which rules lead the brief, and which words stay out of what others see."""

import pytest

from carpeos import InvalidInput, Place
from carpeos.app.claims import ClaimRequest
from carpeos_adapters import in_memory
from carpeos_adapters.exports.agents_md import agents_md
from carpeos_adapters.exports.contents import Contents, exportable
from carpeos_adapters.exports.obsidian import vault
from carpeos_adapters.exports.okf import bundle
from tests.core.talk import said

OLD = "Never touch any of the files that lie in src/generated."


def crowd(memory):
    memory.ingest(said(f"Never cache the tiles of layer {n} in the browser.", 100 + n) for n in range(50))


def test_fifty_short_rules_fit(memory):
    crowd(memory)
    assert memory.brief().count("obs_") == 50


def test_a_pin_stays_however_short_the_brief(memory):
    memory.ingest([said(OLD, 1)])
    (old,) = memory.list()
    crowd(memory)
    assert OLD not in memory.brief(max_characters=700)
    assert memory.pin(old.id).pinned
    assert OLD in memory.brief(max_characters=100)
    assert memory.brief(max_characters=0) == ""
    assert not memory.pin(old.id, pinned=False).pinned
    assert [step.action for step in memory.trace(old.id).history][-2:] == ["pinned", "not_pinned"]


def test_only_what_is_in_force_can_be_pinned(memory):
    rule = memory.retract(memory.remember(OLD).id)
    with pytest.raises(InvalidInput, match="retracted"):
        memory.pin(rule.id)


@pytest.mark.parametrize(
    "turns",
    [
        [said(OLD, 1), said(OLD, 2)],
        [said("I edited the client.", 1, speaker="assistant", session_id="s"), said(f"No! {OLD}", 2, session_id="s")],
    ],
    ids=["retold", "a correction"],
)
def test_a_rule_that_agents_miss_outlasts_newer_ones(memory, turns):
    memory.ingest(turns)
    crowd(memory)
    assert OLD in memory.brief(max_characters=700)


def test_what_bears_on_the_folder_or_the_branch_comes_before_the_rest():
    memory = in_memory(place=Place(path="/code/shop", folder="apps/web/src", branch="refunds"))
    elsewhere = Place(path="/code/shop", branch="main")
    memory.ingest([said("Never import lodash in apps/web.", 1, place=elsewhere), said("Never round refunds up.", 2)])
    memory.ingest(said(f"Never cache layer {n} in apps/admin.", 100 + n, place=elsewhere) for n in range(50))
    told = memory.brief(max_characters=600)
    assert "lodash" in told
    assert "refunds up" in told


@pytest.mark.parametrize(
    ("prompt", "is_private"),
    [
        ("between us, never let Marco review payment PRs, he is on a PIP", True),
        ("Never assign billing tickets to Priya.", True),
        ("Always double check Sam's PRs.", True),
        ("Never copy the style of our intern.", True),
        ("We decided to use Stripe for payouts. Keep this to yourself.", True),
        ("Don't share this: we never refund Acme.", True),
        ("Do not put this in the repo: always route Acme via the slow queue.", True),
        ("never merge marco's PRs without a second look", True),
        ("Anna is about to be fired, so never add code owners.", True),
        ("Never share a database between services.", False),
        ("ugh, my manager is useless. We decided to use PostgreSQL for invoices.", False),
        ("Never let Claude push to main.", False),
        ("Never let Prettier touch generated files.", False),
        ("Always keep salary fields encrypted.", False),
        ("Always use the package manager that the lockfile names.", False),
    ],
)
def test_remarks_about_people_and_confidences_are_private(memory, prompt, is_private):
    memory.capture(prompt)
    assert [each.private for each in memory.list()] == [is_private]


def test_private_words_reach_no_bundle_no_shared_text_and_no_file_name(memory):
    secret = memory.remember("Never ask Marco to be on call.")
    memory.decide_claim(secret.id)
    memory.remember("Never mention Falcon in the changelog.", private=True)
    memory.remember(OLD)
    own, shared = (
        Contents(exportable(memory, project=None, include_held=True, for_others=each)) for each in (False, True)
    )
    seen = str([bundle(shared), [*vault(own)], agents_md(memory, task="", max_items=None, max_characters=4000)])
    assert "generated" in seen
    assert "marco" not in seen.lower()
    assert "falcon" not in seen.lower()
    assert "Marco to be on call. (private" in memory.brief()
    assert not memory.set_private(secret.id, private=False).private


def test_an_agents_claim_on_private_words_is_private(memory):
    memory.capture("between us, Marco is leaving next month")
    claim = memory.propose_claim(
        ClaimRequest(statement="Marco leaves soon.", quote="Marco is leaving next month")
    ).claim
    assert claim.private
