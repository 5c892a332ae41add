"""Runs the CLI on real files but within this process, which spares each command its start."""

import io
import json

import pytest

from carpeos_cli.main import run


class Home:
    def __init__(self, path, capsys, monkeypatch):
        self.path, self._capsys, self._monkeypatch = path, capsys, monkeypatch
        self.zone = path / "zones" / "tz_local_default"

    def run(self, *arguments, stdin=b""):
        """The exit status, stdout and stderr."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        self._monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        with pytest.raises(SystemExit) as ended:
            run([*map(str, arguments), "--home", str(self.path)])
        return ended.value.code, *self._capsys.readouterr()

    def ask(self, *arguments, **options):
        status, out, _ = self.run(*arguments, "--json", **options)
        assert status == 0, out
        return json.loads(out)

    def refuse(self, *arguments, status=1, **options):
        """The message of a command that must fail."""
        ended, out, _ = self.run(*arguments, "--json", **options)
        assert ended == status, out
        return json.loads(out)["error"]["message"]

    def remember(self, text, *flags):
        return self.ask("remember", text, *flags)["memory"]["id"]

    def statements(self, *flags):
        return sorted(each["statement"] for each in self.ask("memory", "list", "--all-projects", *flags)["results"])

    def files(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}
