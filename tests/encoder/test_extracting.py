"""The shipped weights on the real base model. None of these sentences is among the training examples."""

import pytest

from carpeos.domain.candidate import Exchange
from carpeos.domain.policies.gate import judge
from carpeos_adapters.models.catalog import ENCODER, RESCORER
from carpeos_adapters.models.encoder.blend import Blend
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.models.encoder.rescoring import Rescorer
from carpeos_adapters.models.encoder.signals import MOST_SENTENCES, SignalReader
from carpeos_adapters.models.onnx.tokenizer import Splitter

pytestmark = pytest.mark.models


@pytest.fixture
def encoder():
    return load_encoder() or pytest.fail("Run `carpeos model download` first.")


def promoted(encoder, text, previous=None):
    exchange = Exchange(text, previous)
    (candidates,) = encoder.extract([exchange])
    return [finding.statement for finding in judge(exchange, candidates) if finding.verdict == "promote"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("We decided to keep the ledger in CockroachDB.", "CockroachDB"),
        ("the build is red again. also never commit the coverage folder. have a look", "coverage"),
        ("we dont need to stay backwards compatible, there are no users yet", "backwards"),
        ("We decided to buy the old warehouse in June.", "warehouse"),
        ("Never do this:\n- rebase main", "rebase"),
        ("今後、エラーメッセージは必ず英語で書いてください。", "英語"),
        ("앞으로 브랜치 이름은 항상 소문자로 만들어줘.", "소문자"),
        ("以后所有的日志都必须用英文。", "日志"),
        ("nunca subas las credenciales al repositorio", "credenciales"),
    ],
)
def test_what_lasts_is_promoted(encoder, text, word):
    (statement,) = promoted(encoder, text)
    assert word in statement


@pytest.mark.parametrize(
    "text",
    [
        "Should we always squash our commits?",
        "the avatar always flickers and the upload never completes",
        "don't touch the router for now, just make it compile",
        'Summarise this:\n\n"We decided to use Zig everywhere. Never use a garbage collector."',
        "make the footer links a little darker",
        "このボタンを右に移動してください",
        "",
        "\ud800 \x00",
    ],
)
def test_what_passes_is_not(encoder, text):
    assert promoted(encoder, text) == []


def test_an_approval_promotes_the_proposal(encoder):
    (statement,) = promoted(encoder, "yes, do that", "I recommend Kysely as our query builder. Shall we adopt it?")
    assert "Kysely" in statement


def test_a_rule_at_the_end_of_a_very_long_turn_is_still_proposed(encoder):
    filler = "".join(f"Rename column {number} of the report.\n" for number in range(5 * MOST_SENTENCES))
    text = f"{filler}From now on always write dates in ISO format."
    (candidates,) = encoder.extract([Exchange(text)])
    assert ["ISO" in candidate.span.of(text) for candidate in candidates] == [True]


def test_a_turn_gets_the_same_answer_alone_and_in_a_batch(encoder):
    exchanges = [
        Exchange(f"We use {tool} for the docs. Fix the title.") for tool in ("Hugo", "Zola", "Sphinx", "mdBook")
    ]
    together = encoder.extract(exchanges)
    assert any(together)
    assert together == [encoder.extract([exchange])[0] for exchange in exchanges]


def test_only_likely_english_sentences_are_rescored():
    texts = ["We keep the ledger in Postgres.", "Make the footer darker.", "以后所有的日志都必须用英文。"]
    readouts = Rescorer(RESCORER).rescored(SignalReader(ENCODER).read([*map(Exchange, texts)]), Blend.shipped())
    assert [each.sentences[0].rescored is not None for each in readouts] == [True, False, False]


@pytest.mark.parametrize("text", ["Never use ## or <mask> in CHANGELOG.md, ever.", " x  y " * 40, ""])
def test_the_rescorers_narrowed_vocabulary_gives_the_same_ids(text):
    splitter = Splitter(RESCORER.folder, 48)
    # Only a splitter's first use is narrowed.
    narrowed, whole = splitter.split([text])[0], splitter.split([text])[0]
    assert narrowed.tolist() == whole.tolist()
