import json
import sqlite3
from contextlib import closing

from tests.support import open_zone


class Programs:
    """Stand-ins for the programs that setup, doctor and the timer look for."""

    def __init__(self, folder):
        self.folder = folder

    def add(self, name, body=""):
        path = self.folder / name
        path.write_text(f'#!/bin/sh\necho "$*" >>"$0.calls"\n{body}\n')
        path.chmod(0o755)
        return path

    def calls(self, name):
        return (self.folder / f"{name}.calls").read_text().splitlines()


def zone_of(machine, cwd=None, **options):
    return open_zone(machine.home, cwd=str(cwd or machine.cwd), **options)


def recall(machine, event="SessionStart", *, session="next", cwd=None, provider="claude", env=None, **fields):
    """What the hook printed, parsed; None for nothing."""
    payload = machine.payload(event, session, cwd, **fields)
    done = machine.run("recall-hook", "--provider", provider, stdin=payload, cwd=cwd, **(env or {}))
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
    return json.loads(done.stdout) if done.stdout else None


def told(machine, event="SessionStart", **options):
    answer = recall(machine, event, **options)
    return (answer or {}).get("hookSpecificOutput", {}).get("additionalContext", "")


def reminded(machine, prompt, **options):
    return told(machine, "UserPromptSubmit", prompt=prompt, **options)


def database_of(dump, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump.read_text())
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
