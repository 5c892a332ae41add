"""The command tree, and the one place where errors become messages and exit codes."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from carpeos.errors import CarpeOSError
from carpeos_adapters.home.problems import cause_of
from carpeos_cli.output import Failure, plain, print_json

# Each command as `module` or `module:name`, under `carpeos_cli.commands`. Only the one that runs is imported.
_SECTIONS = {
    "Get started": {
        "setup": "setup",
        "import": "import_",
        "demo": "demo",
        "doctor": "doctor",
    },
    "Use your memory": {
        "memory": "memory",
        "remember": "remember",
        "review": "review",
        "ui": "ui",
        "forget": "forget",
        "obsidian": "obsidian",
        "okf": "okf",
    },
    "Formation": {
        "agentic": "agentic",
        "adjudicate": "adjudicate",
        "extract": "adjudicate:extract",
        "v5": "v5",
        "model": "model",
    },
    "Control": {
        "pause": "config:pause",
        "resume": "config:resume",
        "config": "config:config",
        "project": "project",
        "completion": "completion",
    },
    "Keep it safe": {
        "sync": "sync",
        "backup": "backup",
        "export": "export",
        "keys": "keys",
        "verify": "retrieval:verify",
        "retrieval": "retrieval:retrieval",
        "init": "retrieval:init",
    },
    "For hosts and developers": {
        "mcp": "mcp",
        "capture-hook": "hook_help:capture",
        "recall-hook": "hook_help:recall",
        "catch-up": "catch_up",
        "conformance": "conformance",
        "version": "version",
    },
}
_COMMANDS = {name: place for section in _SECTIONS.values() for name, place in section.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, name = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"carpeos_cli.commands.{module}"), name or "command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(f"{name:12}", each.get_short_help_str(80)) for name, each in commands if each])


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
    # Loading modules and events makes many objects and no garbage, so the default spends a tenth of the time looking.
    gc.set_threshold(100_000)
    # Search uses no BLAS threads, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
