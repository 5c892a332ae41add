"""spec/erasure.md. Times that a writer gives compare as text."""

from tests.spec.reader.records import make_id

SUBJECTS = ("observation_id", "claim_id", "evidence_id", "anchor", "origin")


def signal(place):
    kinds = {"remote": "remote", "commit": "root_commit", "path": "path"}
    return next(f"{kind}:{place[member]}" for kind, member in kinds.items() if member in place)


def about(event):
    supports = [each["ref_id"] for each in event.get("support", [])]
    return {*map(event.get, SUBJECTS), *supports, *event.get("targets", []), *event.get("about", [])} - {None}


def formed_by(events):
    return {event[f"{event['type']}_id"] for event in events if event["type"] in ("observation", "claim")}


def covered(events):
    """The ids of the covered events."""
    erasures = [event for event in events if event["type"] == "erasure"]
    ids = {an_id for erasure in erasures for an_id in erasure.get("ids", [])}

    def is_covered(event):
        place = (event.get("words") or {}).get("place")
        keys = {event.get("session"), place and make_id("plc", signal(place))}
        within = (each for each in erasures if not keys.isdisjoint(each.get("within", [])))
        return ids & {event["id"], *about(event)} or any(event["said_at"] <= each["recorded_at"] for each in within)

    if any(key.startswith("plc_") for erasure in erasures for key in erasure.get("within", [])):
        ids |= formed_by(event for event in events if not event.get("words"))
    while True:
        found = list(filter(is_covered, events))
        if formed_by(found) <= ids:
            return {event["id"] for event in found}
        ids |= formed_by(found)
