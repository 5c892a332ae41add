"""All of a zone as plain JSON objects, so that nobody is locked in."""

from collections.abc import Iterator
from typing import Any, Literal

from carpeos.memory import Memory

Part = Literal["memories", "turns", "events"]


def dump(memory: Memory, only: Part | None = None) -> Iterator[dict[str, Any]]:
    """By default each memory as it stands now, then each event that they are derived from."""
    replica = memory.replica()
    if only == "turns":
        yield from (_turn(event) for event in replica.events() if event["type"] == "evidence" and event["words"])
        return
    # Asked for first, as that takes in the pending captures.
    events = replica.events()
    if only != "events":
        records = reversed(memory.list(status="all", all_projects=True))
        yield from ({"type": "memory", **record.to_json()} for record in records)
    if only != "memories":
        yield from events


def _turn(event: dict[str, Any]) -> dict[str, Any]:
    """In the generic form that `carpeos import` reads."""
    words = event["words"]
    fields = {
        "session_id": words["session_id"],
        "turn_id": words.get("turn_id"),
        "provider": words["provider"],
        "speaker": event["speaker"],
        "name": words.get("name"),
        "time": event["said_at"],
        "cwd": words["place"]["path"],
        "text": words["text"],
    }
    return {name: value for name, value in fields.items() if value is not None}
