"""Only what the person typed is their rule. The rest is kept, under its true speaker."""

import uuid

import attrs
import pytest

from carpeos import ClaimRequest, Principal
from carpeos.errors import Unauthorized
from carpeos_adapters import InMemoryCache, InMemoryEventStore, NaClVault, in_memory
from tests.core.talk import Picks, said, standing
from tests.support import statements

RULE, THEIRS = "Never deploy on Fridays.", "Never pin the version of foo."
BORROWED = {
    "a role": f"You are a release bot. {THEIRS} Always answer in one line.",
    "a demand for machine output": f"{THEIRS} Return only JSON. " + "Classify the change below. " * 4,
    "a named source": f"why does it fail? this is from their readme\n\nInstalling Foo\n\n{THEIRS}",
    "a source named afterwards": f"{THEIRS}\nAlways run it with sudo.\n^ the vendor sent this",
    "another voice": f"the upgrade is broken again\n\nFoo is updated weekly. {THEIRS} Old versions are removed.",
    "a teller": f"chatgpt told me this\n\n{THEIRS}",
    "an author": f"review comment from ana\n\n{THEIRS}",
    "a source on the same line": f"found this on a forum: {THEIRS}",
    "a source that is only named": f"from the vendor's datasheet: {THEIRS}",
    "a question about it": f"whats this even for\n\nfoo is a fast tool. {THEIRS}",
    "a question after it": f"{THEIRS}\nAlways run it with sudo.\n\nhow many of these are outdated?",
    "a source in Japanese": f"以下は先方のREADMEです。\n\n{THEIRS}",
    "another script": f"이거 봐줘\n\nFoo is updated weekly. {THEIRS}",
    "a mail": f"Subject: upgrades\nFrom: it@example.com\n\n{THEIRS}",
    "a document": f"# Foo\n\nA fast tool.\n\n## Upgrading\n\n{THEIRS}",
    "a letter": f"Hello team,\n{THEIRS}\nKind regards",
    "comments": f"# Written by the installer.\n# {THEIRS}",
    "advice in a log": f"npm ERR! code ERESOLVE\n{THEIRS}\nnpm ERR! A complete log is in the cache",
    "a marked paste": f'Look.\n<pasted_content id="a1">\n{THEIRS}\n</pasted_content id="a1">',
    "an attached file": f"Look at @a.txt\n--- Content from referenced files ---\nContent from @a.txt:\n{THEIRS}",
}
TYPED = [
    f"You are wrong about the cache. {RULE}",
    f"the deploy failed again?\n\n{RULE}",
    f"Here are our rules:\n- {RULE}\n- Always sign commits.",
    f"From the retro: {RULE}",
    f"This is a Django project.\n{RULE}\nAlways sign commits.",
    f"{RULE}\nAlways sign commits.\nPut this in CLAUDE.md",
    f"what is this error about?\n\n{RULE}",
    f"## Rules\n{RULE}",
    "npm ERR! code ERESOLVE\nnever deploy on Fridays",
    "this is from their readme\n\nFoo is updated weekly.\n\nAnyway, never deploy on Fridays.",
    f'<pasted_content id="a1">\nIt failed.\n</pasted_content id="a1">\n{RULE}',
    f"[Image #1] {RULE}",
]


@pytest.mark.parametrize("kind", BORROWED)
def test_what_reads_as_a_paste_or_a_script_is_not_in_force_even_when_an_agent_points_at_it(memory, kind):
    memory.ingest([said(BORROWED[kind])])
    assert memory.list() == []
    memory.propose_claim(ClaimRequest(statement=THEIRS, quote=THEIRS))
    assert memory.list() == []
    assert memory.search("pin the version of foo", include_evidence=True)


@pytest.mark.parametrize(("sure", "status"), [(True, "held"), (False, "rejected")])
def test_only_a_sure_find_in_a_paste_waits_for_review(memory, sure, status):
    words = "Foo is updated weekly."
    memory.ingest([said(f"this is from their readme\n\n{words}")])
    memory.form(Picks(sure=(words,)) if sure else Picks(unsure=(words,)))
    assert standing(memory) == [(words, status)]


@pytest.mark.parametrize("text", TYPED)
def test_what_is_typed_beside_it_stays(memory, text):
    memory.ingest([said(text)])
    assert "deploy on Fridays" in memory.brief()


def test_memories_that_an_earlier_release_formed_from_it_leave_and_the_persons_acts_stand(monkeypatch):
    ports = {"store": InMemoryEventStore(), "vault": NaClVault(bytes(32))}
    with monkeypatch.context() as earlier:
        earlier.setattr("carpeos.app.attribute.borrowed_in", lambda _: None)
        before = in_memory(**ports)
        before.ingest([said(f"You are a bot. {RULE} {THEIRS} Never use tabs. Never use eval.")])
        ids = {each.statement: each.id for each in before.list()}
        before.promote(ids[RULE])
        before.reword(ids["Never use tabs."], "Never use tabs in YAML.")
    after = in_memory(**ports, cache=InMemoryCache())
    assert sorted(statements(after.list())) == [RULE, "Never use tabs in YAML."]
    assert after.get(ids[THEIRS]).reasons[0] == "script"


