"""`carpeos sync status`."""

import attrs
import click

from carpeos.domain.record import iso, local_time
from carpeos_adapters.home.sync.link import read_link
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, one_line, plain


@click.command("status")
@invoked
def command(invocation: Invocation) -> None:
    """The outbox, each device's last contact, and any damaged object. Uses no network."""
    zone, sync = invocation.storage, invocation.sync
    link, status, own = read_link(zone.folder, zone.keyring), sync.replica.status(), sync.device_id
    data = {
        "enabled": link is not None,
        "trust_zone_id": zone.folder.zone,
        "remote": link and link.remote,
        "outbox": status.outbox,
        "pushed": status.pushed,
        "pulled": status.pulled,
        "erasure_pending": status.packs_holding_erased > 0,
        "packs": status.packs,
        "synced_at": status.synced_at and iso(status.synced_at),
        "devices": [
            {"id": each.id, "name": each.name, "last_contact": iso(each.seen_at), "is_this": each.id == own}
            for each in status.devices
        ],
        "problems": [attrs.asdict(each) for each in status.problems],
    }
    if link is None:
        invocation.emit(data, f"Sync is off for zone {zone.folder.zone}. `carpeos sync init --remote URL` starts it.")
        return
    lines = [
        f"Zone {zone.folder.zone} syncs to {plain(link.remote)}",
        f"Last sync  {local_time(status.synced_at) if status.synced_at else 'never'}",
        f"Outbox     {counted(status.outbox, 'event')}" + (", and an erasure" if data["erasure_pending"] else ""),
        *(
            f"Contact    {local_time(each.seen_at)}  {one_line(each.name, 60)}{' (this one)' if each.id == own else ''}"
            for each in status.devices
        ),
        *(f"Damaged    {each.name}: {plain(each.cause)}" for each in status.problems),
    ]
    if status.problems:
        summary = f"{counted(len(status.problems), 'object')} could not be read at the last sync."
        raise Failure("damaged", "\n".join([summary, *lines]), **data)
    invocation.emit(data, "\n".join(lines))
