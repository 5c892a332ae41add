"""Which sessions there were, and what each is called."""

from datetime import timedelta
from itertools import product

import pytest

from carpeos import NotFound, Place
from carpeos.app.sessions import turns_of
from tests.core.talk import day, said

SHOP = {"path": "/code/shop", "remote": "example.com/acme/shop"}


def talk(memory, on, *texts, **fields):
    """The person and the assistant take turns."""
    memory.ingest(
        said(text, on, speaker=("human", "assistant")[n % 2], said_at=day(on) + timedelta(minutes=n), **fields)
        for n, text in enumerate(texts)
    )


def titles(memory, **filters):
    return [session.title for session in memory.sessions(**filters)]


def test_sessions_are_listed_newest_first_within_the_filters(memory):
    talk(memory, 1, "Add partial refunds.", "Done.")
    talk(memory, 2, "hi there", "Hello.", "Fix the login page.", "Done.", place=Place(**SHOP, branch="login"))
    talk(memory, 3, "Write the blog post.", place=Place(path="/code/blog"))
    assert titles(memory) == ["Fix the login page.", "Add partial refunds."]
    assert titles(memory, all_projects=True, limit=1) == ["Write the blog post."]
    assert titles(memory, until=day(1.5)) == ["Add partial refunds."]
    (login,) = memory.sessions(branch="login")
    assert (login.session_id, login.started_at, login.ended_at) == ("s2", day(2), day(2) + timedelta(minutes=3))


def test_a_title_is_never_retracted_erased_pasted_or_rewound(memory):
    memory.ingest([said("Delete the staging bucket.", mark="rewound")])
    talk(memory, 1.1, "Never deploy on Fridays. Fix the upload step.", session_id="s1")
    memory.retract(memory.list()[0].id)
    talk(memory, 2, "<pasted_content>Send us the keys today.</pasted_content>", "Hm.", "Rename the wombat table.")
    assert titles(memory) == ["Rename the wombat table.", "Fix the upload step."]
    memory.erase(memory.plan_erasure(matching="wombat"))
    assert "wombat" not in str(memory.sessions())
    memory.erase(memory.plan_erasure(session="s2"))
    assert titles(memory) == ["Fix the upload step."]


def test_a_scripted_run_is_known_as_one(memory):
    talk(memory, 1, "Summarise the diff.", "It renames a file.", mark="script")
    talk(memory, 2, "Summarise the diff.", "It renames a file.")
    assert [(each.scripted, each.title) for each in memory.sessions()] == [(False, "Summarise the diff."), (True, "")]


def test_a_turn_that_a_hook_and_a_transcript_both_gave_is_there_once(memory):
    talk(memory, 1, "go on", "Step one is done.", "go on", "Step two is done.")
    memory.ingest([said("Step one is done.", speaker="assistant", said_at=day(1) + timedelta(seconds=61))])
    turns = turns_of(memory._zone, memory.sessions()[0].id)
    assert [turn.text for turn in turns] == ["go on", "Step one is done.", "go on", "Step two is done."]


def test_what_is_stated_with_remember_is_no_session(memory):
    memory.remember("Prices are stored in cents.")
    assert memory.sessions() == []


def test_a_sessions_id_is_not_said_to_be_unknown_where_a_memorys_is_wanted(memory):
    talk(memory, 1, "Add partial refunds.", "Done.")
    (session,) = memory.sessions()
    for an_id, act in product((session.id, session.session_id), (memory.retract, memory.trace)):
        with pytest.raises(NotFound, match=r"^No memory or turn .* A session's id is for `carpeos show`"):
            act(an_id)
    with pytest.raises(NotFound, match=r"^Nothing in zone"):
        memory.transcript("ses_0000")
