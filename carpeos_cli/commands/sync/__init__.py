"""`carpeos sync`: exchanging events with the remote."""

from collections.abc import Sequence
from typing import Any

import attrs
import click

from carpeos.app.sync import Bounds, Problem, SyncResult
from carpeos.app.sync.replica import Mode
from carpeos.errors import CarpeOSError
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.sync import join as pairing
from carpeos_adapters.home.sync.credentials import read_key
from carpeos_adapters.home.sync.invite import Invite
from carpeos_adapters.home.sync.link import Link, is_linked
from carpeos_adapters.remotes.addresses import canonical
from carpeos_adapters.storage.lock import Busy
from carpeos_cli.commands.sync import join, status
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, plain, progress
from carpeos_cli.parameters import stacked, yes_option

_CYCLE_SECONDS = 120
_MOST_NAMED = 10
_count = click.IntRange(1)
_run_options = stacked(
    click.option("--limit", type=_count, help="Push at most this many events."),
    click.option("--pull-limit", type=_count, help="Stop pulling after the pack that reaches this many events."),
    click.option("--max-pages", type=_count, help="Pull at most this many packs."),
    click.option("--max-seconds", type=click.FloatRange(0), help="Start on no further pack after this long."),
    click.option("--url", metavar="URL", help="Another address for the remote, in this run."),
    join.credential_file,
    click.option("--sync-key-file", metavar="FILE", help="With --url, join by a key in place of an invite."),
)


@click.group(
    "sync",
    commands=[join.init, join.join, join.invite, join.leave, join.credential_hash, status.command],
)
def command() -> None:
    """Share a zone between devices, end-to-end encrypted."""


def _add_exchange(name: str, mode: Mode, summary: str) -> None:
    @command.command(name, help=summary)
    @_run_options
    @invoked
    def exchange(invocation: Invocation, /, **options: Any) -> None:
        link = _link_for(invocation, options)
        with progress("Syncing") as report:
            result = invocation.sync.run(mode, link=link, bounds=_bounds(options), progress=report)
        _report(invocation, result)


_add_exchange("once", "both", "Pull, then push.")
_add_exchange("pull", "pull", "Take in what other devices have sent.")
_add_exchange("push", "push", "Send what the remote lacks. Of what waits there, only erasures are taken in.")


@command.command()
@click.option("--all-zones", is_flag=True, help="Every zone that syncs.")
@_run_options
@invoked
def cycle(invocation: Invocation, /, all_zones: bool, **options: Any) -> None:
    """`once` for a timer: bounded in time, and silent where sync is off or already running."""
    if all_zones and (options["url"] or options["sync_key_file"]):
        raise click.UsageError("--url and --sync-key-file are for one zone, so they do not go with --all-zones.")
    if options["max_seconds"] is None:
        options["max_seconds"] = _CYCLE_SECONDS
    total, zones, errors = SyncResult(), {}, []
    for name in zones_in(invocation.home) if all_zones else [invocation.storage.folder.zone]:
        if not is_linked(ZoneFolder(invocation.home, name)) and not options["url"]:
            zones[name] = "off"
            continue
        try:
            total.add(_cycle(invocation, name, options))
            zones[name] = "synced"
        except Busy:
            zones[name] = "busy"
        except CarpeOSError as error:
            note_problem(
                invocation.home, "sync", type(error)(f"Zone {name} did not sync; `carpeos sync once` says why.")
            )
            zones[name] = "failed"
            errors.append(error)
    if errors:
        raise Failure(errors[0].code, " ".join(map(str, errors)), **_counts(total), zones=zones)
    _report(invocation, total, is_quiet="synced" not in zones.values(), zones=zones)


@command.command()
@yes_option
@invoked
def repair(invocation: Invocation, yes: bool) -> None:
    """Check every object on the remote, and replace the damaged ones.

    What they held is sent again by this device, or by the next one to sync that has it.
    """
    invocation.confirm("Delete the objects that are damaged or made with another key?", given=yes, flags="--yes")
    with progress("Checking") as report:
        result = invocation.sync.run("repair", progress=report)
    deleted = [each.name for each in result.problems if each.is_damage]
    result.problems = [each for each in result.problems if not each.is_damage]
    _report(invocation, result, remark=f" {counted(len(deleted), 'damaged object')} deleted.", deleted=deleted)


def _cycle(invocation: Invocation, name: str, options: dict[str, Any]) -> SyncResult:
    within = invocation.in_zone(name)
    result = within.sync.run(link=_link_for(within, options), bounds=_bounds(options), wait=0)
    within.close()
    return result


def _bounds(options: dict[str, Any]) -> Bounds:
    return Bounds(
        seconds=options["max_seconds"],
        events_pushed=options["limit"],
        events_pulled=options["pull_limit"],
        packs_pulled=options["max_pages"],
    )


def _link_for(invocation: Invocation, options: dict[str, Any]) -> Link | None:
    """None when the flags leave the zone's own link as it is."""
    sync = invocation.sync
    url, token_file, key_file = options["url"], options["credential_file"], options["sync_key_file"]
    if key_file and not url:
        raise click.UsageError("--sync-key-file needs --url.")
    if not url and not token_file:
        return None
    own = None if key_file else sync.link()
    remote = own.remote if own and not url else canonical(url)
    token = join.token_for(remote, token_file) or (own.token if own and own.remote == remote else None)
    link = Link(remote=remote, zone=own.zone if own else sync.storage.folder.zone, token=token)
    if key_file:
        invite = Invite(read_key(key_file), link)
        pairing.check_invite(invite)
        if not sync.is_on:
            join.preview_upload(invocation, remote, ask=True)
        pairing.join(sync, invite)
    return link


def _counts(result: SyncResult) -> dict[str, object]:
    return {
        "pushed": result.pushed,
        "pulled": result.pulled,
        "erased": {"memories": result.erased_memories, "turns": result.erased_turns},
        "complete": result.is_complete,
        "problems": [attrs.asdict(each) for each in result.problems],
    }


def _report(
    invocation: Invocation, result: SyncResult, *, is_quiet: bool = False, remark: str = "", **more: object
) -> None:
    text = f"Pulled {counted(result.pulled, 'event')} and pushed {result.pushed:,}.{remark}"
    if result.erased_memories or result.erased_turns:
        memories, turns = counted(result.erased_memories, "memory", "memories"), counted(result.erased_turns, "turn")
        text += f" A `forget` on another device erased {memories} and {turns} here."
    if not result.is_complete:
        text += " More is waiting; sync again."
    if result.problems:
        invocation.close()
        raise Failure("damaged", f"{_listed(result.problems)}\n{text}", **_counts(result), **more)
    invocation.emit(_counts(result) | more, "" if is_quiet else plain(text))


def _listed(problems: Sequence[Problem]) -> str:
    named = "".join(f"\n  {each.name}: {each.cause}" for each in problems[:_MOST_NAMED])
    return (
        f"{counted(len(problems), 'object')} on the remote could not be read:{named}\n"
        "Each is tried again at the next sync. If it stays that way, run `carpeos sync repair`."
    )
