"""`carpeos demo`."""

import json
import tempfile
from datetime import datetime
from importlib.resources import files

import click

from carpeos.domain.record import Record
from carpeos.domain.turn import Place, Turn
from carpeos_adapters.wiring import open_memory
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted
from carpeos_cli.render import render_records

_PROJECT = "shop"
_QUESTIONS = (
    ("Which database does billing use?", "billing database", False),
    ("npm or pnpm? You changed your mind, and memory knows.", "npm", True),
    ("What about Redis? A model suggested it, and you never agreed.", "Redis caching", False),
)


@click.command("demo")
@invoked
def command(invocation: Invocation) -> None:
    """See the main loop on a sample, in a home that is thrown away."""
    turns = _sample()
    with tempfile.TemporaryDirectory(prefix="carpeos-demo-") as home:
        memory = open_memory(home, project=_PROJECT, cwd=home)
        intake = memory.ingest(turns)
        memory.form()
        kept = memory.list()[::-1]
        answers = {query: memory.search(query, include_outdated=outdated, limit=2) for _, query, outdated in _QUESTIONS}
    sessions = len({turn.session_id for turn in turns})
    parts = [
        _section(
            f"{counted(intake.turns, 'turn')} from {sessions} sessions with two agents. This was worth keeping:",
            kept,
        ),
        *(_section(heading, answers[query]) for heading, query, _ in _QUESTIONS),
        "For your own sessions: `carpeos setup`.",
    ]
    data = {
        "turns": intake.turns,
        "results": _as_json(kept),
        "answers": {query: _as_json(hits) for query, hits in answers.items()},
    }
    invocation.emit(data, "\n\n".join(parts))


def _sample() -> list[Turn]:
    lines = map(json.loads, (files("carpeos_cli") / "sample.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Turn(
            text=line["text"],
            speaker=line["speaker"],
            provider=line["provider"],
            session_id=line["session_id"],
            said_at=datetime.fromisoformat(line["time"]),
            place=Place(path=_PROJECT),
        )
        for line in lines
    ]


def _section(heading: str, records: list[Record]) -> str:
    return f"{click.style(f'▸ {heading}', fg='cyan', bold=True)}\n\n{render_records(records, empty='Nothing.')}"


def _as_json(records: list[Record]) -> list[object]:
    return [record.to_json() for record in records]
