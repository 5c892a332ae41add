"""Fits the rotation that lays the multilingual embedder's vectors over the English embedder's.

    python training/align_embedders.py PROMPTS.jsonl

Both models read the same English sentences, taken from the `text` of each line, and the orthogonal Procrustes
solution between the two sets of vectors is written to the package. No labels are used. After refitting, give
`catalog.MULTILINGUAL_EMBEDDER` a new name, so that stored vectors are made again.
"""

import json
import random
import re
import sys
from pathlib import Path

import numpy as np

from carpeos_adapters.models import catalog
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.search.embedders import ALIGNMENT, MAX_TOKENS, pooled
from carpeos_adapters.search.language import language_of

SENTENCES = 5000


def main(prompts: Path) -> None:
    with prompts.open(encoding="utf-8") as lines:
        pieces = {piece for line in lines for piece in re.split(r"(?<=[.!?])\s+|\n", json.loads(line)["text"][:600])}
    sentences = sorted(piece for piece in pieces if 15 <= len(piece) <= 140 and language_of(piece) == "english")
    sentences = random.Random(0).sample(sentences, min(SENTENCES, len(sentences)))
    english, multilingual = (
        np.array(LocalModel(spec, MAX_TOKENS).run(sentences, pooled))
        for spec in (catalog.EMBEDDER, catalog.MULTILINGUAL_EMBEDDER)
    )
    left, _, right = np.linalg.svd(multilingual.T @ english)
    np.save(ALIGNMENT, (left @ right).astype(np.float16))
    agreement = (multilingual @ left @ right * english).sum(axis=1).mean()
    print(f"{len(sentences)} sentences, mean cosine {agreement:.2f} after the rotation")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
