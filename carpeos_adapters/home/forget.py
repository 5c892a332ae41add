"""The whole of `forget`: pull, plan, erase here and on the remote, and say what is out of reach."""

from contextlib import suppress
from typing import Any, Literal

import attrs

from carpeos.app.forget import ErasurePlan
from carpeos.app.sync import Bounds
from carpeos.app.sync.replica import Mode
from carpeos.domain.claim import claim_id_for
from carpeos.domain.project import place_key
from carpeos.domain.record import Record
from carpeos.errors import CarpeOSError, Damaged, NotFound
from carpeos.memory import Memory
from carpeos_adapters.exports import managed
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.leftovers import awaiting_repair
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.remotes.addresses import erase_history
from carpeos_adapters.rule_files.follow import unfollow
from carpeos_adapters.rule_files.leftovers import lines_left
from carpeos_adapters.storage.files import remove_abandoned
from carpeos_adapters.wiring import whole_zone

_SYNC_SECONDS = 60
_WAIT_SECONDS = 20
_ALWAYS_OUT_OF_REACH = (
    "the hosts' own transcripts (an import does not bring back what was erased)",
    "backups, copies of the home and `carpeos export` files made before now",
    "what the disk or its snapshots keep of deleted files",
)
_BEYOND_THE_REMOTE = (
    "other mentions that a device has not pushed yet",
    "devices that never sync again",
)


@attrs.frozen(kw_only=True)
class Receipt:
    erased: tuple[str, ...]
    """The ids of the memories, claims and turns."""
    remote: Literal["off", "erased", "pending"]
    remote_cause: str | None = None
    out_of_reach: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return attrs.asdict(self)

    def lines(self) -> list[str]:
        remote = {
            "off": [],
            "erased": ["Erased from the remote. Other devices erase it when they next sync."],
            "pending": [f"Not yet erased from the remote: {self.remote_cause} The next sync does it."],
        }
        return [
            "Erased from this device's log, indexes, briefs and managed exports.",
            *remote[self.remote],
            "Out of reach:",
            *(f"  - {each}" for each in self.out_of_reach),
        ]


def plan_forgetting(
    memory: Memory,
    sync: ZoneSync,
    reference: str | None = None,
    *,
    session: str | None = None,
    project: str | None = None,
    matching: str | None = None,
) -> ErasurePlan:
    """Pulls first, so that the plan reaches what other devices have sent."""
    beyond = []
    if sync.is_on and (cause := _trouble_with(sync, "pull")):
        beyond.append(f"what waits on the remote ({cause}); run this again after the next sync")
    holding = _other_zones_holding(sync.storage.folder, session=session, project=project, matching=matching)
    try:
        plan = memory.plan_erasure(reference, session=session, project=project, matching=matching)
    except NotFound as error:
        holding += lines_left(sync.storage.folder, memory.place, (), matching) if matching else ()
        if not beyond and not holding:
            raise
        raise NotFound(f"{error} Out of reach: {'; '.join([*beyond, *holding])}.") from error
    in_files = lines_left(sync.storage.folder, memory.place, plan.ids, matching)
    return attrs.evolve(plan, out_of_reach=(*beyond, *holding, *in_files, *plan.out_of_reach))


def forget(memory: Memory, sync: ZoneSync, plan: ErasurePlan) -> Receipt:
    """Trouble with the remote is in the receipt, and is no error: the next sync finishes the job."""
    folder = sync.storage.folder
    with suppress(Damaged):
        unfollow(sync.storage, lambda listed: place_key(listed.place) in plan.within)
    memory.erase(plan)
    remove_abandoned(folder.spool)
    out_of_reach = [*plan.out_of_reach, *_left_on_this_device(folder), *_ALWAYS_OUT_OF_REACH]
    cause = _trouble_with(sync, "both") if sync.is_on else None
    if sync.is_on:
        out_of_reach += [*_history_left_on_remote(sync, is_erased=cause is None), *_BEYOND_THE_REMOTE]
    return Receipt(
        erased=tuple(record.id for record in (*plan.memories, *plan.turns, *plan.echoes)),
        remote="off" if not sync.is_on else "pending" if cause else "erased",
        remote_cause=cause,
        out_of_reach=tuple(out_of_reach),
    )


def copies_left(memory: Memory, folder: ZoneFolder, record: Record) -> list[str]:
    """Where others may still read a memory that was just made private."""
    return [*_left_in_exports(folder), *lines_left(folder, memory.place, (record.id, claim_id_for(record.id)))]


def _other_zones_holding(folder: ZoneFolder, **target: str | None) -> list[str]:
    found = []
    for name in (each for each in zones_in(folder.home) if each != folder.zone and any(target.values())):
        try:
            whole_zone(open_storage(ZoneFolder(folder.home, name))).plan_erasure(**target)
            found.append(f"zone {name}, which also has it: run this again with --trust-zone {name}")
        except NotFound:
            continue
        except CarpeOSError:
            found.append(f"zone {name}, which could not be searched")
    return found


def _left_in_exports(folder: ZoneFolder) -> list[str]:
    try:
        return [f"{path}, in an export but edited or not reachable" for path in managed.out_of_reach(folder)]
    except Damaged:
        return ["the Obsidian and OKF exports, whose list is damaged"]


def _left_on_this_device(folder: ZoneFolder) -> list[str]:
    left = _left_in_exports(folder)
    left += (f"{path}, an old database, until `carpeos repair` has merged it" for path in awaiting_repair(folder))
    if tickets_in(folder.set_aside):
        left.append(f"{folder.set_aside}, which holds captures that could not be read")
    return left


def _history_left_on_remote(sync: ZoneSync, *, is_erased: bool) -> list[str]:
    with suppress(CarpeOSError):
        if is_erased:
            link = sync.link()
            return [*filter(None, [erase_history(link.remote, link.prefix)])]
    return ["the remote's version history or trash"]


def _trouble_with(sync: ZoneSync, mode: Mode) -> str | None:
    try:
        result = sync.run(mode, bounds=Bounds(seconds=_SYNC_SECONDS), wait=_WAIT_SECONDS)
    except CarpeOSError as error:
        return str(error)
    if result.problems:
        return "Objects that cannot be read may still hold it; `carpeos sync repair` deletes the damaged ones."
    return None if result.is_complete else "There was much to sync first."
