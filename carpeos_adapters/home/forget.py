"""The whole of `forget`: erase here, then on the remote, and say what is out of reach."""

from typing import Any, Literal

import attrs

from carpeos.app.forget import ErasurePlan
from carpeos.app.sync import Bounds
from carpeos.errors import CarpeOSError, Damaged
from carpeos.memory import Memory
from carpeos_adapters.exports import managed
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.storage.files import remove_abandoned

_SYNC_SECONDS = 60
_WAIT_SECONDS = 20
_ALWAYS_OUT_OF_REACH = (
    "the hosts' own transcripts (importing them again brings nothing back)",
    "backups, copies of the home and `carpeos export` files made before now",
    "what the disk or its snapshots keep of deleted files",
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


def forget(memory: Memory, sync: ZoneSync, plan: ErasurePlan) -> Receipt:
    """Trouble with the remote is in the receipt, and is no error: the next sync finishes the job."""
    memory.erase(plan)
    erased = tuple(record.id for record in (*plan.memories, *plan.turns, *plan.echoes))
    remove_abandoned(sync.storage.folder.spool)
    out_of_reach = [*_ALWAYS_OUT_OF_REACH, *_left_on_this_device(sync.storage.folder)]
    if not sync.is_on:
        return Receipt(erased=erased, remote="off", out_of_reach=tuple(out_of_reach))
    out_of_reach += ("the remote's version history or trash", "devices that never sync again")
    cause = _erase_remotely(sync)
    return Receipt(
        erased=erased, remote="pending" if cause else "erased", remote_cause=cause, out_of_reach=tuple(out_of_reach)
    )


def _left_on_this_device(folder: ZoneFolder) -> list[str]:
    try:
        left = [f"{path}, in an export but edited or not reachable" for path in managed.out_of_reach(folder)]
    except Damaged:
        left = ["the Obsidian and OKF exports, whose list is damaged"]
    if tickets_in(folder.set_aside):
        left.append(f"{folder.set_aside}, which holds captures that could not be read")
    return left


def _erase_remotely(sync: ZoneSync) -> str | None:
    try:
        result = sync.run(bounds=Bounds(seconds=_SYNC_SECONDS), wait=_WAIT_SECONDS)
    except CarpeOSError as error:
        return str(error)
    if result.problems:
        return "Objects that cannot be read may still hold it; `carpeos sync repair` deletes the damaged ones."
    return None if result.is_complete else "There was much to sync first."
