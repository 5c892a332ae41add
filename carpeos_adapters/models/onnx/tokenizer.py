"""Text to token ids, through the `tokenizers` library.

Loading a multilingual Unigram vocabulary takes the library about a second and 250 MB. So such a vocabulary is kept
as a sorted file, and each text gets a tokenizer with only the pieces that occur in it, which splits it the same way.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from carpeos_adapters.models.onnx.spec import TOKENIZER

Text = str | tuple[str, str]
Tokens = tuple[NDArray[np.int64], NDArray[np.int64]]
"""Ids, and for each whether it belongs to the first or second text of a pair."""

_PIECES, _PIECE_FACTS = "pieces.npy", "piece-facts.npy"
# The templates name the start and end marks by id, so the first ids keep their places in every small vocabulary.
_RESERVED_IDS = 4
# SentencePiece's longest piece. Clipping a text to this many characters a token loses nothing that would be read.
_LONGEST_PIECE = 16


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
        self._max_tokens = max_tokens
        self._base: Any = Tokenizer.from_file(str(folder / TOKENIZER))
        self._base.no_padding()
        self._base.enable_truncation(max_tokens)
        self._is_narrowed = isinstance(self._base.model, Unigram)
        if self._is_narrowed:
            self._reserved = json.loads((folder / TOKENIZER).read_bytes())["model"]
            self._pieces = np.load(folder / _PIECES, mmap_mode="r")
            self._facts = np.load(folder / _PIECE_FACTS, mmap_mode="r")

    def split(self, text: Text) -> Tokens:
        # The library refuses lone surrogates.
        parts = [
            part[: self._max_tokens * _LONGEST_PIECE].encode(errors="replace").decode()
            for part in ((text,) if isinstance(text, str) else text)
        ]
        tokenizer, original_ids = self._narrowed(parts) if self._is_narrowed else (self._base, None)
        encoding = tokenizer.encode(*parts)
        ids = np.array(encoding.ids, np.int64)
        return ids if original_ids is None else original_ids[ids], np.array(encoding.type_ids, np.int64)

    def _narrowed(self, texts: Sequence[str]) -> tuple[Any, NDArray[np.int64]]:
        found = self._pieces_in(texts)
        facts = self._facts[found]
        vocabulary = [(piece, score) for piece, score in self._reserved["vocab"]]
        vocabulary += zip(map(bytes.decode, self._pieces[found].tolist()), facts["score"].tolist(), strict=True)
        tokenizer = Tokenizer(Unigram(vocabulary, self._reserved["unk_id"], byte_fallback=False))
        for step in ("normalizer", "pre_tokenizer", "post_processor"):
            setattr(tokenizer, step, getattr(self._base, step))
        tokenizer.enable_truncation(self._max_tokens)
        return tokenizer, np.concatenate([np.arange(_RESERVED_IDS), facts["id"]])

    def _pieces_in(self, texts: Sequence[str]) -> NDArray[np.intp]:
        normalised = map(self._base.normalizer.normalize_str, texts) if self._base.normalizer else texts
        words = {word for text in normalised for word, _ in self._base.pre_tokenizer.pre_tokenize_str(text)}
        spans = {
            word[start:end].encode()
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + _LONGEST_PIECE, len(word)) + 1)
        }
        wanted = np.array([span for span in spans if len(span) <= self._pieces.itemsize], self._pieces.dtype)
        positions = self._pieces.searchsorted(wanted).clip(max=len(self._pieces) - 1)
        found: NDArray[np.intp] = np.unique(positions[self._pieces[positions] == wanted])
        return found
