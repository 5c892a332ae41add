"""A model reads whole sessions."""

from datetime import date

import attrs
import pytest

from carpeos import Place
from carpeos.domain.excerpt import ReaderNote, ReaderReply
from carpeos.errors import ModelUnavailable
from carpeos_adapters import in_memory
from tests.core.talk import said, standing

SWIPE = ("page the gallery with swiper", "The gallery is paged with Swiper.")
OWN_PAGING = "write our own paging for the gallery"


@attrs.define(eq=False)
class Model:
    """Notes each quote that it finds. `replaces` and `repeats` give statements, which it turns into labels."""

    wanted: list = attrs.Factory(list)
    script: list = attrs.Factory(list)
    """Replies or errors, for the first calls."""
    calls: list = attrs.Factory(list)
    name = "fake"

    def notes(self, quote, statement, **fields):
        self.wanted.append({"quote": quote, "statement": statement, "kind": "decision", "sure": True} | fields)
        return self

    def read(self, excerpts, memories):
        turns = [turn for excerpt in excerpts for turn in excerpt]
        self.calls.append((excerpts, memories))
        if step := self.script and self.script.pop(0):
            if isinstance(step, Exception):
                raise step
            return step
        labels, notes = {each.statement: each.label for each in memories}, []
        for turn, fields in ((turn, fields) for turn in turns for fields in self.wanted):
            if turn.is_new and fields["quote"] in turn.person:
                links = {
                    name: tuple(labels.get(each, each) for each in fields.get(name, ()))
                    for name in ("replaces", "repeats")
                }
                notes.append(ReaderNote(turn=turn.number, label=f"n{len(notes)}", **fields | links))
                labels[fields["statement"]] = notes[-1].label
        return ReaderReply(tuple(notes), len(turns))

    def __call__(self, _provider):
        return self

    @property
    def sent(self):
        return [[turn.person for excerpt in excerpts for turn in excerpt] for excerpts, _ in self.calls]


def test_a_statement_is_the_models_and_the_quote_the_persons(memory):
    memory.ingest([said("hm. page the gallery with swiper")])
    formed = memory.read_sessions(Model().notes(*SWIPE))
    [record] = memory.list()
    assert (record.statement, record.source.quote, record.worded_by) == (SWIPE[1], SWIPE[0], "model")
    assert (formed.promoted, formed.pending, record.policy) == (1, 0, "reader_v1")


@pytest.mark.parametrize("in_one_call", [True, False])
def test_a_request_ends_a_rule_without_becoming_one(memory, in_one_call):
    model = Model().notes(*SWIPE).notes(OWN_PAGING, "The gallery gets its own paging.", kind=None, replaces=[SWIPE[1]])
    for turns in [[said(SWIPE[0]), said(OWN_PAGING, 2)]] if in_one_call else [[said(SWIPE[0])], [said(OWN_PAGING, 2)]]:
        memory.ingest(turns)
        memory.read_sessions(model)
    [old] = memory.list(status="outdated")
    assert (memory.list(), memory.brief(), memory.get(old.replaced_by).source.quote) == ([], "", OWN_PAGING)
    memory.ingest([said(SWIPE[0], 3)])
    memory.read_sessions(model)
    assert [each.statement for each in memory.list()] == [SWIPE[1]]


@pytest.mark.parametrize("undo", ["keep both", "forget"])
def test_a_person_can_undo_a_reversal(memory, undo):
    memory.ingest([said(SWIPE[0]), said(OWN_PAGING, 2)])
    memory.read_sessions(Model().notes(*SWIPE).notes(OWN_PAGING, "", kind=None, replaces=[SWIPE[1]]))
    [old] = memory.list(status="outdated")
    if undo == "forget":
        memory.erase(memory.plan_erasure(old.replaced_by))
    else:
        memory.keep_both(old.id, old.replaced_by)
    assert [each.statement for each in memory.list()] == [SWIPE[1]]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (OWN_PAGING, {"sure": False}),
        (OWN_PAGING, {"replaces": ["m7"]}),
        (f"suppose we {OWN_PAGING}", {}),
        (f"on this branch {OWN_PAGING}", {}),
        (f"{OWN_PAGING} until Friday", {}),
    ],
)
def test_a_doubtful_or_limited_reversal_ends_nothing(memory, text, fields):
    memory.ingest([said(SWIPE[0]), said(text, 2)])
    memory.read_sessions(Model().notes(*SWIPE).notes(OWN_PAGING, "", **{"kind": None, "replaces": [SWIPE[1]]} | fields))
    assert [each.statement for each in memory.list()] == [SWIPE[1]]


