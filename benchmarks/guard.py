"""What the guard costs a tool call, as multiples of a bare interpreter's start: python benchmarks/guard.py [RULES]

Every rule bans a command, a package or a path. Each figure is the median of 21 runs. Exits 1 if a call that passes
is over the limit.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from hooks import PROGRAM, ROUNDS, hook, in_a_scratch_home, run, timed

LIMIT = 3.5
RULES = ("Never run `{}ctl sync`.", "Never edit src/{}/.", "Never run make {}-reset.", "Never add the {} package.")


def name(number: int) -> str:
    return "".join("bdfgklmprz"[int(digit)] + "a" for digit in f"{number:04}")


def call(tool: str, *, refused: bool = False, **arguments: str) -> Callable[[], None]:
    return hook("recall-hook", "PreToolUse", answers=refused, tool_name=tool, tool_input=arguments)


def measure(count: int) -> bool:
    turns = ({"session_id": f"s{n}", "text": RULES[n % len(RULES)].format(name(n))} for n in range(count))
    Path("turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    run(PROGRAM, "import", "turns.jsonl")
    print(f"{len(json.loads(run(PROGRAM, 'guard', '--json'))['results']):,} rules with triggers")
    calls: dict[str, Callable[[], object]] = {
        "python -c pass": lambda: run(sys.executable, "-c", "pass"),
        "a command": call("Bash", command="git add src && git commit -m 'Round once' && make check 2>&1 | tail -5"),
        "an edit": call("Edit", file_path=os.path.abspath("src/cart.py")),
        "a refusal": call("Bash", refused=True, command=f"{name(0)}ctl sync"),
    }
    rounds = [{label: timed(work)[1] for label, work in calls.items()} for _ in range(ROUNDS)]
    cpu = {label: median(each[label] for each in rounds) for label in calls}
    for label, spent in cpu.items():
        print(f"{label:16} processor {spent:4.0f} ms {spent / cpu['python -c pass']:4.1f}x")
    return max(cpu["a command"], cpu["an edit"]) <= LIMIT * cpu["python -c pass"]


if __name__ == "__main__":
    in_a_scratch_home(measure, 1000)
