import zlib
from datetime import UTC, datetime

import numpy as np

from carpeos.ports import Document, Selection

MARCH = datetime(2026, 3, 2, 9, tzinfo=UTC)
EVIDENCE = Selection(evidence=True)
SYNONYMS = {"automobile": "car", "physician": "doctor"}


class BagEmbedder:
    """A sum of one random direction per word, with a few synonyms: meaning that a test can predict."""

    name = "bag"

    def __init__(self, before_embedding=None):
        self.embedded = []
        self.before_embedding = before_embedding

    def embed(self, texts, *, as_query=False):
        if not as_query:
            self.embedded += texts
            interruption, self.before_embedding = self.before_embedding, None
            if interruption:
                interruption()
        return [self.vector(text) for text in texts]

    @staticmethod
    def vector(text):
        words = [SYNONYMS.get(word, word) for word in text.lower().split()] or [""]
        total = sum(np.random.default_rng(zlib.crc32(word.encode(errors="replace"))).normal(size=384) for word in words)
        return total / np.linalg.norm(total)


def document(an_id, text, **fields):
    return Document(id=an_id, text=text, **{"said_at": MARCH} | fields)


def documents(*texts, **fields):
    return [document(text, text, **fields) for text in texts]


def found(index, query, selection=EVIDENCE, limit=10):
    return [match.id for match in index.search(query, selection, limit)]


def all_bytes(cache):
    return b"".join(cache.load(name) for name in cache.names())
