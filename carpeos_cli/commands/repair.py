"""`carpeos repair`."""

from typing import TYPE_CHECKING

import attrs
import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, plain

if TYPE_CHECKING:
    from carpeos_adapters.home.repair import Repaired


@click.command("repair")
@invoked
def command(invocation: Invocation) -> None:
    """Save all that can be read from a damaged store.

    It also merges a file syncer's conflicted copies. The old files are kept aside, and a sound store is left alone.
    """
    from carpeos_adapters.home.repair import repair

    zone, repaired = invocation.storage.folder.zone, repair(invocation.storage)
    invocation.emit({**attrs.asdict(repaired), "trust_zone_id": zone}, plain(_render(zone, repaired)))


def _render(zone: str, repaired: "Repaired") -> str:
    if repaired.was_sound:
        return f"Zone {zone} has {counted(repaired.recovered, 'event')} and no damage. Nothing was changed."
    lines = [f"Zone {zone}: {counted(repaired.recovered, 'event')} saved, {repaired.lost:,} lost."]
    lines += (f"Merged {path}." for path in repaired.merged)
    lines += (f"Kept until the next erasure: {path}" for path in repaired.kept_aside)
    if repaired.lost:
        lines.append("`carpeos backup restore`, `carpeos sync once` or `carpeos import` may bring back what was lost.")
    return "\n".join(lines)
