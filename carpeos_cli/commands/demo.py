"""`carpeos demo`."""

import json
import os
import tempfile
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import click

from carpeos.app.context.guard.rulebook import reason_for
from carpeos.domain.record import Record
from carpeos.domain.turn import Place, Turn
from carpeos_adapters.home.briefs.guard import CallGuard
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.hosts.registry import host_named
from carpeos_adapters.hosts.tool_call import ToolCall
from carpeos_adapters.wiring import open_memory
from carpeos_cli.hooks.call import peek
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted
from carpeos_cli.render import render_records

_SAMPLES_FOLDER = "/code/shop"
_QUESTIONS = (
    ("Which database does billing use? Each memory says who said it, and when.", "billing database", False),
    ("npm or pnpm? You changed your mind, and memory knows.", "npm", True),
    ("What about Redis? A model suggested it, and you never agreed.", "Redis caching", False),
)
_FORBIDDEN = "npm install stripe"
_PATIENT_SECONDS = 600


@click.command("demo")
@invoked
def command(invocation: Invocation) -> None:
    """See the main loop on a sample, in a home that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="carpeos-demo-") as scratch:
        home, project = (os.path.join(os.path.realpath(scratch), name) for name in ("home", "shop"))
        os.mkdir(project)
        turns = _sample(project)
        memory = open_memory(home, cwd=project)
        intake = memory.ingest(turns)
        memory.form()
        kept, brief = memory.list()[::-1], memory.brief()
        answers = {query: memory.search(query, include_outdated=outdated, limit=2) for _, query, outdated in _QUESTIONS}
        refusal = _refusal(ZoneFolder(home, memory.zone), project, _FORBIDDEN)
    sessions = len({turn.session_id for turn in turns})
    sections = {
        f"{counted(intake.turns, 'turn')} in {sessions} sessions, with two agents. The next one starts with your "
        "rules, and where the last stopped:": brief,
        **{heading: render_records(answers[query], empty="Nothing.") for heading, query, _ in _QUESTIONS},
        f"The agent forgets, and is about to run `{_FORBIDDEN}`. The guard tells it:": refusal or "Nothing.",
    }
    parts = [f"{click.style(f'▸ {heading}', fg='cyan', bold=True)}\n\n{body}" for heading, body in sections.items()]
    data = {
        "turns": intake.turns,
        "results": _as_json(kept),
        "brief": brief,
        "answers": {query: _as_json(hits) for query, hits in answers.items()},
        "refusal": refusal,
    }
    invocation.emit(data, "\n\n".join([*parts, "For your own sessions: `carpeos setup`."]))


def _sample(project: str) -> list[Turn]:
    """Moved to that folder, and in time so that it ends a day ago: only a recent session is handed off."""
    lines = [*map(json.loads, (files("carpeos_cli") / "sample.jsonl").read_text(encoding="utf-8").splitlines())]
    shift = datetime.now(UTC) - timedelta(days=1) - datetime.fromisoformat(lines[-1]["time"])
    return [
        Turn(
            text=line["text"].replace(_SAMPLES_FOLDER, project),
            speaker=line["speaker"],
            name=line.get("name"),
            provider=line["provider"],
            session_id=line["session_id"],
            said_at=datetime.fromisoformat(line["time"]) + shift,
            place=Place(path=project),
        )
        for line in lines
    ]


def _refusal(folder: ZoneFolder, project: str, shell_command: str) -> str:
    """What the hook before a tool call answers. The command is not run."""
    Settings(folder.home).save({"recall_seconds": _PATIENT_SECONDS})
    payload = {"cwd": project, "tool_name": "Bash", "tool_input": {"command": shell_command}}
    call = ToolCall(host_named("claude"), peek(json.dumps(payload).encode()))
    breaches = CallGuard(folder, Settings(folder.home), project, "demo").breaches(call)
    return reason_for(breaches, is_refused=True) if breaches else ""


def _as_json(records: list[Record]) -> list[object]:
    return [record.to_json() for record in records]
