"""Offline formation with the encoder: prompts a second, peak memory, and growth. Needs `carpeos model download`.

python benchmarks/formation.py
"""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from carpeos import Turn
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.wiring import open_memory

SIZES = (500, 2_000)
LEAST_PER_SECOND = 50
MOST_MEGABYTES = 1_000
MOST_TIMES_AS_LONG = 5
EXAMPLES = Path(__file__).parent.parent / "training" / "examples"
START = datetime(2026, 1, 1, tzinfo=UTC)


def prompts(count: int) -> Iterator[Turn]:
    """As long as real prompts, about 150 characters, and one in twenty lasts.

    Slower than real ones: the encoder reads nine in ten of these sentences, and none comes twice.
    """
    rng = random.Random(0)
    lasting, passing = ((EXAMPLES / name).read_text("utf-8").splitlines() for name in ("lasting.txt", "passing.txt"))
    for number in range(count):
        lines = rng.choices(passing, k=rng.randint(1, 5)) + rng.choices(lasting, k=int(number % 20 == 0))
        yield Turn(
            text="\n".join(f"in module {rng.randrange(10**5)}, {line}" for line in lines),
            speaker="human",
            provider="generic",
            session_id=f"s{number // 20}",
            said_at=START + timedelta(minutes=number),
        )


def seconds_to_form(size: int) -> tuple[float, float]:
    """CPU and wall time, loading the model included."""
    with tempfile.TemporaryDirectory() as home, open_memory(Path(home), project="shop") as memory:
        memory.ingest(prompts(size))
        cpu, wall = time.process_time(), time.perf_counter()
        memory.form()
        return time.process_time() - cpu, time.perf_counter() - wall


def main() -> None:
    if load_encoder() is None:
        sys.exit("The encoder is not on this machine. Run `carpeos model download`.")
    times = [seconds_to_form(size) for size in SIZES]
    for size, (cpu, wall) in zip(SIZES, times, strict=True):
        print(f"{size} prompts: {size / cpu:.0f} a CPU second, {size / wall:.0f} a second")
    growth, speed = times[1][0] / times[0][0], SIZES[1] / min(times[1])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{SIZES[1] // SIZES[0]} times the prompts take {growth:.1f} times as long; peak memory {megabytes:.0f} MB")
    sys.exit(0 if speed >= LEAST_PER_SECOND and megabytes < MOST_MEGABYTES and growth <= MOST_TIMES_AS_LONG else 1)


if __name__ == "__main__":
    main()
