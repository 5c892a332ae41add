import json
import math
import socket
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from carpeos.errors import ModelUnavailable
from carpeos_adapters.home.doctor.home import check_models
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.models import catalog
from carpeos_adapters.models.onnx.checkpoint import Checkpoint, read_checkpoint
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.models.onnx.spec import GRAPH, ModelSpec
from carpeos_adapters.models.onnx.tokenizer import Splitter, write_tokenizer
from carpeos_adapters.search.embedders import LocalEmbedder, open_embedder
from carpeos_adapters.search.index import HybridIndex
from carpeos_cli.commands.model import command
from tests.search.support import documents, found

WIDTH, HEADS = 32, 4
PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁use", "▁red", "is", "▁redis", "ログ", *"useridロ"]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
    "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]},
    "model": {"type": "Unigram", "unk_id": 3, "vocab": [(piece, -1.0 - n / 10) for n, piece in enumerate(PIECES)]},
}
TINY = ModelSpec(name="tiny-1", purpose="tests", repository="example/tiny")


def tiny_tensors():
    random = np.random.default_rng(0)
    shapes = {
        "embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": (64, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
        "classifier.weight": (1, WIDTH),
    }
    dense = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in (f"encoder.layer.0.{part}" for part in (*dense, "intermediate.dense", "output.dense")):
        shapes |= {f"{name}.weight": (WIDTH, WIDTH), f"{name}.bias": (WIDTH,)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    return {
        name: random.normal(name.endswith("Norm.weight"), 0.2, shape).astype("f4") for name, shape in shapes.items()
    }


def reference_states(tensors, ids):
    """BERT in float numpy."""

    def dense(name, x):
        return x @ tensors[f"encoder.layer.0.{name}.weight"].T + tensors[f"encoder.layer.0.{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        tensors[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    x = norm("embeddings", word[ids] + position[: len(ids)] + kind[0])
    q, k, v = (dense(f"attention.self.{part}", x).reshape(len(ids), HEADS, -1) for part in ("query", "key", "value"))
    weights = np.exp(np.einsum("ihd,jhd->hij", q, k) / math.sqrt(WIDTH / HEADS))
    attended = np.einsum("hij,jhd->ihd", weights / weights.sum(2, keepdims=True), v).reshape(len(ids), -1)
    x = norm("encoder.layer.0.attention.output", x + dense("attention.output.dense", attended))
    wide = dense("intermediate.dense", x)
    return norm(
        "encoder.layer.0.output", x + dense("output.dense", wide * (1 + np.vectorize(math.erf)(wide / 2**0.5)) / 2)
    )


@pytest.fixture
def source(tmp_path, monkeypatch):
    folder = tmp_path / "tiny"
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": 1, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert"} | sizes))
    save_file({f"bert.{name}": value for name, value in tiny_tensors().items()}, folder / "model.safetensors")
    monkeypatch.setattr(catalog, "MODELS", (TINY,))
    return tmp_path


def original_ids(source, text):
    tokenizer = Tokenizer.from_file(str(source / "tiny" / "tokenizer.json"))
    return (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode(text).ids


def test_a_prepared_model_computes_what_bert_does(source):
    catalog.download_all(source)
    (states,) = LocalModel(TINY, 64).run(["use redis"], lambda states: states)
    assert states == pytest.approx(reference_states(tiny_tensors(), original_ids(source, "use redis")), abs=0.1)


def test_robertas_positions_count_from_after_the_padding(source):
    tensors, config = tiny_tensors(), source / "tiny" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"model_type": "roberta", "pad_token_id": 1}))
    save_file({f"roberta.{name}": value for name, value in tensors.items()}, source / "tiny" / "model.safetensors")
    name = "embeddings.position_embeddings.weight"
    np.testing.assert_array_equal(read_checkpoint(source / "tiny").tensors[name], tensors[name][2:])


def test_a_result_does_not_depend_on_its_batch(source):
    catalog.download_all(source)
    model = LocalModel(TINY, 64)
    batch = model.run(["red", "use redis", "\ud800", "is " * 100_000, ""], np.ndarray.tolist)
    assert batch[1:2] == model.run(["use redis"], np.ndarray.tolist)


@pytest.mark.parametrize("text", ["Use Redis", "ログ is red", "unknown 🙂", "is <0xff> <0xFF>", ""])
def test_a_narrowed_vocabulary_gives_the_same_ids(source, text):
    catalog.download_all(source)
    for others in ([], ["use redis", "ログ"]):
        assert Splitter(TINY.folder, 64).split([text, *others])[0].tolist() == original_ids(source, text)


