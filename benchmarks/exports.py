"""How the exports scale from 1,000 to 10,000 memories, and how fast the viewer answers at 10,000. No local models.

python benchmarks/exports.py [--keep FOLDER]
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from carpeos import Turn
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.wiring import open_memory
from carpeos_cli.viewer.api import READS
from carpeos_cli.viewer.served import Fields, Served

SIZES = (1_000, 10_000)
MOST_TIMES_AS_LONG = 12
START = datetime(2026, 1, 1, tzinfo=UTC)
SYLLABLES = ("ba", "cor", "dex", "fil", "gra", "hol", "jun", "ket", "lim", "mor", "nat", "pol", "ris", "sto", "tun")
PROGRAM = str(Path(sys.executable).with_name("carpeos"))


def decisions(count: int) -> Iterator[Turn]:
    rng = random.Random(0)
    for number in range(count):
        tool, service = ("".join(rng.choices(SYLLABLES, k=5)) for _ in range(2))
        yield Turn(
            text=f"We decided to use {tool.capitalize()} for the {service} service.",
            speaker="human",
            provider="generic",
            session_id=f"s{number // 20}",
            said_at=START + timedelta(minutes=30 * number),
        )


def fill(home: Path, size: int) -> None:
    with open_memory(home, project="shop") as memory:
        memory.ingest(decisions(size))
        memory.form()
        for record in memory.list()[:10]:
            memory.retract(record.id, reason="No longer.")
        assert len(memory.list(status="all")) == size


def cpu_seconds(*arguments: object) -> float:
    """Of one whole command, start-up included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([PROGRAM, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def stamps(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def measure_export(root: Path, layout: str, size: int) -> tuple[float, int]:
    """The time of a first export, and how many files a second one touches."""
    out = root / f"{layout}-{size}"
    command = (layout, "export", "--home", root / f"home-{size}", "--out", out)
    first = cpu_seconds(*command)
    before = stamps(out)
    again = cpu_seconds(*command)
    touched = len(stamps(out).items() ^ before.items())
    print(f"{layout:9}{size:7,} memories  first {first:5.2f} s  unchanged {again:5.2f} s, {touched} files written")
    return first, touched


def measure_viewer(home: Path) -> None:
    memory = open_memory(home, project="shop")
    zone = Served(memory, ZoneSync(open_storage(ZoneFolder(str(home), memory.zone)), memory.replica()))
    calls = {
        "overview": ("overview", {}),
        "a page of rows": ("records", {"list": "timeline"}),
        "search": ("records", {"list": "search", "query": "corde"}),
        "one memory": ("memory", {"id": zone.memory.list(limit=1)[0].id}),
    }
    for name, (route, fields) in calls.items():
        seconds = []
        for _ in range(9):
            start = time.process_time()
            READS[f"/api/{route}"](zone, Fields(fields))
            seconds.append(time.process_time() - start)
        print(
            f"viewer, {name:15} first {seconds[0] * 1000:5.0f} ms  median {statistics.median(seconds) * 1000:4.0f} ms"
        )


def run(root: Path) -> bool:
    os.environ |= {"HF_HOME": str(root / "no-models"), "CARPEOS_BACKGROUND": "off"}
    for size in SIZES:
        fill(root / f"home-{size}", size)
    holds = True
    for layout in ("obsidian", "okf"):
        (small, touched_small), (large, touched_large) = (measure_export(root, layout, size) for size in SIZES)
        print(f"{layout:9}{large / small:.1f} times as long")
        holds &= large / small <= MOST_TIMES_AS_LONG and not touched_small + touched_large
    measure_viewer(root / f"home-{SIZES[-1]}")
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the homes and exports.")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if run(parser.parse_args().keep or Path(scratch)) else 1)