def test_words_about_something_else_do_not_lift_a_safeguard(memory):
    rule = memory.remember("Never force-push to main.").statement
    memory.capture("tidy the changelog")
    memory.read_sessions(Model().notes("tidy the changelog", "", kind=None, replaces=[rule]))
    assert [each.statement for each in memory.list()] == [rule]


def test_a_retelling_in_other_words_confirms(memory):
    memory.ingest([said(SWIPE[0]), said("I told you, the slides come from swiper", 2)])
    again = ("the slides come from swiper", "The slides come from Swiper.")
    memory.read_sessions(Model().notes(*SWIPE).notes(*again, repeats=[SWIPE[1]]))
    assert [(each.statement, len(each.confirmed_at)) for each in memory.list()] == [(SWIPE[1], 1)]


def test_a_note_that_was_not_sure_is_shown_again_and_so_can_be_retold(memory):
    again = ("the slides come from swiper", "The slides come from Swiper.")
    model = Model().notes(*SWIPE, sure=False).notes(*again, repeats=[SWIPE[1]])
    memory.ingest([said(SWIPE[0])])
    memory.read_sessions(model)
    assert [each.status for each in memory.list(status="all")] == ["held"]
    memory.ingest([said(again[0], 2)])
    memory.read_sessions(model)
    assert [each.is_tentative for each in model.calls[-1][1]] == [True]
    assert [each.statement for each in memory.list()] == [again[1]]


@pytest.mark.parametrize(("sure", "statuses"), [(True, ["held"]), (False, [])])
def test_a_detail_of_one_feature_is_not_in_force_or_shown_again(memory, sure, statuses):
    model = Model().notes(*SWIPE, is_narrow=True, sure=sure)
    for turn in said(SWIPE[0]), said("now fix the gallery test", 2):
        memory.ingest([turn])
        memory.read_sessions(model)
    assert [each.status for each in memory.list(status="all")] == statuses
    assert not model.calls[-1][1]


def test_a_detail_that_the_person_makes_a_rule_is_in_force(memory):
    rule = "From now on the gallery always pages with Swiper."
    memory.ingest([said(rule)])
    memory.read_sessions(Model().notes(rule, SWIPE[1], is_narrow=True))
    assert [each.statement for each in memory.list()] == [SWIPE[1]]


def test_a_reversal_that_only_the_rules_see_is_put_to_the_person(memory):
    rules = ["Use MySQL for carts.", "Use Postgres for carts."]
    memory.ingest([said(rules[0]), said(rules[1], 2)])
    memory.read_sessions(Model().notes(rules[0], rules[0]).notes(rules[1], rules[1]))
    assert [bool(each.conflicts_with) for each in memory.list()] == [True, True]


@pytest.mark.parametrize(
    ("fields", "status", "reach"),
    [
        ({"path": "apps/web"}, "active", {"path": "apps/web"}),
        ({"branch": "v2", "until": date(2999, 1, 1)}, "active", {"branch": "v2"}),
        ({"until": date(2026, 3, 9)}, "expired", None),
        ({"path": "apps/admin"}, "held", None),
        ({"until": date(2020, 1, 1)}, "held", None),
    ],
)
def test_a_limit_counts_if_the_turn_bears_it_out(memory, fields, status, reach):
    memory.ingest([said(f"for apps/web and v2, {SWIPE[0]}")])
    memory.read_sessions(Model().notes(*SWIPE, **fields))
    [record] = memory.list(status="all", all_projects=True)
    assert (record.status, record.applies_to and record.applies_to.to_json()) == (status, reach)


def test_a_history_is_read_oldest_first_in_few_calls_that_it_alone_decides():
    def calls():
        memory, model = in_memory(), Model().notes(*SWIPE)
        memory.ingest(
            [said(f"fix bug {n}" if n else SWIPE[0], 1 + n / 100, session_id=f"s{n // 6}") for n in range(120)][::-1]
        )
        assert memory.read_sessions(model).pending == 0
        return model

    model = calls()
    assert [text for call in model.sent for text in call] == [SWIPE[0], *(f"fix bug {n}" for n in range(1, 120))]
    assert [[each.statement for each in memories] for _, memories in model.calls] == [[], [SWIPE[1]], [SWIPE[1]]]
    assert model.calls == calls().calls


