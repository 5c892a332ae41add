"""The command tree, and the one place where errors become messages and exit codes."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from carpeos.errors import CarpeOSError
from carpeos_adapters.home.problems import cause_of
from carpeos_cli.output import Failure, plain, print_json

# The summaries stand here so that `--help` imports no command. Each is `carpeos_cli.commands.NAME.command`.
_SECTIONS = {
    "Every day": {
        "search": "Find what was settled.",
        "list": "Show what is in force, newest first.",
        "remember": "State a memory yourself.",
        "undo": "Take back the newest memory of this project.",
        "last": "See where the latest session on this branch stopped.",
        "brief": "Show what the next session in this folder is told.",
        "sessions": "List past sessions, newest first.",
        "show": "Read a session, or the turns round a memory.",
        "status": "See what is in force, what waits, the hosts and sync.",
        "review": "Settle what is held, drafted or in conflict.",
        "memory": "Inspect, retract, restore or reword a memory.",
        "forget": "Erase for good, on every device.",
        "ui": "Browse and correct memory in your browser.",
        "import": "Read past sessions, or follow a rule file such as CLAUDE.md.",
        "setup": "Connect your coding agents.",
        "doctor": "Check the installation and the store.",
    },
    "Repository and team": {
        "check": "Find memories that are stale, or that contradict a rule file.",
        "share": "Write memories into AGENTS.md for your team.",
    },
    "Control": {
        "guard": "See or set which commands and paths a rule stops.",
        "pause": "Stop capturing and recalling.",
        "resume": "Capture and recall again.",
        "config": "Read and change settings and folder rules.",
        "project": "See which projects are known.",
        "model": "Download and list the local models.",
        "completion": "Print the completion script for your shell.",
        "demo": "See the main loop on a sample.",
    },
    "Devices, copies and exports": {
        "sync": "Share a zone between devices, end-to-end encrypted.",
        "backup": "Write or restore one encrypted file with every zone.",
        "keys": "See or change where a zone's key is kept.",
        "verify": "Check every record, and name any damage.",
        "repair": "Save all that can be read from a damaged store.",
        "export": "Write a whole zone as JSON Lines.",
        "obsidian": "Write memory as an Obsidian vault.",
        "okf": "Write memory as an Open Knowledge Format bundle.",
    },
    "For hosts and developers": {
        "mcp": "Serve memory to an agent over stdio.",
        "capture-hook": "Store a turn. Run by a host.",
        "recall-hook": "Print what the agent should know. Run by a host.",
        "catch-up": "Form memories, index them and ready the briefs.",
        "conformance": "Check adapters against the specification.",
    },
    "The original CarpeOS's vocabulary": {
        "agentic": "Run formation and its timer; decide on claims.",
        "adjudicate": "Run one rule set, and see what the policies decided.",
        "extract": "Run the default extractor on one turn.",
        "retrieval": "Rebuild or complete the search indexes.",
        "v5": "See what a model would keep, and store none of it.",
        "init": "Make the home and the zone now.",
    },
}
_COMMANDS = [name for section in _SECTIONS.values() for name in section]
_NAMED_OTHERWISE = {
    "import": ("import_", "command"),
    "capture-hook": ("hook_help", "capture"),
    "recall-hook": ("hook_help", "recall"),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _NAMED_OTHERWISE.get(cmd_name, (cmd_name.replace("-", "_"), "command"))
        command: click.Command = getattr(import_module(f"carpeos_cli.commands.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, summaries in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:12}", summary) for name, summary in summaries.items()])


@click.group(
    "carpeos", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(None, "-V", "--version", package_name="carpeos", message="carpeos %(version)s")
def cli() -> None:
    """Private, cited memory for people who work with coding agents."""


def run(arguments: list[str]) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    as_json = "--json" in arguments
    try:
        status = cli.main(arguments, prog_name="carpeos", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(status if isinstance(status, int) else 0)
    except click.ClickException as error:
        if as_json:
            _fail(Failure("invalid_usage", error.format_message()), as_json, error.exit_code)
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail(Failure("interrupted", "Stopped. What was already done is kept."), as_json)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except CarpeOSError as error:
        _fail(error, as_json)
    except Exception as error:
        if os.environ.get("CARPEOS_DEBUG"):
            raise
        _fail(_unexpected(error), as_json)


def _unexpected(error: Exception) -> Failure:
    if isinstance(error, OSError):
        return Failure("storage_unavailable", f"{error.filename or 'A file operation'}: {error.strerror or error}.")
    return Failure("internal_error", f"Unexpected {cause_of(error)}. Run again with CARPEOS_DEBUG=1 to see where.")


def _fail(error: CarpeOSError, as_json: bool, status: int = 1) -> NoReturn:
    if as_json:
        details = error.details if isinstance(error, Failure) else {}
        print_json({"ok": False, "error": {"code": error.code, "message": str(error)}, **details})
    else:
        click.echo(f"{click.style('Error:', fg='red', bold=True)} {plain(str(error))}", err=True)
    sys.exit(status)
