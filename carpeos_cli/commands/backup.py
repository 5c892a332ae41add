"""`carpeos backup`."""

import os

import attrs
import click

from carpeos.errors import NotFound
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, plain

_VARIABLE = "CARPEOS_PASSPHRASE"


@click.group("backup")
def command() -> None:
    """Keep everything in one passphrase-encrypted file.

    The passphrase is asked for, or taken from CARPEOS_PASSPHRASE.
    """


@command.command()
@click.argument("file")
@invoked
def create(invocation: Invocation, file: str) -> None:
    """Write every zone, with its keys and pending captures, and the settings."""
    from carpeos_adapters.home.backup import create_backup

    path = os.path.abspath(os.path.expanduser(file))
    zones = create_backup(invocation.home, path, _passphrase(invocation, twice=True))
    events = sum(zones.values())
    invocation.emit(
        {"file": path, "events": events, "zones": zones},
        f"Backed up {counted(events, 'event')} in {counted(len(zones), 'zone')} to {plain(path)}.",
    )


@command.command()
@click.argument("file")
@invoked
def restore(invocation: Invocation, file: str) -> None:
    """Merge a backup into this home. It mends a damaged store or key file, and revives nothing erased here."""
    from carpeos_adapters.home.backup import restore_backup

    if not os.path.isfile(path := os.path.expanduser(file)):
        raise NotFound(f"There is no file {path}.")
    restored = restore_backup(invocation.home, path, _passphrase(invocation, twice=False))
    lines = [f"Zone {name}: {counted(count, 'new event')}." for name, count in restored.zones.items()]
    lines += (f"Zone {name} had to be repaired first." for name in restored.repaired)
    if restored.settings:
        lines.append(f"Settings taken from the backup: {plain(', '.join(restored.settings))}.")
    lines += (f"Zone {name} syncs again, as it did when the backup was made." for name in restored.syncing)
    lines += (
        f"Zone {name} has another key here, so it needs `carpeos sync join` to sync." for name in restored.to_rejoin
    )
    invocation.emit({"events": sum(restored.zones.values()), **attrs.asdict(restored)}, "\n".join(lines))


def _passphrase(invocation: Invocation, *, twice: bool) -> str:
    if given := os.environ.get(_VARIABLE):
        return given
    if not invocation.is_interactive:
        raise click.UsageError(f"A backup needs a passphrase. Run this in a terminal, or set {_VARIABLE}.")
    return str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True))