def test_a_session_that_grows_is_read_on_with_a_little_of_its_past(memory):
    model = Model()
    for numbers in (range(6), [6], []):
        memory.ingest([said(f"fix bug {n}", 1 + n / 100, session_id="s") for n in numbers])
        memory.read_sessions(model)
    [_, ([excerpt], _)] = model.calls
    assert [(turn.person[-1], turn.is_new) for turn in excerpt] == [
        ("3", False),
        ("4", False),
        ("5", False),
        ("6", True),
    ]


def test_only_the_persons_masked_words_are_sent_and_few_of_the_assistants(memory):
    key, model = "sk-" + "proj-" + "Ab12Cd34Ef56Gh78Ij90Kl12Mn34Op56Qr78St90", Model()
    memory.ingest(
        [
            said("Summarise the diff.", 1, session_id="s", mark="script"),
            said("Use tabs.", 2, session_id="s", mark="rewound"),
            said("Some progress. " * 900, 3, session_id="s", speaker="assistant"),
            said(f"Deploy with {key}\n```\npasted\n```\nand then tell me about the result", 4, session_id="s"),
            said("```\npasted\n```", 5, session_id="s"),
        ]
    )
    assert memory.read_sessions(model).pending == 0
    [([[turn]], _)] = model.calls
    assert turn.person.startswith("Deploy with [secret]") and "pasted" not in turn.person and len(turn.assistant) < 900


@pytest.mark.parametrize(
    "reply",
    [
        ModelUnavailable("No."),
        ReaderReply(),
        ReaderReply((ReaderNote(turn=1, quote="use yarn", statement="Use yarn.", kind="decision", sure=True),), 1),
        ReaderReply((ReaderNote(turn=9, quote="use yarn", statement="Use yarn.", kind="decision", sure=True),), 1),
    ],
)
def test_a_failed_or_invented_reply_loses_and_overrules_nothing(memory, reply):
    memory.ingest([said("From now on always use pnpm.")])
    before = standing(memory)
    formed = memory.read_sessions(Model(script=[reply]))
    assert (standing(memory), formed.pending, type(formed.failure)) == (before, 1, ModelUnavailable)
    memory.read_sessions(Model())
    assert standing(memory) == [(before[0][0], "held")] != before


def test_what_a_reply_leaves_out_is_asked_again_and_what_was_answered_is_kept(memory):
    memory.ingest([said(f"fix bug {n}", n) for n in range(1, 4)])
    model = Model(script=[ReaderReply((), 1), ModelUnavailable("Rate-limited.")])
    assert memory.read_sessions(model).pending == 2
    assert model.sent == [["fix bug 1", "fix bug 2", "fix bug 3"], ["fix bug 2", "fix bug 3"]]


def test_each_session_goes_to_its_own_reader_and_the_rest_do_not_wait(memory):
    models = {"claude": Model(script=[ModelUnavailable("Signed out.")]), "codex": Model()}
    memory.ingest([said(f"ask {host}", n, provider=host) for n, host in enumerate(("claude", "codex", "gemini"), 1)])
    assert memory.read_sessions(models.get).pending == 1
    assert [each.sent for each in models.values()] == [[["ask claude"]], [["ask codex"]]]


def test_one_call_holds_one_project(memory):
    memory.ingest([said(SWIPE[0]), said("fix the blog", 2, place=Place(path="/code/blog"))])
    memory.read_sessions(model := Model().notes(*SWIPE))
    assert (model.sent, model.calls[1][1]) == ([[SWIPE[0]], ["fix the blog"]], [])


def test_forgetting_a_turn_takes_the_statements_that_draw_on_it(memory):
    memory.ingest([said("look at Quokkadb", 1, session_id="s"), said("ok, keep carts there", 2, session_id="s")])
    memory.read_sessions(Model().notes("keep carts there", "Keep carts in Quokkadb."))
    assert [each.statement for each in memory.list()] == ["Keep carts in Quokkadb."]
    memory.erase(memory.plan_erasure(memory.list(kind="evidence")[-1].id))
    assert memory.list() == []


def test_a_limit_of_zero_sends_nothing(memory):
    memory.ingest([said(SWIPE[0])])
    model = Model()
    assert (memory.read_sessions(model, limit=0).pending, model.sent) == (1, [])


def test_a_preview_stores_nothing(memory):
    memory.ingest([said(SWIPE[0])])
    formed = memory.read_sessions(model := Model().notes(*SWIPE), materialize=False)
    assert (formed.promoted, memory.list(), memory.unread_by(model)) == (1, [], 1)
