"""Text to token ids, through the `tokenizers` library.

Loading a multilingual Unigram vocabulary takes the library about a second and 250 MB. So such a vocabulary is kept
as a sorted file, and each text gets a tokenizer with only the pieces that occur in it, which splits it the same way.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from carpeos_adapters.models.onnx.spec import TOKENIZER

Tokens = NDArray[np.int64]

_PIECES, _PIECE_FACTS = "pieces.npy", "piece-facts.npy"
# The templates name the start and end marks by id, so the first ids keep their places in every small vocabulary.
_RESERVED_IDS = 4
# SentencePiece's longest piece. Clipping a text to this many characters a token loses nothing that would be read.
_LONGEST_PIECE = 16
_WORD_START = "▁"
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
        self._max_tokens = max_tokens
        # A whole vocabulary is left unparsed, since that takes longer than the library does to load it.
        definition = (folder / TOKENIZER).read_text(encoding="utf-8")
        self._is_narrowed = '"unk_id": ' in definition
        if self._is_narrowed:
            self._definition = json.loads(definition)
            self._spell = _encoder(json.dumps(self._definition | {"model": _BYTES, "post_processor": None}), None)
            self._pieces = np.load(folder / _PIECES, mmap_mode="r")
            self._facts = np.load(folder / _PIECE_FACTS, mmap_mode="r")
        else:
            self._encode = _encoder(definition, max_tokens)

    def split(self, text: str) -> Tokens:
        # The library refuses lone surrogates.
        text = text[: self._most_characters].encode(errors="replace").decode()
        if self._is_narrowed:
            return self._split_narrowed(bytes(self._spell(text).ids).decode())
        return np.array(self._encode(text).ids, np.int64)

    def _split_narrowed(self, normalised: str) -> Tokens:
        found, model = self._pieces_in(normalised), self._definition["model"]
        facts = self._facts[found]
        pieces = zip(map(bytes.decode, self._pieces[found].tolist()), facts["score"].tolist(), strict=True)
        narrowed = {
            "normalizer": None,
            "pre_tokenizer": _AT_WORD_STARTS,
            "model": model | {"vocab": [*model["vocab"], *pieces]},
        }
        ids: list[int] = _encoder(json.dumps(self._definition | narrowed), self._max_tokens)(normalised).ids
        return np.concatenate([np.arange(_RESERVED_IDS), facts["id"]])[ids]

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


def _encoder(definition: str, max_tokens: int | None) -> Callable[[str], Any]:
    """tokenizers 1.0 has a new interface, and litellm still requires the old one."""
    tokenizer: Any = Tokenizer.from_str(definition)
    if not hasattr(tokenizer, "compile"):
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens) if max_tokens else tokenizer.no_truncation()
        return lambda text: tokenizer.encode(text)
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_tokens) if max_tokens else None
    compiled = tokenizer.compile()
    return lambda text: compiled.encode(text)
