"""The plugin's files and the tables in docs/hosts.md are held to the registry."""

from tests.hosts.generated import generated


def test_the_generated_files_are_up_to_date():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `python -m tests.hosts.generated`."
