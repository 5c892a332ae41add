"""`carpeos status`. Each part gives its JSON fields and its rows."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime

import click

from carpeos.app.accepted import folded
from carpeos.domain.record import iso, local_time
from carpeos_adapters.home.doctor.reader import reader_summary
from carpeos_adapters.home.reading import last_failure, may_send, readers_for, reads_by_itself
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.hosts.setup.survey import survey
from carpeos_adapters.hosts.setup.timer import Timer
from carpeos_adapters.models.llm.reader import name_of
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, labelled, one_line
from carpeos_cli.viewer.reviewing import waiting

Part = tuple[Mapping[str, object], Mapping[str, str]]


@click.command("status")
@invoked
def command(invocation: Invocation) -> None:
    """See what is in force here, what waits, what reads sessions, the hosts and sync. Uses no network."""
    parts = [part(invocation) for part in (_memory, _reader, _guard, _capture, _sync)]
    data = {name: value for fields, _ in parts for name, value in fields.items()}
    invocation.emit(data, labelled((label, one_line(text)) for _, rows in parts for label, text in rows.items()))


def _memory(invocation: Invocation) -> Part:
    zone = invocation.zone
    if not invocation.zone_exists:
        rows = {"Memory": f"none yet in zone {zone}; `carpeos import` reads your history"}
        return {"project": None, "trust_zone_id": zone, "in_force": 0, "held": 0, "unread": 0, "readers": []}, rows
    memory, everywhere = invocation.memory, invocation.all_projects
    in_force = folded(memory.list(include_files=True, all_projects=everywhere))
    kinds = Counter(each.kind.replace("_", " ") for each in in_force if not each.source.path)
    lines = [each for each in in_force if each.source.path]
    files = counted(len({(each.project, each.source.path) for each in lines}), "file")
    held, counts = len(waiting(memory, all_projects=everywhere)), memory.statistics()
    unread, readers = counts.pending_turns + counts.pending_captures, _readers(invocation, counts.policy)
    latest = f", the latest at {local_time(counts.last_said_at)}" if counts.last_said_at else ""
    data = {
        "project": memory.project,
        "trust_zone_id": zone,
        "in_force": kinds.total(),
        "held": held,
        "file_lines": len(lines),
    }
    return data | {"unread": unread, "readers": readers}, {
        "Project": f"{'all' if everywhere else memory.project}, in zone {zone}",
        "In force": ", ".join(counted(count, kind) for kind, count in kinds.most_common()) or "nothing",
        **({"Rule files": f"{counted(len(lines), 'statement')} in {files}"} if lines else {}),
        "Held": f"{held:,}; `carpeos review` goes through them" if held else "nothing",
        "Turns": f"{counts.turns:,} in this zone{latest}",
        "Unread": f"{unread:,}; `carpeos catch-up` reads them" if unread else "none",
        "Read by": ", then ".join(readers) or "nothing (CARPEOS_AGENTIC is off)",
    }


def _readers(invocation: Invocation, policy: str) -> list[str]:
    settings = Settings(invocation.home)
    model = [name_of(settings.text("extractor_model"))] if may_send(settings) else []
    return [] if switched_off("CARPEOS_AGENTIC") else [policy, *model]


def _reader(invocation: Invocation) -> Part:
    settings, failure = Settings(invocation.home), last_failure(invocation.home)
    is_on = reads_by_itself(settings)
    unread = invocation.memory.unread_by(readers_for(invocation.home)) if is_on and invocation.zone_exists else 0
    remarks = [reader_summary(settings), *([f"{counted(unread, 'prompt')} to read"] if unread else [])]
    if failure:
        since = "" if failure.in_a_row else " and has worked since"
        remarks.append(f"last failed at {local_time(failure.time)}{since}: {failure.cause}")
    data = {
        "on": is_on,
        "model": name_of(settings.text("extractor_model")) if may_send(settings) else None,
        "unread": unread,
        "failed_at": failure and iso(failure.time),
        "failure": failure and failure.cause,
    }
    return {"reader": data}, {"Reader": "; ".join(remarks)}


def _guard(invocation: Invocation) -> Part:
    mode = str(Settings(invocation.home).get("guard"))
    met = invocation.memory.met_by_guard() if invocation.zone_exists else {}
    records = invocation.memory.list(status="all", all_projects=invocation.all_projects) if met else []
    stops = [met[record.id] for record in records if record.id in met and met[record.id].stopped]
    stopped = sum(each.stopped for each in stops)
    last = datetime.fromtimestamp(max(each.last_at for each in stops), UTC) if stops else None
    count = f"{counted(stopped, 'call')} stopped, the last at {local_time(last)}" if last else "no call stopped"
    data = {"mode": mode, "stopped": stopped, "last_at": last and iso(last)}
    return {"guard": data}, {"Guard": f"{mode}; {count}"}


def _capture(invocation: Invocation) -> Part:
    routes, hosts = Routes(Settings(invocation.home)), survey()
    paused, excluded = routes.is_paused(), routes.excludes(invocation.outlook.folder)
    wired = "; ".join(f"{each.host.title}: {each.summary}" for each in hosts) or "none found"
    data = {"paused": paused, "excluded": excluded, "hosts": {each.host.name: each.summary for each in hosts}}
    state = "on" if any(each.hooks or each.plugin_hooks for each in hosts) else "no hooks; `carpeos setup` adds them"
    return data, {
        "Capture": "paused until `carpeos resume`" if paused else "off: this folder is excluded" if excluded else state,
        "Hosts": wired,
    }


def _sync(invocation: Invocation) -> Part:
    found = invocation.sync.status() if invocation.zone_exists else None
    if found is None:
        return {"sync": {"enabled": False}}, {"Sync": "off"}
    last = f"last at {local_time(found.synced_at)}" if found.synced_at else "never run"
    remarks = [last, f"{counted(found.outbox, 'event')} to send"]
    if found.problems:
        remarks.append(f"{counted(len(found.problems), 'object')} unreadable (`carpeos sync status`)")
    if not Timer(invocation.home).status().active:
        remarks.append("no timer (`carpeos agentic timer install`)")
    data = {"enabled": True, "outbox": found.outbox, "synced_at": found.synced_at and iso(found.synced_at)}
    return {"sync": data}, {"Sync": "; ".join(remarks)}
