"""How the store's costs grow, through the installed program and without local models.

    python benchmarks/scale.py [PROMPTS]

It builds three stores from generated Claude Code transcripts: one project with that many prompts, ten such projects,
and one project with ten times as many. Each prompt has a reply and four tool calls, and one in ten states a rule.
The commands run in the first project, on each store in turn, so that a busy moment hits all alike. A figure is the
least processor time of seven runs, as a multiple of a bare interpreter's start, since other work only ever adds to it.
Then comes the peak memory, which never reads lower than this script's own.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from uuid import UUID

PROGRAM = str(Path(sys.executable).with_name("carpeos"))
SYLLABLES = ("ba", "cor", "dex", "fil", "gra", "hol", "jun", "ket", "lim", "mor", "nat", "pol", "ris", "sto", "tun")
RULES = ("We decided to use {} for the {} service.", "Never call {} from the {} module.", "Always run {} before {}.")
SHAPES = {"usual": (1, 1), "ten projects": (10, 1), "ten times in one": (1, 10)}
"""How many projects there are, and how many times the prompts each has."""
PROMPTS_PER_SESSION = 20
HISTORY = timedelta(days=180)
ROUNDS = 7

Cost = tuple[float, float]
"""Seconds of processor time, and peak memory in MB."""


class Talk:
    """Made-up words, of which a few are common and most are rare."""

    def __init__(self) -> None:
        self.dice = dice = random.Random(0)
        self._words = [*dict.fromkeys("".join(dice.choices(SYLLABLES, k=dice.randint(2, 5))) for _ in range(60_000))]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def prose(self, words: int) -> str:
        return " ".join(self.dice.choices(self._words, cum_weights=self._weights, k=words))

    def rule(self) -> str:
        return self.dice.choice(RULES).format(*self.dice.sample(self._words, 2))

    def new_id(self) -> str:
        return str(UUID(int=self.dice.getrandbits(128), version=4))

    def session(self, folder: Path) -> Iterator[tuple[str, object]]:
        """Roles and contents. One test run in twenty fails, and passes after the edit."""
        for number in range(PROMPTS_PER_SESSION):
            yield "user", f"Look at {self.prose(20)}." if number % 10 else self.rule()
            name = self.prose(1)
            test = ("Bash", {"command": f"pytest tests/test_{name}.py"})
            edit = ("Edit", {"file_path": f"{folder}/src/{name}.py"})
            failure = f"Exit code 1\nFAILED test_{name}\nKeyError: '{name}'" if number == 1 else ""
            calls = [(test, failure), (edit, ""), (("Bash", {"command": f"make {name}"}), ""), (test, "")]
            for (tool, arguments), error in calls:
                call = f"toolu_{self.new_id()}"
                yield "assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]
                yield "user", [{"type": "tool_result", "tool_use_id": call, "content": error, "is_error": bool(error)}]
            yield "assistant", [{"type": "text", "text": f"I changed {self.prose(60)}."}]


class Store:
    def __init__(self, root: Path) -> None:
        self.root, self.folder, self.talk = root, root / "project0", Talk()

    def write_history(self, projects: int, prompts: int) -> Path:
        transcripts, sessions = self.root / "transcripts", prompts // PROMPTS_PER_SESSION
        transcripts.mkdir(parents=True)
        for folder in (self.root / f"project{number}" for number in range(projects)):
            folder.mkdir()
            for number in range(sessions):
                session, start = self.talk.new_id(), datetime.now(UTC) - HISTORY * (number + 1) / sessions
                with (transcripts / f"{session}.jsonl").open("w") as file:
                    for second, (role, content) in enumerate(self.talk.session(folder)):
                        line = {"type": role, "uuid": self.talk.new_id(), "sessionId": session, "cwd": str(folder)}
                        line["timestamp"] = (start + timedelta(seconds=second)).isoformat()
                        print(json.dumps(line | {"message": {"role": role, "content": content}}), file=file)
        return transcripts

    @property
    def environment(self) -> dict[str, str]:
        home = str(self.root)
        return {"HOME": home, "HF_HOME": f"{home}/no-models", "CARPEOS_BACKGROUND": "off", "PATH": os.defpath}

    def cost(self, *command: str, stdin: str = "") -> Cost:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        child = subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)
        child.stdin.write(stdin.encode())
        child.stdin.close()
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{command[1:3]} failed.")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    def hook(self, name: str, event: str, **fields: str) -> Cost:
        payload = {"hook_event_name": event, "session_id": self.talk.new_id(), "cwd": str(self.folder), **fields}
        return self.cost(PROGRAM, name, "--provider", "claude", stdin=json.dumps(payload))

    def round(self) -> Iterator[tuple[str, Cost]]:
        search = (PROGRAM, "memory", "search", "which service uses bacor?")
        yield "bare", self.cost(sys.executable, "-c", "pass")
        yield "capture a rule", self.hook("capture-hook", "UserPromptSubmit", prompt=self.talk.rule())
        yield "take it in, to the next brief", self.cost(PROGRAM, "catch-up", "--mid-session")
        self.cost(*search)
        yield "session start", self.hook("recall-hook", "SessionStart", source="startup")
        yield "cold search", self.cost(*search)
        yield "cold search of the turns too", self.cost(*search, "--include-evidence")

    def build(self, projects: int, prompts: int) -> dict[str, str]:
        importing = self.cost(PROGRAM, "import", str(self.write_history(projects, prompts)))
        self.hook("recall-hook", "SessionStart", source="startup")
        self.cost(PROGRAM, "catch-up")
        listing = [PROGRAM, "memory", "list", "--all-projects", "--limit", "0", "--json"]
        listed = subprocess.run(listing, cwd=self.folder, env=self.environment, capture_output=True, check=True)
        return {
            "turns, tool records included": f"{6 * projects * prompts:,}",
            "memories in force": f"{len(json.loads(listed.stdout)['results']):,}",
            "import, form and index": "{:.0f} s, {:.0f} MB".format(*importing),
            "verify": "{:.1f} s, {:.0f} MB".format(*self.cost(PROGRAM, "verify")),
            "on disk": f"{sum(path.stat().st_size for path in (self.root / '.carpeos').rglob('*')) / 1e6:.0f} MB",
        }


def compare(stores: list[Store]) -> dict[str, list[str]]:
    samples: dict[str, dict[Store, list[Cost]]] = defaultdict(lambda: defaultdict(list))
    for store in stores * ROUNDS:
        for step, cost in store.round():
            samples[step][store].append(cost)
    bare = min(seconds for costs in samples.pop("bare").values() for seconds, _ in costs)
    print(f"A bare interpreter starts in {bare * 1000:.0f} ms.")
    return {
        step: [
            f"{min(seconds for seconds, _ in costs) / bare:.1f}x, {max(peak for _, peak in costs):.0f} MB"
            for costs in by_store.values()
        ]
        for step, by_store in samples.items()
    }


def main() -> None:
    prompts = int(sys.argv[1]) if sys.argv[1:] else 1500
    with tempfile.TemporaryDirectory() as root:
        stores = {Store(Path(root, name).resolve()): shape for name, shape in SHAPES.items()}
        built = [store.build(projects, times * prompts) for store, (projects, times) in stores.items()]
        rows = {"": list(SHAPES)} | {step: [each[step] for each in built] for step in built[0]} | compare([*stores])
    for step, cells in rows.items():
        print(f"{step:32}", *(f"{cell:20}" for cell in cells))


if __name__ == "__main__":
    main()
