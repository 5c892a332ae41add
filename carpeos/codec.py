"""Events to and from JSON, as `spec/` states it. The body holds no free text; that goes into the words."""

import json
from datetime import UTC, datetime
from typing import Any

import attrs
import cattrs
from cattrs.errors import CattrsError

from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.attribution import Attribution
from carpeos.domain.candidate import Span
from carpeos.domain.claim import Claim
from carpeos.domain.erasure import Erasure
from carpeos.domain.events import Actor, Event, UnknownEvent
from carpeos.domain.evidence import Evidence, Reading
from carpeos.domain.ids import derive_id
from carpeos.domain.observation import Observation
from carpeos.domain.relation import Comparison, Relation
from carpeos.domain.review import Coexistence, Guarding, Labelling, Rescoping, Review, Rewording
from carpeos.domain.supersession import Restoration, Supersession
from carpeos.errors import Damaged

# These names, and the field names of these classes, are the stored format.
_FIRST_TYPES: dict[str, type[Event]] = {
    "evidence": Evidence,
    "reading": Reading,
    "observation": Observation,
    "relation": Relation,
    "claim": Claim,
    "acceptance_decision": AcceptanceDecision,
    "review": Review,
    "rewording": Rewording,
    "rescoping": Rescoping,
    "coexistence": Coexistence,
    "supersession": Supersession,
    "restoration": Restoration,
    "erasure": Erasure,
}
EVENT_TYPES: dict[str, type[Event]] = {
    **_FIRST_TYPES,
    "comparison": Comparison,
    "attribution": Attribution,
    "labelling": Labelling,
    "guarding": Guarding,
}
_FIELDS = [f"{name}.{each.name}: {each.type}" for name, kind in EVENT_TYPES.items() for each in attrs.fields(kind)]
VOCABULARY = derive_id("v", *_FIELDS)[:10]
"""Changes with the types, fields and values that this release knows. What was derived under another may lack events."""
_WIRE_NAMES = {kind: name for name, kind in EVENT_TYPES.items()}
_NEVER = datetime.fromtimestamp(0, UTC)
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _write_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def _read_time(text: str, _: object) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("A stored time has an offset.")
    return moment


converter = cattrs.Converter(omit_if_default=True, detailed_validation=False)
converter.register_unstructure_hook(datetime, _write_time)
converter.register_structure_hook(datetime, _read_time)
converter.register_unstructure_hook(Span, lambda span: [span.start, span.end])
converter.register_structure_hook(Span, lambda pair, _: Span(*map(int, pair)))


def dump_json(value: object) -> bytes:
    return _dumps(value).encode()


def to_fields(event: Event) -> dict[str, Any]:
    """The event as one JSON object, its id and words included."""
    if isinstance(event, UnknownEvent):
        shared = {name: converter.unstructure(getattr(event, name)) for name in ("id", "recorded_at", "actor")}
        return {"type": event.type, **shared, "critical": event.critical, "about": list(event.subjects)}
    name = _WIRE_NAMES[type(event)]
    fields = {"type": name, **converter.unstructure(event)}
    # A release that does not know the type needs these two, to erase the event or to stop at it.
    if name not in _FIRST_TYPES and event.about:
        fields["about"] = list(event.about)
    if event.is_critical:
        fields["critical"] = True
    return fields


def from_fields(fields: dict[str, Any]) -> Event:
    """Total: what this release cannot read as one of its own types is an UnknownEvent."""
    try:
        kind = EVENT_TYPES[fields["type"]]
        if fields.get("critical") is True and not kind.is_critical:
            return _unknown(fields)
        return converter.structure(fields, kind)
    except (LookupError, TypeError, ValueError, AttributeError, CattrsError):
        return _unknown(fields)


def encode(event: Event) -> tuple[bytes, bytes | None]:
    """The body and the words. The id is in neither: it is the record's header."""
    fields = to_fields(event)
    del fields["id"]
    words = fields.pop("words", None)
    return dump_json(fields), None if words is None else dump_json(words)


def parse(event_id: str, body: bytes, words: bytes | None) -> dict[str, Any]:
    """Every stored field, known or not."""
    try:
        return {**json.loads(body), "id": event_id, "words": None if words is None else json.loads(words)}
    except (TypeError, ValueError, RecursionError) as error:
        raise Damaged(f"Event {event_id} does not hold a JSON object. Run `carpeos repair`.") from error


def decode(event_id: str, body: bytes, words: bytes | None) -> Event:
    return from_fields(parse(event_id, body, words))


def _unknown(fields: dict[str, Any]) -> UnknownEvent:
    about = fields.get("about")
    try:
        recorded_at = _read_time(fields["recorded_at"], datetime)
    except (LookupError, TypeError, ValueError):
        recorded_at = _NEVER
    return UnknownEvent(
        id=fields["id"],
        recorded_at=recorded_at,
        actor=Actor("recorder", "unknown"),
        type=str(fields.get("type")),
        # To pass over an erasure or a retraction would show what the person has struck out.
        critical=fields.get("critical") is True or fields.get("type") in ("erasure", "supersession"),
        subjects=tuple(map(str, about)) if isinstance(about, list) else (),
    )
