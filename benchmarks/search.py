"""Search time and memory at three sizes, beside SQLite FTS5 and a plain numpy scan of the same turns.

    python benchmarks/search.py [TURNS ...]

Needs `carpeos model download`. The text is generated. Queries go through the real model, and their embedding counts
towards CarpeOS and the numpy scan alike. Turns get mixtures of real vectors, as embedding them would take an hour.
"""

import json
import os
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

import numpy as np

from carpeos.domain.turn import Speaker, Turn
from carpeos.ports import Embedder
from carpeos_adapters.arrays import unit
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.models import catalog
from carpeos_adapters.search import hnsw
from carpeos_adapters.search.embedders import open_embedder
from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.search.language import STOP_WORDS
from carpeos_adapters.wiring import open_memory

TOPICS, QUERIES, COLD_RUNS = 300, 200, 7
START = datetime(2026, 3, 2, tzinfo=UTC)


class Language:
    """English words with a long tail of rare ones, and topics of five words each."""

    def __init__(self) -> None:
        vocabulary = json.loads((catalog.EMBEDDER.folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self.words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 1]
        self.frequencies = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.dice = random.Random(0)
        self.topics = [self.dice.sample(self.words[500:8000], 5) for _ in range(TOPICS)]

    def prose(self, words: int) -> str:
        return " ".join(self.dice.choices(self.words, cum_weights=self.frequencies, k=words))

    def subject(self, topic: int) -> str:
        return " ".join(self.dice.sample(self.topics[topic % TOPICS], 2))

    def turn(self, number: int) -> Turn:
        subject = self.subject(number // 20)
        text = f"{subject} {self.prose(self.dice.randint(10, 90))} in src/part_{self.dice.randrange(20_000)}.py"
        speaker: Speaker = "assistant"
        if number % 50 == 0:
            speaker, text = "human", f"We decided to use {self.prose(2)} for the {subject} service."
        return Turn(
            text=text, speaker=speaker, session_id=f"s{number // 20}", said_at=START + timedelta(minutes=number)
        )

    def query(self) -> str:
        return f"{self.subject(self.dice.randrange(TOPICS))} {self.prose(6)}"


class Mixtures:
    """Stands in for the model on stored text: the real vectors of the topics that a text touches, plus noise."""

    def __init__(self, real: Embedder, topics: Sequence[Sequence[str]]) -> None:
        self.name = real.name
        vectors = np.array(real.embed([" ".join(topic) for topic in topics]), np.float32)
        self.by_word = {word: vector for topic, vector in zip(topics, vectors, strict=True) for word in topic}

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> list[Sequence[float]]:
        vectors = []
        for text in texts:
            noise = np.random.default_rng(zlib.crc32(text.encode())).normal(0, 0.1, 384).astype(np.float32)
            vectors.append(
                unit(sum((self.by_word[word] for word in text.split() if word in self.by_word), noise)).tolist()
            )
        return vectors


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def p95(search: Callable[[str], object], queries: Sequence[str]) -> float:
    return quantiles((milliseconds(partial(search, query)) for query in queries), n=20)[-1]


def fill(home: Path, turns: Sequence[Turn], mixtures: Mixtures) -> None:
    with patch.dict(os.environ, CARPEOS_MODELS=str(home / "no-models")):
        zone = open_storage(ZoneFolder(str(home), DEFAULT_ZONE))
        with open_memory(home) as memory:
            memory.ingest(turns)
            memory.form()
            memory.update_index()
    HybridIndex(zone.cache, mixtures).enrich()


def warm(home: Path, queries: Sequence[str], with_graphs: bool) -> tuple[float, float, list[set[str]]]:
    """In a process of its own: p95 of the whole `Memory.search`, peak megabytes, and the results."""
    if not with_graphs:
        hnsw.SEARCHES_BEFORE_LOADING = sys.maxsize
    with open_memory(home) as memory:
        search = partial(memory.search, include_evidence=True)
        results = [{hit.id for hit in search(query)} for query in queries[:100]]
        return p95(search, queries), peak_megabytes(), results[50:]


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():
        # On Linux, `ru_maxrss` starts from the parent's.
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def cold(home: Path, query: str) -> dict[str, float]:
    search = ["-m", "carpeos_cli", "memory", "search", query, "--json", "--home", str(home)]
    commands = {"bare": ["-c", "pass"], "memories": search, "evidence": [*search, "--include-evidence"]}
    run = partial(subprocess.run, capture_output=True, check=True)
    rounds = [
        {name: milliseconds(partial(run, [sys.executable, *arguments])) for name, arguments in commands.items()}
        for _ in range(COLD_RUNS)
    ]
    return {name: median(each[name] for each in rounds) for name in commands}


def fts5(texts: Sequence[str], queries: Sequence[str]) -> float:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize=porter)")
    database.executemany("INSERT INTO turns VALUES (?)", [(text,) for text in texts])
    statement = "SELECT text FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
    # Without stop words, as in CarpeOS: with them FTS5 is several times slower.
    return p95(lambda query: database.execute(statement, [any_of(query)]).fetchall(), queries)


def any_of(query: str) -> str:
    return " OR ".join(f'"{word}"' for word in query.split() if word not in STOP_WORDS)


def numpy_scan(texts: Sequence[str], queries: Sequence[str], real: Embedder, mixtures: Mixtures) -> float:
    matrix = np.array([mixtures.embed([text])[0] for text in texts], np.float32)
    return p95(lambda query: np.argpartition(matrix @ np.array(real.embed([query])[0], np.float32), -10), queries)


def measure(size: int, language: Language, real: Embedder, mixtures: Mixtures) -> dict[str, str]:
    turns = [language.turn(number) for number in range(size)]
    texts, queries = [turn.text for turn in turns], [language.query() for _ in range(QUERIES)]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        fill(home, turns, mixtures)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            wait, megabytes, results = pool.submit(warm, home, queries, True).result()
            scan_wait, scan_megabytes, exact = pool.submit(warm, home, queries, False).result()
        starts = cold(home, queries[0])
    agreement = sum(len(a & b) for a, b in zip(results, exact, strict=True)) / sum(map(len, exact))
    return {
        "CarpeOS, warm p95": f"{wait:.1f} ms",
        "  with the scan alone": f"{scan_wait:.1f} ms",
        "  results shared with the scan": f"{agreement:.1%}",
        "SQLite FTS5, warm p95": f"{fts5(texts, queries):.1f} ms",
        "numpy scan, warm p95": f"{numpy_scan(texts, queries, real, mixtures):.1f} ms",
        "Peak memory": f"{megabytes:.0f} MB",
        "  with the scan alone ": f"{scan_megabytes:.0f} MB",
        "python -c pass": f"{starts['bare']:.0f} ms",
        "Cold CLI search": f"{starts['memories'] / starts['bare']:.0f} x",
        "  with evidence": f"{starts['evidence'] / starts['bare']:.0f} x",
    }


def main() -> None:
    real = open_embedder()
    if real is None:
        sys.exit("Run `carpeos model download` first.")
    sizes = [int(size) for size in sys.argv[1:]] or [1_000, 10_000, 100_000]
    language = Language()
    mixtures = Mixtures(real, language.topics)
    columns = [measure(size, language, real, mixtures) for size in sizes]
    print(f"{'Turns':32}", *(f"{size:>10,}" for size in sizes))
    for label in columns[0]:
        print(f"{label:32}", *(f"{column[label]:>10}" for column in columns))


if __name__ == "__main__":
    main()
