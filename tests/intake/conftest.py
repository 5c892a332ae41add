import pytest

from tests.intake.samples import read_file, save


@pytest.fixture
def turns_in(tmp_path):
    """Saves a history, and gives its turns. It must have no bad line."""

    def read(content, name="history.txt"):
        turns, problems = read_file(save(tmp_path / name, content))
        assert problems == []
        return turns

    return read