@pytest.mark.parametrize("text", ["Use Redis", "use #2, ##is", "[SEP] red", "Usé", "use\x00s", "unknown", ""])
def test_the_first_text_is_split_into_word_pieces_like_any_later_one(tmp_path, text):
    pieces = ["unused", "[UNK]", "[CLS]", "[SEP]", "other", "use", "red", "##is", "##s", "is", "#", "2", ","]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False) | {"special": True}
    definition = TOKENIZER | {
        "added_tokens": [{"id": number, "content": pieces[number], **flags} for number in (1, 2, 3)],
        "normalizer": {"type": "BertNormalizer", "strip_accents": None}
        | dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True),
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: number for number, piece in enumerate(pieces)},
        },
    }
    write_tokenizer(json.dumps(definition), tmp_path)
    splitter = Splitter(tmp_path, 64)
    assert splitter.split([text])[0].tolist() == splitter.split([text])[0].tolist()


def test_trained_tensors_can_be_merged_in(source, monkeypatch):
    def adjust(original):
        tensors = {**original.tensors, "head.bias": np.ones(2, "f4")}
        return Checkpoint(config=original.config, tokenizer=original.tokenizer, tensors=tensors)

    tuned = ModelSpec(name="tuned-1", purpose="tests", repository="example/tiny", adjust=adjust)
    monkeypatch.setattr(catalog, "MODELS", (tuned,))
    catalog.download_all(source)
    assert set(LocalModel(tuned, 64).head) == {"classifier.weight", "head.bias"}


def test_the_command_prepares_only_what_is_missing(source, tmp_path, monkeypatch):
    def prepared(*flags):
        return json.loads(CliRunner().invoke(command, ["download", "--from", source, "--json", *flags]).stdout)[
            "prepared"
        ]

    monkeypatch.setenv("CARPEOS_MODELS", str(tmp_path / "chosen"))
    assert "missing" in CliRunner().invoke(command, ["list"]).stdout
    assert (prepared(), prepared(), prepared("--force")) == (["tiny-1"], [], ["tiny-1"])
    assert (tmp_path / "chosen" / "tiny-1" / GRAPH).is_file()


def test_one_missing_model_is_named_and_does_not_stop_the_others(source, monkeypatch):
    monkeypatch.setattr(catalog, "MODELS", (ModelSpec(name="gone-1", purpose="tests", repository="example/gone"), TINY))
    with pytest.raises(ModelUnavailable, match="has no folder gone"):
        catalog.download_all(source)
    assert catalog.missing() == ["gone-1"]


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_half_copied_source_prepares_nothing(source, name):
    path = source / "tiny" / name
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(ModelUnavailable, match="tiny"):
        catalog.download_all(source)
    assert catalog.missing() == ["tiny-1"]


def test_another_family_of_model_is_refused(source):
    (source / "tiny" / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelUnavailable, match="BERT"):
        read_checkpoint(source / "tiny")


@pytest.mark.parametrize("name", [GRAPH, "tokenizer.json", "words.npy", "head.npz", "pieces.npy"])
def test_a_model_that_does_not_load_is_reported_and_a_download_mends_it(source, name):
    def state():
        [listed] = json.loads(CliRunner().invoke(command, ["list", "--json"]).stdout)["models"]
        [check] = check_models(Launcher(str(source / "home")))
        return listed["ready"], CliRunner().invoke(command, ["list"]).stdout.split()[0], check.status

    catalog.download_all(source)
    (TINY.folder / name).write_bytes(b"damaged")
    assert state() == (False, "broken", "failure")
    assert catalog.download_all(source) == ["tiny-1"]
    assert state() == (True, "ready", "ok")


def test_a_library_that_cannot_run_the_model_is_reported_and_words_still_work(source, cache, monkeypatch, caplog):
    monkeypatch.setattr("carpeos_adapters.models.onnx.tokenizer.Tokenizer", object)
    with pytest.raises(ModelUnavailable, match="AttributeError"):
        catalog.download_all(source)
    index = HybridIndex(cache, LocalEmbedder(TINY))
    index.update("evidence", "1", documents("use redis"))
    assert (index.enrich(), index.enrich(), found(index, "redis")) == (1, 1, ["use redis"])
    assert caplog.text.count("does not load") == 1


@pytest.mark.parametrize(
    ("variable", "scheme"), [("ALL_PROXY", "socks5"), ("https_proxy", "socks5h"), ("all_proxy", "socks")]
)
def test_a_download_goes_through_a_socks_proxy(machine, variable, scheme):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(60)
        address = f"127.0.0.1:{proxy.getsockname()[1]}"
        direct = {name: value for name, value in machine.env.items() if not name.lower().endswith("_proxy")}
        environment = direct | {variable: f"{scheme}://{address}", "HF_ENDPOINT": f"https://{address}"}
        with subprocess.Popen([sys.executable, "-m", "carpeos_cli", "model", "download"], env=environment) as download:
            try:
                with proxy.accept()[0] as client:
                    assert client.recv(1) == b"\x05"
            finally:
                download.kill()


def test_there_is_no_local_model_before_a_download():
    assert open_embedder() is None
