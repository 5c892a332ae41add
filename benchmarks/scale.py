"""How the store's costs grow, through the installed program and without local models.

    python benchmarks/scale.py [TURNS ...]

The text is generated: half of the turns are a person's, and one in twenty of those states something lasting. Import is
set beside sealing and bulk-inserting the same turns, and the short commands beside starting a bare interpreter.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, count, islice
from pathlib import Path
from statistics import median

PROGRAM = str(Path(sys.executable).with_name("carpeos"))
SYLLABLES = ("ba", "cor", "dex", "fil", "gra", "hol", "jun", "ket", "lim", "mor", "nat", "pol", "ris", "sto", "tun")
LASTING = ("We decided to use {} for the {} service.", "Never call {} from the {} module.", "Always run {} before {}.")
ROUNDS = 5


def turns() -> Iterator[dict[str, object]]:
    dice = random.Random(0)
    words = list(dict.fromkeys("".join(dice.choices(SYLLABLES, k=dice.randint(2, 5))) for _ in range(60_000)))
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in count():
        prose = " ".join(dice.choices(words, cum_weights=weights, k=60 if number % 2 else 20))
        text = dice.choice(LASTING).format(*dice.sample(words, 2)) if number % 40 == 0 else f"Look at {prose}."
        speaker = "assistant" if number % 2 else "human"
        yield {"session_id": f"s{number // 40}", "speaker": speaker, "time": 1_700_000_000 + 60 * number, "text": text}


def cost(command: list[str], root: Path, stdin: bytes = b"") -> tuple[float, float]:
    """Seconds of wall time, and peak memory in MB."""
    env = {"HOME": str(root), "HF_HOME": str(root / "no-models"), "CARPEOS_BACKGROUND": "off", "PATH": os.defpath}
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    child.stdin.write(stdin)
    child.stdin.close()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[1:3]} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def seal_and_insert(path: str) -> None:
    from carpeos_adapters import DuckDBEventStore, NaClVault
    from carpeos_adapters.storage.duckdb_file import Database

    vault, database = NaClVault(os.urandom(32)), Database(f"{path}.duckdb")
    DuckDBEventStore(f"{path}.duckdb").head()
    database.attach()
    with open(path, "rb") as lines:
        while batch := list(islice(lines, 2000)):
            database.insert(0, [vault.seal(f"evt_{os.urandom(12).hex()}", b"{}", line) for line in batch])
    database.detach()


def measure(size: int, root: Path) -> dict[str, str]:
    source = root / "turns.jsonl"
    with source.open("w") as file:
        file.writelines(json.dumps(turn) + "\n" for turn in islice(turns(), size))
    floor, _ = cost([sys.executable, __file__, "--floor", str(source)], root)
    importing, import_memory = cost([PROGRAM, "import", str(source)], root)

    def hook(name: str, event: str, **fields: str) -> tuple[list[str], bytes]:
        payload = {"hook_event_name": event, "session_id": "next", "cwd": str(root), **fields}
        return [PROGRAM, name, "--provider", "claude"], json.dumps(payload).encode()

    search = [PROGRAM, "memory", "search", "which service uses bacor?"]
    samples: dict[str, list[tuple[float, float]]] = {}
    for number in range(ROUNDS):
        steps = {
            "bare interpreter": ([sys.executable, "-c", "pass"], b""),
            "capture hook": hook("capture-hook", "UserPromptSubmit", prompt=f"Never rename table{number}."),
            "search that takes in a capture": (search, b""),
            "cold search": (search, b""),
            "cold search of all evidence": ([*search, "--include-evidence"], b""),
            "session start": hook("recall-hook", "SessionStart", source="startup"),
        }
        for name, (command, stdin) in steps.items():
            samples.setdefault(name, []).append(cost(command, root, stdin))
    waits = {name: (median(each[0] for each in runs), max(each[1] for each in runs)) for name, runs in samples.items()}
    bare = waits["bare interpreter"][0]
    verifying, verify_memory = cost([PROGRAM, "verify"], root)
    disk = sum(path.stat().st_size for path in (root / ".carpeos").rglob("*")) / 1e6
    return {
        "seal and bulk-insert alone": f"{floor:.1f} s",
        "import, form and index": f"{importing:.1f} s, {import_memory:.0f} MB",
        **{name: f"{wait * 1000:.0f} ms ({wait / bare:.1f}x), {peak:.0f} MB" for name, (wait, peak) in waits.items()},
        "verify": f"{verifying:.1f} s, {verify_memory:.0f} MB",
        "disk (turns as plain JSON)": f"{disk:.0f} MB ({source.stat().st_size / 1e6:.0f} MB)",
    }


def main() -> None:
    for size in [int(argument) for argument in sys.argv[1:]] or [10_000, 100_000]:
        with tempfile.TemporaryDirectory() as root:
            print(f"{size:,} turns")
            for name, figure in measure(size, Path(root)).items():
                print(f"  {name:32}{figure}", flush=True)


if __name__ == "__main__":
    seal_and_insert(sys.argv[2]) if sys.argv[1:2] == ["--floor"] else main()
