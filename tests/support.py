"""Drives the installed `carpeos` program as a person or a host would."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import attrs

PROGRAM = str(Path(sys.executable).with_name("carpeos"))


class Machine:
    """One person's machine: a HOME, and a repository called acme/shop as the working directory."""

    def __init__(self, root):
        self.root = root
        self.user_home = root / "user"
        self.user_home.mkdir(parents=True)
        self.home = self.user_home / ".carpeos"
        self.env = os.environ | {"HOME": str(self.user_home)}
        self.cwd = self.repository("shop", "https://example.com/acme/shop.git")

    def be_patient(self):
        """Has the recall hook wait for its catch-up, however busy the test run keeps the processor."""
        self.home.mkdir(mode=0o700, exist_ok=True)
        (self.home / "settings.json").write_text('{"recall_seconds": 120}')
        return self

    def git(self, folder, *arguments):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        subprocess.run(
            ["git", *identity, *map(str, arguments)], cwd=folder, env=self.env, check=True, capture_output=True
        )

    def repository(self, path, origin=None):
        folder = self.root / "code" / path
        folder.mkdir(parents=True)
        self.git(folder, "init", "--initial-branch=main")
        self.git(folder, "commit", "--allow-empty", "-m", f"Start {origin or path}")
        if origin:
            self.git(folder, "remote", "add", "origin", origin)
        return folder

    def run(self, *arguments, stdin=b"", cwd=None, **env):
        command = [PROGRAM, *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, cwd=cwd or self.cwd, env=self.env | env, capture_output=True, timeout=300
        )

    def ask(self, *arguments, **options):
        """The JSON of a command that must succeed."""
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return json.loads(done.stdout)

    def payload(self, event, session="s1", cwd=None, **fields):
        return json.dumps(
            {"session_id": session, "cwd": str(cwd or self.cwd), "hook_event_name": event, **fields}
        ).encode()

    def types(self, prompt, *flags, session="s1", cwd=None):
        """The person sends a prompt to Claude Code."""
        payload = self.payload("UserPromptSubmit", session, cwd, prompt=prompt)
        done = self.run("capture-hook", "--provider", "claude", *flags, stdin=payload, cwd=cwd)
        assert (done.returncode, done.stdout) == (0, b"")

    def open(self, **options):
        """The same memory, through the library."""
        from carpeos_adapters import open_memory

        return open_memory(self.home, **{"project": self.cwd, **options})


def statements(records):
    return [record["statement"] if isinstance(record, dict) else record.statement for record in records]


def files_holding(folder, needle):
    """The files under a folder in whose name or bytes some text, in any case, or some bytes can be found."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    if isinstance(needle, bytes):
        return [path for path in files if needle in path.read_bytes()]
    lowered = needle.lower()
    return [
        path
        for path in files
        if lowered in str(path.relative_to(folder)).lower() or lowered.encode() in path.read_bytes().lower()
    ]


def open_zone(home=None, *, project=None, trust_zone=None, cwd=None, via="library", hold_first=False):
    """A zone's storage, with the `memory` and the `sync` on it."""
    from carpeos import Principal
    from carpeos_adapters.home.layout import find_home
    from carpeos_adapters.home.sync.run import ZoneSync
    from carpeos_adapters.home.zone_storage import open_storage
    from carpeos_adapters.wiring import Outlook, memory_on

    outlook = Outlook(project, trust_zone, cwd=cwd or os.getcwd())
    storage = open_storage(outlook.zone_in(find_home(home)))
    memory = memory_on(storage, outlook, Principal("person", via), hold_first=hold_first)
    parts = attrs.asdict(storage, recurse=False)
    return SimpleNamespace(**parts, storage=storage, memory=memory, sync=ZoneSync(storage, memory.replica()))
