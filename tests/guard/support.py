from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

from carpeos.app.context.guard.acts import Site, file_act, shell_acts
from carpeos.app.context.guard.rulebook import Rulebook
from carpeos.app.context.guard.rules import rulebook_of
from carpeos.domain.record import Record, Source

ROOT = "/repo"
SAID_AT = datetime(2026, 3, 2, 12, tzinfo=UTC)


def rule(statement, **fields):
    return Record(
        id=f"obs_{crc32(statement.encode()):032x}",
        kind="constraint",
        status="active",
        statement=statement,
        project="shop",
        said_at=SAID_AT,
        recorded_at=SAID_AT,
        source=Source(speaker="human", quote=statement),
        **fields,
    )


def stopped_by(rules, call, *, branch="feature/work", folder=ROOT, existing=()):
    if call.startswith("["):
        branch, _, call = call[1:].partition("] ")
    tool, _, path = call.partition(" ")
    there = {f"{ROOT}/{each}" for each in (*existing, *([path] if tool in ("Edit", "Read") else []))}
    site = Site(
        ROOT, folder, branch, "/users/me", lambda path: any(f"{each}/".startswith(f"{path}/") for each in there)
    )
    action = {"Edit": "edit", "Write": "write", "Read": "read"}.get(tool)
    acts = (
        [file_act(action, path, site)]
        if action
        else shell_acts(call.removeprefix("PS> "), site, is_powershell=tool == "PS>")
    )
    return [each.item.statement for each in Rulebook(rulebook_of(rules)).broken_by(acts)]


def listed():
    rules = {}
    for line in Path(__file__).with_name("rules.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(("! ", ". ")):
            next(reversed(rules.values())).update(dict.fromkeys(line[2:].split(" ;; "), line[0] == "!"))
        elif line and not line.startswith("#"):
            rules[line] = {}
    return rules.items()
