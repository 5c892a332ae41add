"""Text to token ids, through the `tokenizers` library.

The library is slow to load a vocabulary: a multilingual Unigram one takes it about a second and 250 MB. So a text may
get a tokenizer that is narrowed to the pieces that occur in it, which splits it the same way.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from carpeos_adapters.models.onnx.spec import TOKENIZER

Tokens = NDArray[np.int64]
Definition = dict[str, Any]
Encoder = Callable[[str], Any]

_PIECES, _PIECE_FACTS = "pieces.npy", "piece-facts.npy"
# The templates name the start and end marks by id, so the first ids keep their places in every small vocabulary.
_RESERVED_IDS = 4
# SentencePiece's longest piece. Clipping a text to this many characters a token loses nothing that would be read.
_LONGEST_PIECE = 16
# Texts share most of their words, so they share a narrowed vocabulary, as far as it takes little memory.
_TEXTS_TOGETHER = 64
_FEW_TEXTS = 4
_WORD_START, _BYTE_LEVEL_SPACE = "▁", "Ġ"
_AT_WORD_STARTS = {"type": "Metaspace", "replacement": _WORD_START, "prepend_scheme": "never", "split": True}
# Under this vocabulary an id is a byte, so a tokenizer spells out the text as its model would be given it.
# The high scores keep a text that itself says "<0x41>" from being read as that one byte.
_BYTES = {
    "type": "Unigram",
    "vocab": [*((f"<0x{byte:02X}>", 100.0) for byte in range(256)), ("<unk>", 100.0)],
    "unk_id": 256,
    "byte_fallback": True,
}


def write_tokenizer(definition: str, folder: Path) -> None:
    parsed = json.loads(definition)
    model = parsed["model"]
    if "unk_id" in model:
        vocabulary = model["vocab"]
        pieces = np.array([piece.encode() for piece, _ in vocabulary])
        order = np.argsort(pieces)
        facts = np.array([(number, vocabulary[number][1]) for number in order], [("id", "i4"), ("score", "f8")])
        np.save(folder / _PIECES, pieces[order])
        np.save(folder / _PIECE_FACTS, facts)
        parsed |= {"added_tokens": [], "model": model | {"vocab": vocabulary[:_RESERVED_IDS]}}
    (folder / TOKENIZER).write_text(json.dumps(parsed), encoding="utf-8")


class Splitter:
    def __init__(self, folder: Path, max_tokens: int) -> None:
        self._most_characters = max_tokens * _LONGEST_PIECE
        definition = json.loads((folder / TOKENIZER).read_bytes())
        is_unigram = "unk_id" in definition["model"]
        self._split = _Unigram(definition, max_tokens, folder) if is_unigram else _Subwords(definition, max_tokens)

    def split(self, texts: Sequence[str]) -> list[Tokens]:
        # The library refuses lone surrogates.
        return self._split([text[: self._most_characters].encode(errors="replace").decode() for text in texts])


class _Subwords:
    """WordPiece or byte pairs. Narrowed at first, for one search or one turn. For more, the whole is quicker."""

    def __init__(self, definition: Definition, max_tokens: int) -> None:
        self._definition = definition
        self._max_tokens = max_tokens
        self._is_unused = True

    def __call__(self, texts: list[str]) -> list[Tokens]:
        # Of plain text, the normaliser changes only the case.
        is_plain = len(texts) <= _FEW_TEXTS and all(text.isascii() and text.isprintable() for text in texts)
        encode = self._narrowed(" ".join(texts)) if is_plain and self._is_unused else self._whole
        self._is_unused = False
        return [np.array(encode(text).ids, np.int64) for text in texts]

    @cached_property
    def _whole(self) -> Encoder:
        return _encoder(self._definition, self._max_tokens)

    def _narrowed(self, text: str) -> Encoder:
        model, marks = self._definition["model"], [token["content"] for token in self._definition["added_tokens"]]
        letters = " ".join([text, text.lower(), text.replace(" ", _BYTE_LEVEL_SPACE), *marks])
        prefix = model["continuing_subword_prefix"]
        vocabulary = {piece: at for piece, at in model["vocab"].items() if piece.removeprefix(prefix) in letters}
        narrowed = model | {"vocab": vocabulary}
        if "merges" in model:
            narrowed["merges"] = [pair for pair in model["merges"] if pair.replace(" ", "") in vocabulary]
        return _encoder(self._definition | {"model": narrowed}, self._max_tokens)


class _Unigram:
    """Always narrowed. The pieces are looked up in a sorted file."""

    def __init__(self, definition: Definition, max_tokens: int, folder: Path) -> None:
        self._definition = definition
        self._max_tokens = max_tokens
        self._spell = _encoder(definition | {"model": _BYTES, "post_processor": None}, None)
        self._pieces = np.load(folder / _PIECES, mmap_mode="r")
        self._facts = np.load(folder / _PIECE_FACTS, mmap_mode="r")

    def __call__(self, texts: list[str]) -> list[Tokens]:
        starts = range(0, len(texts), _TEXTS_TOGETHER)
        return [ids for start in starts for ids in self._together(texts[start : start + _TEXTS_TOGETHER])]

    def _together(self, texts: list[str]) -> Iterator[Tokens]:
        normalised = [bytes(self._spell(text).ids).decode() for text in texts]
        found, model = self._pieces_in(_WORD_START.join(normalised)), self._definition["model"]
        facts = self._facts[found]
        pieces = zip(map(bytes.decode, self._pieces[found].tolist()), facts["score"].tolist(), strict=True)
        narrowed = {
            "normalizer": None,
            "pre_tokenizer": _AT_WORD_STARTS,
            "model": model | {"vocab": [*model["vocab"], *pieces]},
        }
        encode = _encoder(self._definition | narrowed, self._max_tokens)
        original_ids = np.concatenate([np.arange(_RESERVED_IDS), facts["id"]])
        return (original_ids[encode(text).ids] for text in normalised)

    def _pieces_in(self, normalised: str) -> NDArray[np.intp]:
        words = {_WORD_START + word for word in normalised.split(_WORD_START)}
        spans = {
            word[start:end].encode()
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + _LONGEST_PIECE, len(word)) + 1)
        }
        wanted = np.array([span for span in spans if len(span) <= self._pieces.itemsize], self._pieces.dtype)
        positions = self._pieces.searchsorted(wanted).clip(max=len(self._pieces) - 1)
        # The spans are distinct, and so are their positions.
        found: NDArray[np.intp] = np.sort(positions[self._pieces[positions] == wanted])
        return found.compress(self._facts["id"][found] >= _RESERVED_IDS)


def _encoder(definition: Definition, max_tokens: int | None) -> Encoder:
    """tokenizers 1.0 has a new interface, and litellm still requires the old one."""
    tokenizer: Any = Tokenizer.from_str(json.dumps(definition))
    if not hasattr(tokenizer, "compile"):
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens) if max_tokens else tokenizer.no_truncation()
        return lambda text: tokenizer.encode(text)
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_tokens) if max_tokens else None
    compiled = tokenizer.compile()
    return lambda text: compiled.encode(text)
