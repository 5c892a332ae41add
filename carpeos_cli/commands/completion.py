"""`carpeos completion`."""

import os

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from carpeos_cli.invocation import Invocation, invoked

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)), required=False)
@invoked
def command(invocation: Invocation, shell: str | None) -> None:
    """Print the script that completes commands and flags in your shell.

    \b
    bash, in ~/.bashrc:    eval "$(carpeos completion bash)"
    zsh, in ~/.zshrc:      eval "$(carpeos completion zsh)"
    fish, in config.fish:  carpeos completion fish | source
    """
    shell = shell or os.path.basename(os.environ.get("SHELL", ""))
    if shell not in _SHELLS:
        raise click.UsageError(f"Name your shell: {', '.join(_SHELLS)}.")
    root = click.get_current_context().find_root().command
    script = _SHELLS[shell](root, {}, "carpeos", "_CARPEOS_COMPLETE").source()
    invocation.emit({"shell": shell, "script": script}, script)
