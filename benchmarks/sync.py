"""What a new device pays to take in a large log, and what a sync costs after that.

    python benchmarks/sync.py [--events 100000]

The floor is what no design avoids: decrypting each entry once and inserting them all in bulk into the same store.
The new device is the `carpeos` program, so its figure includes starting up and bringing memory up to date.
"""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from carpeos.app.batches import batches
from carpeos.domain.turn import Place, Turn
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.zone_storage import ZoneStorage, open_storage
from carpeos_adapters.remotes.folder import FolderBlobStore
from carpeos_adapters.storage.duckdb_store import DuckDBEventStore
from carpeos_adapters.wiring import open_memory, whole_zone

PROGRAM = Path(sys.executable).with_name("carpeos")
WORDS = (
    "the test build cache route schema query worker branch module fails passes adds reads keeps after before".split()
)


class CountingFolder:
    def __init__(self, root: Path) -> None:
        self._folder, self.requests = FolderBlobStore(root), Counter[str]()

    def __getattr__(self, method: str) -> Any:
        self.requests[method] += 1
        return getattr(self._folder, method)


def history(count: int) -> Iterator[Turn]:
    """Sessions of 50 turns. One turn in ten is the person's, and one in twenty of those a decision."""
    chance, start = random.Random(1), datetime(2026, 1, 1, tzinfo=UTC)
    for number in range(count):
        is_human = number % 10 == 0
        text = " ".join(chance.choices(WORDS, k=12 if is_human else chance.randint(20, 140)))
        yield Turn(
            text=f"We decided to use lib{number} for job{number}." if number % 200 == 0 else f"Why {text} {number}?",
            speaker="human" if is_human else "assistant",
            provider="generic",
            session_id=f"s{number // 50}",
            said_at=start + timedelta(minutes=number),
            place=Place(path=f"/code/project{number // 50 % 20}"),
        )


def carpeos(home: Path, *arguments: object, stdin: str = "") -> tuple[dict[str, Any], float, float]:
    """The command's result, its CPU seconds and its peak megabytes."""
    command = [str(each) for each in (PROGRAM, *arguments, "--home", home, "--json")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write(stdin)
        result, usage = json.loads(process.stdout.read()), os.wait4(process.pid, 0)[2]
    if not result["ok"]:
        sys.exit(result["error"]["message"])
    return result, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def fill(home: Path, turns: int) -> None:
    with open_memory(home) as memory:
        memory.ingest(history(turns))
        memory.form()


def floor_seconds(zone: ZoneStorage, scratch: Path) -> float:
    entries, store = list(whole_zone(zone).replica().entries()), DuckDBEventStore(scratch / "floor.duckdb")
    started = time.process_time()
    with store.locked():
        for batch in batches(entries, 20_000):
            for entry in batch:
                zone.vault.open(entry)
            store.append(batch)
    return time.process_time() - started


def requests_of_a_sync(zone: ZoneStorage, remote: Path) -> dict[str, int]:
    folder: Any = CountingFolder(remote)
    whole_zone(zone).replica().sync(folder, prefix=f"{zone.folder.zone}/")
    return dict(folder.requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=100_000)
    events = parser.parse_args().events
    with tempfile.TemporaryDirectory() as folder:
        old, new, remote = (Path(folder, name) for name in ("old", "new", "remote"))
        os.environ |= {"HF_HOME": folder, "CARPEOS_BACKGROUND": "off"}
        # In a process of its own: a child's peak memory starts from its parent's.
        filling = multiprocessing.Process(target=fill, args=(old, events))
        filling.start()
        filling.join()
        invite = carpeos(old, "sync", "init", "--remote", remote)[0]["invite"]
        pushed, seconds, peak = carpeos(old, "sync", "push")
        print(f"first push   {pushed['pushed']:,} events, {seconds:.1f} s CPU, {peak:.0f} MB")
        carpeos(new, "sync", "join", stdin=invite)
        pulled, seconds, peak = carpeos(new, "sync", "once")
        idle_seconds = carpeos(new, "sync", "once")[1]
        first, second = (open_storage(ZoneFolder(str(home), DEFAULT_ZONE)) for home in (old, new))
        floor = floor_seconds(first, Path(folder))
        print(f"floor        {floor:.1f} s CPU")
        print(f"new device   {pulled['pulled']:,} events, {seconds:.1f} s CPU ({seconds / floor:.1f} x), {peak:.0f} MB")
        print(f"idle         {requests_of_a_sync(second, remote)}, {idle_seconds:.2f} s CPU")
        requests_of_a_sync(first, remote)
        open_memory(old).capture("The build is green.", speaker="assistant")
        print(f"one event    out {requests_of_a_sync(first, remote)}, in {requests_of_a_sync(second, remote)}")


if __name__ == "__main__":
    main()
