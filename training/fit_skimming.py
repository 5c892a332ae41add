"""Fits the matrix that takes a text's summed word vectors to the vector that the embedder gives it.

    python training/fit_skimming.py TURNS.jsonl

It is a ridge regression on the `text` of each line, which should be turns of people and of assistants in several
languages. No labels are used. Runs of random words are added, so that subjects other than software are learned too.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np

from carpeos_adapters.arrays import pack
from carpeos_adapters.models import catalog
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.models.onnx.spec import TOKENIZER
from carpeos_adapters.search.embedders import MAX_TOKENS, LocalEmbedder
from carpeos_adapters.search.skimming import WEIGHTS

RUNS, WORDS_IN_A_RUN, COMMON_WORDS = 3000, 4, 12_000
RIDGE = 0.5
# A token that the turns hardly hold is not taken to be rarer than one that they hold this often.
FEWEST_HOLDERS = 3


def main(turns: Path) -> None:
    with turns.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    vocabulary = json.loads((catalog.EMBEDDER.folder / TOKENIZER).read_bytes())["model"]["vocab"]
    english = LocalModel(catalog.EMBEDDER, MAX_TOKENS)
    holders = np.bincount(np.concatenate([np.unique(ids) for ids in english.split(texts)]), minlength=len(vocabulary))
    rarity = np.log(len(texts) / (holders + FEWEST_HOLDERS), dtype=np.float32)

    words = [word for word in vocabulary if word.isalpha() and word.isascii() and len(word) > 2][:COMMON_WORDS]
    chance = random.Random(0)
    texts += [" ".join(chance.sample(words, WORDS_IN_A_RUN)) for _ in range(RUNS)]
    embedder = LocalEmbedder(catalog.EMBEDDER, catalog.MULTILINGUAL_EMBEDDER)
    sums = embedder.skimmer.word_sums(texts, rarity)
    vectors = np.array(embedder.embed(texts), np.float32)
    matrix = np.linalg.solve(sums.T @ sums + RIDGE * np.eye(sums.shape[1]), sums.T @ vectors)
    WEIGHTS.write_bytes(pack({"rarity": rarity.astype(np.float16), "matrix": matrix.astype(np.float16)}))
    print(f"Fitted on {len(texts)} texts.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