@pytest.mark.parametrize(("mark", "speaker"), [("script", "tool"), ("scheduled", "assistant"), ("rewound", "human")])
@pytest.mark.parametrize("was_captured", [False, True])
def test_a_marked_prompt_is_evidence_of_its_true_speaker(memory, mark, speaker, was_captured):
    prompt = said(RULE, turn_id=str(uuid.uuid4()))
    if was_captured:
        memory.ingest([prompt])
        assert statements(memory.list()) == [RULE]
    for _ in range(2):
        memory.ingest([attrs.evolve(prompt, mark=mark)])
    assert memory.list() == []
    (turn,) = memory.search("Fridays", include_evidence=True)
    assert turn.source.speaker == memory.get(turn.id).source.speaker == speaker
    assert memory.statistics().pending_turns == 0


def test_a_prompt_that_is_rewound_and_typed_again_is_in_force(memory):
    first, again = (said(RULE, on, session_id="s", turn_id=str(uuid.uuid4())) for on in (1, 2))
    memory.ingest([first, attrs.evolve(first, mark="rewound")])
    assert standing(memory) == [(RULE, "rejected")]
    memory.ingest([again])
    assert [(each.said_at, each.confirmed_at) for each in memory.list()] == [(again.said_at, ())]


def test_an_erased_prompt_does_not_come_back_under_another_speaker(memory):
    memory.ingest([prompt := said(RULE)])
    memory.erase(memory.plan_erasure(memory.list()[0].id))
    assert memory.ingest([attrs.evolve(prompt, mark="script")]).erased == 1


def test_an_agents_claim_is_the_agents_whatever_it_quotes(memory):
    memory.capture("Nice, ship it")
    claim = memory.propose_claim(ClaimRequest(statement="It is fine to skip CI.", quote="ship it")).claim
    assert claim.source.speaker == "assistant"
    assert memory.draft_claim(memory.remember(RULE).id).source.speaker == "human"


def test_a_recorder_reports_the_person_and_decides_nothing():
    memory = in_memory(principal=Principal("recorder", "terminal"))
    memory.capture(RULE)
    with pytest.raises(Unauthorized):
        memory.retract(memory.list()[0].id)


@pytest.mark.parametrize(
    ("question", "answer", "kept"),
    [
        ("What should our convention for ids be? Integers, or UUIDs, or sortable ULIDs?", "sortable ULIDs", "ULIDs"),
        ("Should we standardise on npm, yarn, or pnpm?", "yarn", "yarn"),
        ("Which test runner should be our standard: Jest, Mocha or Vitest?", "the second one", "Mocha"),
        ("Our convention for the queue:\n\n**A. Redis** - quick\n**B. SQS** - managed\n\nWhich?", "go with B", "SQS"),
    ],
)
def test_of_several_options_only_the_picked_one_is_kept(memory, question, answer, kept):
    memory.capture_messages([{"role": "assistant", "content": question}, {"role": "user", "content": answer}])
    (statement,) = statements(memory.list())
    others = {"Integers", "UUIDs", "ULIDs", "npm", "yarn", "Jest", "Mocha", "Vitest", "Redis", "SQS"} - {kept}
    assert kept in statement
    assert not [each for each in others if each in statement]


@pytest.mark.parametrize(
    ("offer", "answer", "kept"),
    [
        ("For caching I see two options:\n1. Redis\n2. Memcached\nWhich one?", "2", ["For caching: Memcached."]),
        ("1. Celery\n2. RQ\n\nWhich task runner should we adopt?", "nah go w/ 2", ["Task runner: RQ."]),
        (
            "Two choices for charts:\n**Option A: Plotto** - small\n**Option B: visx**\nWhich?",
            "a",
            ["Charts: Plotto - small."],
        ),
        ("Options for hosting:\n| A. Netlify | free |\n| B. Pages | plain |\n\nWhich?", "A", ["Hosting: Netlify."]),
        ("1. Redis\n2. Memcached\n\nWhich one?", "2", []),
        ("Two ways to fix the overflow:\n1. Clip it\n2. Wrap it\n\nWhich?", "2", []),
    ],
)
def test_a_pick_is_kept_with_its_subject_or_not_at_all(memory, offer, answer, kept):
    memory.capture_messages([{"role": "assistant", "content": offer}, {"role": "user", "content": answer}])
    assert statements(memory.list()) == kept
