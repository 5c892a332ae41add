"""What the hooks cost, as multiples of a bare interpreter's start: python benchmarks/hooks.py [TURNS]

The store holds generated turns, a tenth of them rules, all in one project. Each figure is the median of 21 runs of the
installed program, taken in turn so that a busy moment hits all alike. Exits 1 if wall time is over a limit.
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

PROGRAM = str(Path(sys.executable).with_name("carpeos"))
ROUNDS = 21
LIMITS = {"capture": 3.5, "session start": 6, "prompt, nothing relevant": 25, "prompt, a reminder": 25}
RULES = ("We decided to use {} for the {} {}.", "Never call {} from the {} {}.", "Always run {} before the {} {}.")
TASKS = ("Why does {} fail in the {} {}?", "Fix the import of {} in the {} {}.", "Show me where {} touches the {} {}.")
PARTS = ("service", "worker", "schema", "pipeline", "client", "cache")


def write_turns(path: Path, count: int) -> None:
    dice = random.Random(1)

    def name() -> str:
        return "".join(dice.choice("bdfgklmnprstvz") + dice.choice("aeiou") for _ in range(3))

    texts = (dice.choice(TASKS if n % 10 else RULES).format(name(), name(), dice.choice(PARTS)) for n in range(count))
    turns = ({"session_id": f"s{n // 20}", "turn_id": n, "text": text} for n, text in enumerate(texts))
    path.write_text("\n".join(map(json.dumps, turns)))


def run(*command: str, stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def hook(name: str, event: str, *flags: str, answers: bool, **fields: object) -> Callable[[], None]:
    def call() -> None:
        payload = {"hook_event_name": event, "session_id": os.urandom(8).hex(), "cwd": os.getcwd(), **fields}
        if bool(run(PROGRAM, name, "--provider", "claude", *flags, stdin=json.dumps(payload))) != answers:
            sys.exit(f"{name} at {event} printed {'nothing' if answers else 'something'}.")

    return call


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and processor time, in milliseconds."""

    def now() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = now()
    work()
    after = now()
    return 1000 * (after[0] - before[0]), 1000 * (after[1] - before[1])


def measure(turns: int) -> bool:
    write_turns(Path("turns.jsonl"), turns)
    run(PROGRAM, "import", "turns.jsonl")
    memories = json.loads(run(PROGRAM, "memory", "list", "--limit", "0", "--json"))["results"]
    subject = " ".join(memories[-1]["statement"].rstrip(".").split()[-5:])
    prompt = "UserPromptSubmit"
    commands: dict[str, Callable[[], object]] = {
        "python -c pass": lambda: run(sys.executable, "-c", "pass"),
        "capture": hook("capture-hook", prompt, "--trust-zone", "tz_other", answers=False, prompt="Run the tests."),
        "session start": hook("recall-hook", "SessionStart", answers=True, source="startup"),
        "prompt, nothing relevant": hook("recall-hook", prompt, answers=False, prompt="Make the header sticky."),
        "prompt, a reminder": hook("recall-hook", prompt, answers=True, prompt=f"Look at {subject}."),
    }
    rounds = [{name: timed(work) for name, work in commands.items()} for _ in range(ROUNDS)]
    wall, cpu = ({name: median(each[name][clock] for each in rounds) for name in commands} for clock in (0, 1))
    print(f"{turns:,} turns, {len(memories):,} memories in force")
    for name in commands:
        times = (f"{clock[name]:5.0f} ms {clock[name] / clock['python -c pass']:4.1f}x" for clock in (wall, cpu))
        print("{:26} wall {}   processor {}   limit {}".format(name, *times, LIMITS.get(name, "-")))
    return all(wall[name] <= limit * wall["python -c pass"] for name, limit in LIMITS.items())


def in_a_scratch_home(measure: Callable[[int], bool], size: int) -> None:
    """The command line may give another size."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # No hook loads a model, and without them the import is quick.
        os.environ |= {
            "CARPEOS_HOME": f"{folder}/home",
            "CARPEOS_MODELS": f"{folder}/none",
            "CARPEOS_BACKGROUND": "off",
        }
        sys.exit(0 if measure(int(sys.argv[1]) if sys.argv[1:] else size) else 1)


if __name__ == "__main__":
    in_a_scratch_home(measure, 10_000)
