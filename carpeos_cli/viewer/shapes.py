"""Records and sessions as the page's scripts get them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from carpeos.app.sessions import Session
from carpeos.app.trace import Step
from carpeos.app.transcript import Transcript
from carpeos.domain.claim import claim_id_for
from carpeos.domain.policies.reasons import deciding, explain, has_objection
from carpeos.domain.record import Record
from carpeos.errors import NotFound
from carpeos.memory import Memory
from carpeos_cli.render import host_title, origin_of, qualifiers_of, resume_command, session_title, speaker_of
from carpeos_cli.viewer.reviewing import actions_for, rivals_of

Json = dict[str, Any]
_FORGET = {"name": "forget", "key": "f", "label": "Forget", "asks_for": {}}
_TURNS_AROUND, _TURNS_OF_A_SESSION = 2, 60


def card(record: Record) -> Json:
    return record.to_json() | {
        "speaker": speaker_of(record.source),
        "origin": origin_of(record),
        "qualifiers": qualifiers_of(record),
    }


def row(memory: Memory, record: Record) -> Json:
    """A card with those of the memories that replace or contradict it."""
    rivals = []
    for an_id in rivals_of(record) or filter(None, [record.replaced_by]):
        with suppress(NotFound):
            rivals.append(memory.get(an_id))
    return card(record) | {"rivals": [card(each) for each in rivals if each.status != "erased"]}


def session_card(session: Session) -> Json:
    named = {"kind": "session", "title": session_title(session), "host": host_title(session.provider)}
    return session.to_json() | named


def session_details(memory: Memory, reference: str, after: int) -> Json:
    transcript = memory.transcript(reference, after=after or _TURNS_OF_A_SESSION)
    if (session := transcript.session) is None:
        raise NotFound("Nothing is left of that session.")
    handoff, zone = memory.handoff_of(session.id), memory.get(transcript.turns[0].id).zone
    kept = (each for each in memory.timeline(all_projects=True) if each.source.session_id == session.session_id)
    return session_card(session) | {
        "trust_zone": zone,
        "actions": [] if zone else [_FORGET | {"id": session.id}],
        "handoff": handoff and {"state": handoff.state, "lines": handoff.lines},
        "resume": resume_command(session),
        "memories": [card(each) for each in kept if each.kind != "claim"],
        "conversation": _conversation(transcript),
    }


def details(memory: Memory, reference: str, before: int, after: int) -> Json:
    record, trace = memory.get(reference), memory.trace(reference)
    transcript = memory.transcript(reference, before=before or _TURNS_AROUND, after=after or _TURNS_AROUND)
    session = transcript.session
    reversed_by_it = [each for each in trace.records if each.status == "outdated" and each.replaced_by == record.id]
    is_accepted = any((each.id, each.status) == (claim_id_for(record.id), "accepted") for each in trace.records)
    actions = [each for each in _actions(record) if not (is_accepted and each["name"] == "accept")]
    if len(reversed_by_it) == 1 and not rivals_of(record) and not record.zone:
        actions += [each for each in _actions(reversed_by_it[0]) if each["name"] == "keep_both"]
    if not (record.zone or record.source.path or record.status == "erased"):
        actions.append(_FORGET | {"id": record.id})
    # Once the person has overruled a policy, its reasons belong to the history alone.
    is_as_judged = has_objection(record.reasons) == (record.status in ("held", "rejected"))
    return row(memory, record) | {
        "actions": actions,
        "is_accepted": is_accepted,
        "why": _explained(record.reasons) if is_as_judged else [],
        "replaces": [card(each) for each in reversed_by_it],
        "session": session_card(session) if session and not session.is_a_remember else None,
        "conversation": _conversation(transcript),
        "history": [_step(step) for step in trace.history],
        "nodes": [card(each) for each in trace.records],
        "edges": trace.to_json()["edges"],
    }


def _conversation(transcript: Transcript) -> Json:
    turns = [card(turn) | {"source": {"speaker": turn.source.speaker}} for turn in transcript.turns if turn.statement]
    return {"turns": turns, "earlier": transcript.earlier, "later": transcript.later}


def _actions(record: Record) -> list[Json]:
    return [
        {"id": record.id, "name": each.name, "key": each.key, "label": each.label, "asks_for": each.asks_for}
        for each in actions_for(record)
    ]


def _step(step: Step) -> Json:
    return step.to_json() | {"why": _explained(step.reasons)}


def _explained(reasons: Sequence[str]) -> list[str]:
    return [explain(code) for code in deciding(reasons)]
