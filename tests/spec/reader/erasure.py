"""spec/erasure.md."""

import hashlib
import unicodedata
import zlib

from tests.spec.reader.places import signal
from tests.spec.reader.records import make_id, when

SUBJECTS = ("observation_id", "claim_id", "evidence_id", "anchor", "origin")


def fingerprint(text):
    """ERASE-6"""
    folded = unicodedata.normalize("NFKC", text).casefold()
    data = " ".join("".join(each for each in folded if unicodedata.category(each) != "Cf").split()).encode()
    return f"{len(data)}:{zlib.crc32(data) % 2**16}:{hashlib.sha256(data).hexdigest()[:16]}"


def about(event):
    supports = [each["ref_id"] for each in event.get("support", [])]
    listed = [an_id for member in ("targets", "aliases", "draws_on", "about") for an_id in event.get(member, [])]
    return {*map(event.get, SUBJECTS), *supports, *listed} - {None}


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
        return ids & {event["id"], *about(event)} or any(when(event) <= when(each) for each in within)

    if any(key.startswith("plc_") for erasure in erasures for key in erasure.get("within", [])):
        ids |= formed_by(event for event in events if not event.get("words"))
    while True:
        found = list(filter(is_covered, events))
        if formed_by(found) <= ids:
            return {event["id"] for event in found}
        ids |= formed_by(found)
