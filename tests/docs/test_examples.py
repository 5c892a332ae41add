"""The examples in the README and the docs are run, or where they need a host or a server, parsed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from carpeos_cli.main import cli

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
ORIGINAL_README = """
carpeos setup --help
carpeos setup plan
carpeos setup hooks install --apply
carpeos setup show
carpeos agentic run --once --materialize --allow-network false
carpeos retrieval rebuild --trust-zone tz_local_default
carpeos memory search --query "durable decision" --trust-zone tz_local_default --visible-trust-zone tz_local_default
carpeos adjudicate list-held --limit 50
carpeos adjudicate reconcile-policy --from-policy adj_v1 --to-policy adj_v3 --trust-zone tz_synthetic --limit 100
"""


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def command_lines(text):
    lines = re.findall(r"(?:^|^\$ |\| )carpeos (.*)", text.replace("\\\n", " "), re.M)
    return [shlex.split(re.split(r" (?:[|<>]|&&)", line)[0], comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_line_names_real_commands_and_flags(page):
    inline = re.findall(r"`(carpeos [a-z][a-z0-9 -]*?)(?: [A-Z][^`]*)?`", page.read_text(encoding="utf-8"))
    for words in command_lines("\n".join([*blocks(page, "sh", "console", "bash"), *inline])):
        command = cli
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, (page, words)
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)} | {"--help"}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("spec/*.md"))], ids=lambda page: str(page.relative_to(ROOT))
)
def test_every_link_within_the_project_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "text", ["\n".join(blocks(ROOT / "docs/memory.md", "sh")), ORIGINAL_README], ids=["memory", "original"]
)
def test_the_command_lines_run(machine, text):
    machine.env["PATH"] = "/usr/bin:/bin"
    (machine.user_home / ".claude").mkdir()
    lines = command_lines(text)
    assert len(lines) > 5
    assert [(words, done.stderr) for words in lines if (done := machine.run(*words)).returncode] == []


@pytest.mark.parametrize("code", [*blocks(ROOT / "README.md", "python"), *blocks(ROOT / "docs/library.md", "python")])
def test_the_python_examples_run_and_print(machine, code):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=machine.cwd, env=machine.env, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr, bool(done.stdout)) == (0, "", True)


def test_the_first_example_shows_a_reversal_and_no_suggestion(machine):
    done = subprocess.run(
        [sys.executable, ROOT / "examples/first_memory.py"], env=machine.env, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == [
        "active: From now on use pnpm instead of npm. (human, friday)",
        "outdated: Always use npm in this repo. (human, monday)",
    ]
