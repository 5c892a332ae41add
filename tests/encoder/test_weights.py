import hashlib
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.candidate import Exchange
from carpeos.errors import ModelUnavailable
from carpeos_adapters.models.catalog import ENCODER, MODELS, RESCORER, RESCORER_WEIGHTS, WEIGHTS
from carpeos_adapters.models.encoder.blend import SIGNALS, Blend
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.models.encoder.text import BUCKETS, phrases, plain
from carpeos_adapters.models.encoder.weights import merged, packed
from carpeos_adapters.models.onnx.checkpoint import Checkpoint
from carpeos_adapters.models.onnx.spec import GRAPH, HEAD, TOKENIZER, WORDS


def pretend_to_prepare(folder):
    folder.mkdir()
    for name in (GRAPH, HEAD, TOKENIZER, WORDS):
        (folder / name).write_bytes(b"cut short")


@pytest.mark.parametrize(("spec", "weights"), [(ENCODER, WEIGHTS), (RESCORER, RESCORER_WEIGHTS)])
def test_a_prepared_model_is_named_after_the_shipped_weights(spec, weights):
    assert spec.name.endswith(hashlib.sha256(weights.read_bytes()).hexdigest()[:8])
    assert spec in MODELS


def test_the_shipped_weights_are_small_and_fit_the_code():
    assert WEIGHTS.stat().st_size + RESCORER_WEIGHTS.stat().st_size <= 12_000_000
    with np.load(WEIGHTS) as head:
        assert head["phrases"].shape == (BUCKETS,)
    blend = Blend.shipped()
    assert len(blend.weights) == len(SIGNALS)
    assert 0 < blend.likely < blend.possible < blend.sure < 1


def test_packed_moves_merge_back_into_the_base_model(tmp_path):
    rng = np.random.default_rng(0)
    matrix, bias = np.ones((40, 30), np.float32), np.ones(40, np.float32)
    move = (rng.normal(size=(40, 4)) @ rng.normal(size=(4, 30))).astype(np.float32)
    base = Checkpoint(
        config={}, tokenizer="", tensors={"encoder.layer.3.w": matrix, "encoder.layer.3.b": bias, "pooler": bias}
    )
    np.savez(tmp_path / "w.npz", **packed({"encoder.layer.3.w": move, "encoder.layer.3.b": bias, "head": move}, rank=4))

    result = merged(base, tmp_path / "w.npz")

    np.testing.assert_allclose(result.tensors["encoder.layer.3.w"], matrix + move, atol=0.1)
    np.testing.assert_array_equal(result.tensors["encoder.layer.3.b"], 2 * bias)
    np.testing.assert_equal(result.head, {"head": move})
    assert result.config["num_hidden_layers"] == 4


def test_there_is_no_encoder_until_its_model_is_prepared(tmp_path):
    assert load_encoder() is None
    assert load_encoder(tmp_path) is None


def test_a_damaged_model_is_reported_at_first_use(tmp_path):
    pretend_to_prepare(tmp_path / ENCODER.name)
    encoder = load_encoder(tmp_path)
    assert encoder.policy.model == ENCODER.name
    with pytest.raises(ModelUnavailable, match="carpeos model download"):
        encoder.extract([Exchange("Always use pnpm.")])


def test_the_encoder_works_without_the_rescorer_and_is_outranked_once_that_is_there(tmp_path):
    pretend_to_prepare(tmp_path / ENCODER.name)
    alone = load_encoder(tmp_path).policy
    pretend_to_prepare(tmp_path / RESCORER.name)
    assert load_encoder(tmp_path).policy.rank > alone.rank


def test_asking_for_the_encoder_loads_no_engine():
    program = "import sys, carpeos_adapters.models.encoder.extractor as e; e.load_encoder(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "onnxruntime", "tokenizers", "torch"} & set(modules)


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        ("2. **Don’t** edit `src/gen/api.ts`", "don't edit @file"),
        ("- see https://example.com/a?b=1 and @README.md", "see url and @file"),
        ("3.12 is the minimum, and/or newer", "3.12 is the minimum, and/or newer"),
        ("常にＵＴＣで", "常にutcで"),
    ],
)
def test_the_models_see_a_sentence_without_what_marks_its_project(sentence, shown):
    assert plain(sentence) == shown


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_has_phrases_within_the_table(text):
    buckets = phrases(plain(text))
    assert 0 <= buckets[0] <= buckets[-1] < BUCKETS
