"""Time and peak memory of `carpeos import` on large, generated Claude Code transcripts, without local models.

python benchmarks/importing.py [--megabytes 200]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

MEMORY_LIMIT_MB = 300
START = datetime(2026, 3, 2, tzinfo=UTC)
SYLLABLES = ("ba", "cor", "dex", "fil", "gra", "hol", "jun", "ket", "lim", "mor", "nat", "pol", "ris", "sto", "tun")
# For each prompt, the characters of tool output and of the reply.
SHAPES = {"tool-heavy": (40_000, 700), "talk-heavy": (4_000, 700), "long replies": (0, 20_000)}


def prose(rng: random.Random, words: int) -> str:
    return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(words))


def messages(tool_output: int, reply: int) -> Iterator[tuple[str, object]]:
    rng = random.Random(0)
    sentences = [f"{prose(rng, 12).capitalize()}." for _ in range(5000)]

    def passage(characters: int) -> str:
        return " ".join(rng.choices(sentences, k=characters // 100))

    yield "user", [{"type": "tool_result", "content": "a log " * 5_000_000}]
    for number in count():
        decision = f"We decided to use {prose(rng, 1)} for the {prose(rng, 2)} service."
        yield "user", decision if number % 20 == 0 else f"Please look at {prose(rng, 20)}."
        yield "user", [{"type": "tool_result", "content": passage(tool_output)}]
        yield "assistant", [{"type": "text", "text": passage(reply)}]


def write_transcript(path: Path, megabytes: int, lines: Iterator[tuple[str, object]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, (role, content) in enumerate(lines):
            line = {"type": role, "uuid": f"u{number}", "sessionId": "s1", "cwd": "/code/shop"}
            time = (START + timedelta(seconds=number)).isoformat()
            print(json.dumps(line | {"timestamp": time, "message": {"role": role, "content": content}}), file=file)
            if file.tell() >= megabytes * 1e6:
                return


def measure(label: str, path: Path) -> float:
    """Prints one row, and returns the peak in MB."""
    environment = os.environ | {"CARPEOS_HOME": str(path.parent / "home"), "HF_HOME": str(path.parent / "no-models")}
    command = [sys.executable, "-m", "carpeos_cli", "import", str(path), "--json"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as child:
        assert child.stdout
        report = json.load(child.stdout)
        _, _, usage = os.wait4(child.pid, 0)
    if not report["ok"]:
        sys.exit(report["error"]["message"])
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"{label:20} {report['turns']:7,} new turns {report['promoted']:6,} memories "
        f"{usage.ru_utime + usage.ru_stime:6.1f} s CPU {peak:5.0f} MB peak",
        flush=True,
    )
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200, help="the size, with one line of 30 MB")
    megabytes = parser.parse_args().megabytes
    peaks = []
    for shape, sizes in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "s1.jsonl")
            write_transcript(path, megabytes, messages(*sizes))
            peaks += [measure(shape, path), measure(f"{shape}, again", path)]
    if max(peaks) >= MEMORY_LIMIT_MB:
        sys.exit(f"The peak is over {MEMORY_LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
