import json

import pytest

from carpeos_cli.main import run
from tests.intake.samples import read_file, save


@pytest.fixture
def turns_in(tmp_path):
    """Saves a history, and gives its turns. It must have no bad line."""

    def read(content, name="history.txt"):
        turns, problems = read_file(save(tmp_path / name, content))
        assert problems == []
        return turns

    return read


@pytest.fixture
def carpeos(capsys, monkeypatch, tmp_path):
    """Runs `carpeos import`, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            run(["import", *map(str, arguments)])
        printed = capsys.readouterr()
        assert ended.value.code == status, printed
        return json.loads(printed.out) if "--json" in arguments else printed.err + printed.out

    return call
