"""Each tool as one call on the facade."""

import os
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import attrs
from pydantic import ValidationError

from carpeos.app.claims import ClaimRequest
from carpeos.app.context.brief import visible
from carpeos.app.context.pack import compact_json
from carpeos.app.filters import Filters, read_time
from carpeos.app.sessions import Session
from carpeos.app.transcript import Transcript
from carpeos.domain.claim import Support
from carpeos.domain.ids import derive_id
from carpeos.domain.record import Record, iso
from carpeos.domain.turn import Turn
from carpeos.errors import CarpeOSError, InvalidInput, NotFound, Unauthorized
from carpeos.memory import Memory
from carpeos_adapters.home.problems import cause_of, note_problem
from carpeos_mcp import tools
from carpeos_mcp.access import Access
from carpeos_mcp.budget import Budget, Json
from carpeos_mcp.startup import Caller, Startup

_CODES = ("unauthorized", "not_found", "idempotency_conflict", "protected_value_denied")
_TEXT_FIELDS = ("text", "prompt", "last_assistant_message", "message", "content")
_HOOK_FIELDS = ("hook_event_name", "session_id", "turn_id", "transcript_path", "cwd", "speaker", "role", "type")
_FROM_TURNS = ("evidence", "lesson")
_MOST_TRACE_STEPS = 8
_MOST_PROBLEMS = 5
_RESULTS, _TURNS, _STRIDE = 10, 40, 10
_ROOM_TO_READ_ON = 220
# `visible` is for one line, so it is given what lies between blanks. Python counts four control codes as blanks.
_WORD = re.compile(r"[\S\x1c-\x1f]+")


class ProtectedValueDenied(Unauthorized):
    code = "protected_value_denied"


class Handlers:
    def __init__(self, startup: Startup) -> None:
        self._startup = startup
        self._access = Access(startup)
        self._one_at_a_time = threading.Lock()

    def call(self, tool: str, given: Json, caller: Caller) -> Json:
        """Never raises: a host may log an exception, and its message could hold the person's words."""
        try:
            with self._one_at_a_time:
                result = self._answer(_checked(tool, given), caller)
        except Exception as error:
            if not isinstance(error, CarpeOSError):
                note_problem(self._startup.home, tool, error)
            result = {"error": {"code": _code_of(error), "message": cause_of(error)}}
        return {"schema_version": "v1", "tool": tool, **_without_hidden_text(result)}

    def _answer(self, call: tools.Call, caller: Caller) -> Json:
        if isinstance(call, tools.FilteredRead) and call.all_projects is None:
            call = call.model_copy(update={"all_projects": self._startup.all_projects and not call.named_project})
        memory = self._access.memory_for(call, caller)
        result = (
            _search(memory, call, caller) if isinstance(call, tools.Search) else _HANDLERS[type(call)](memory, call)
        )
        # A call in the middle of a turn takes in its prompt, and the hooks trust only what is ready since then.
        with suppress(CarpeOSError):
            memory.close()
        if memory.backlog:
            result["pending"] = memory.backlog
        is_scoped = isinstance(call, tools.FilteredRead) and not call.all_projects
        if is_scoped and len(caller.folders) > 1 and not call.named_project:
            result["note"] = f"This is for {memory.project}. For another of the open folders, give `project`."
        return result


def _checked(tool: str, given: Json) -> tools.Call:
    try:
        return tools.TOOLS[tool].model_validate(given)
    except ValidationError as error:
        # The error's own message would repeat the values, which may be long or private.
        problems = [
            f"`{'.'.join(map(str, each['loc']))[:80]}`: "
            + (f"{tool} has no such argument" if each["type"] == "extra_forbidden" else each["msg"])
            for each in error.errors()[:_MOST_PROBLEMS]
        ]
        raise InvalidInput(f"{'. '.join(problems)}.") from None


def _code_of(error: Exception) -> str:
    if isinstance(error, InvalidInput):
        return "invalid_schema"
    return error.code if isinstance(error, CarpeOSError) and error.code in _CODES else "internal_error"


def _without_hidden_text(value: Any) -> Any:
    """Characters that a person cannot see can carry orders that nobody has reviewed."""
    if isinstance(value, str):
        return _WORD.sub(lambda word: visible(word[0]), value)
    if isinstance(value, dict):
        return {name: _without_hidden_text(each) for name, each in value.items()}
    return [_without_hidden_text(each) for each in value] if isinstance(value, list | tuple) else value


def _search(memory: Memory, call: tools.Search, caller: Caller) -> Json:
    budget = Budget.of(call, _RESULTS)
    records = memory.search(
        call.query,
        # A tight budget cuts the usual number of results, and so can say what it left out.
        limit=call.limit or max(budget.items, _RESULTS),
        include_held=call.include_held,
        include_outdated=call.include_outdated,
        include_evidence=call.include_evidence,
        **_filters(call),
    )
    found = _listed(records, budget, call)
    decrypts = call.protected_value_policy == "allow_decrypt"
    is_open = decrypts and not call.include_evidence
    leads = memory.leads(call.query, beside=records, asked_in=caller.session, **_filters(call)) if is_open else []
    lessons = memory.lessons(call.query, **_filters(call)) if decrypts and not call.kind else []
    # What is in force has the room first.
    found["lessons"] = budget.fit([_said_once(each) for each in lessons], beside=found)[0]
    return found | {"leads": budget.fit([_said_once(each) for each in leads], beside=found)[0]}


def _get(memory: Memory, call: tools.Get) -> Json:
    if call.before is None and call.after is None:
        # Otherwise it may name a session.
        with suppress(NotFound):
            record = _named_record(memory, call)
            if record.kind == "evidence" and call.protected_value_policy == "deny":
                raise ProtectedValueDenied("That id names a turn, and the call denies protected values.")
            return {"memory": Budget.of(call, 1).fit_one(_said_once(_shown(record, call)))}
    return _read_on(memory, call)


def _read_on(memory: Memory, call: tools.Get) -> Json:
    found = memory.transcript(call.record_id, before=call.before, after=call.after)
    record, session, budget = found.record, found.session, Budget.of(call, _TURNS)
    if named := session or record:
        _check_reach(memory, call, named)
    if call.protected_value_policy != "allow_decrypt":
        raise ProtectedValueDenied("Reading on gives the text of turns, and the call withholds protected values.")
    result: Json = {"session": session.to_json()} if session else {}
    if record and (record.kind != "evidence" or not found.turns):
        result["memory"] = attrs.evolve(budget, size=budget.size // 2).fit_one(record.to_json())
    turns = [turn.to_lean_json() for turn in found.turns]
    start, shown = budget.fit_turns(turns, found.focus, beside=[result, " " * _ROOM_TO_READ_ON])
    return result | {"turns": shown} | _further(found, start, start + len(shown))


def _further(found: Transcript, start: int, end: int) -> Json:
    """The arguments that read on from the first turn left out on each side."""
    ways = {
        "earlier": (found.earlier + start, found.earlier + start - 1, "before"),
        "later": (found.later + len(found.turns) - end, found.earlier + end, "after"),
    }
    further = {
        side: {"turns": count, "memory_get": {"record_id": found.event_ids[number], argument: _STRIDE}}
        for side, (count, number, argument) in ways.items()
        if count
    }
    return {"read_on": further} if further else {}


def _said_once(record: Record) -> Json:
    """A turn's quote would only repeat its statement."""
    source = attrs.evolve(record.source, quote="") if record.kind in _FROM_TURNS else record.source
    return attrs.evolve(record, source=source).to_json()


def _context_pack(memory: Memory, call: tools.ContextPack) -> Json:
    budget = Budget.of(call, 16)
    pack = memory.context_pack(
        call.task,
        max_items=budget.items,
        max_characters=budget.size,
        include_held=call.include_held,
        measure=lambda pack: budget.cost(
            {"schema_version": "v1", "tool": "memory_context_pack", **pack.to_json(lean=True)}
        ),
        **_filters(call),
    )
    sections = {name: tuple(_shown(each, call) for each in records) for name, records in pack.sections.items()}
    return attrs.evolve(pack, sections=sections).to_json(lean=True)


def _trace(memory: Memory, call: tools.Trace) -> Json:
    trace, budget = memory.trace(_named_record(memory, call).id, depth=call.max_depth), Budget.of(call, 12)
    nearest = {record.id for record in trace.records[: budget.items]}
    edges = tuple(edge for edge in trace.edges if {edge.source, edge.target} <= nearest)
    with_notes = call.protected_value_policy == "allow_decrypt"
    steps = tuple(
        attrs.evolve(step, note=step.note[:200] if step.note and with_notes else None)
        for step in trace.history[-_MOST_TRACE_STEPS:]
    )
    lineage = attrs.evolve(trace, records=(), edges=edges, history=steps).to_json()
    lineage = lineage if budget.cost(lineage) < budget.size // 2 else {}
    return lineage | _listed(trace.records, budget, call, beside=lineage)


def _timeline(memory: Memory, call: tools.Timeline) -> Json:
    records = memory.timeline(include_held=call.include_held, **_filters(call))
    latest = _listed(records[::-1], Budget.of(call, 16), call)
    return latest | {"results": latest["results"][::-1]}


def _related(memory: Memory, call: tools.Related) -> Json:
    budget, an_id = Budget.of(call, _RESULTS), _named_record(memory, call).id
    limit = max(budget.items, _RESULTS)
    return _listed(
        memory.related(an_id, depth=call.max_depth, limit=limit, include_held=call.include_held), budget, call
    )


def _capture(memory: Memory, call: tools.Capture) -> Json:
    payload, now = call.payload, datetime.now(UTC)
    turn = Turn(
        text=payload if isinstance(payload, str) else _text_of(payload),
        speaker="assistant",
        provider=call.provider or "mcp",
        turn_id=derive_id("req", ascii(sorted(payload.items()) if isinstance(payload, dict) else payload)),
        said_at=min(_time(call.captured_at) or now, now),
    )
    captured = memory.capture_once(turn, call.idempotency_key)
    result: Json = {
        "status": "replay" if captured.replay else "captured",
        "event_id": captured.event_id,
        "evidence_id": captured.turn.id,
        "recorded_time": iso(captured.turn.recorded_at),
    }
    if captured.cut:
        kept = len(captured.turn.statement)
        result |= {"cut": True, "note": f"The text was cut to {kept:,} of its {len(turn.text):,} characters."}
    return result


def _text_of(payload: Json) -> str:
    """Its texts, and then whatever else it holds, since a capture that is acknowledged must not lose any."""
    texts = {name: payload[name] for name in _TEXT_FIELDS if isinstance(payload.get(name), str)}
    rest = {name: value for name, value in payload.items() if not (name in texts or (texts and name in _HOOK_FIELDS))}
    return "\n\n".join([*texts.values(), *([compact_json(rest)] if rest else [])])


def _propose_claim(memory: Memory, call: tools.ProposeClaim) -> Json:
    start, end = _interval(call.valid_time)
    proposed = memory.propose_claim(
        ClaimRequest(
            statement=call.statement,
            quote=call.quote or None,
            support=[Support(each.ref_id, each.relationship) for each in call.support if each.ref_type != "external"],
            external=[Support(each.ref_id, each.relationship) for each in call.support if each.ref_type == "external"],
            claim_type=call.claim_type or ("decision" if call.quote else "inference"),
            confidence=call.confidence,
            subject=call.subject_ref or None,
            valid_from=start,
            valid_until=end,
            idempotency_key=call.idempotency_key,
        )
    )
    claim = proposed.claim
    result: Json = {
        "status": "replay" if proposed.replay else "proposed",
        "event_id": proposed.event_id,
        "claim_id": claim.id,
        "lifecycle_status": claim.status,
        "valid_time": {
            "start": iso(claim.valid_from or claim.recorded_at),
            "end": claim.valid_until and iso(claim.valid_until),
        },
        "valid_time_defaulted": claim.valid_from is None,
        "recorded_time": iso(claim.recorded_at),
        "acceptance_decision_event_ids": list(proposed.decision_ids),
    }
    if call.quote:
        memories = [{"id": each.id, "status": each.status, "statement": each.statement} for each in proposed.memories]
        result |= {"quote_found": proposed.quote_found, "memories": memories}
    return result


def _named_record(memory: Memory, call: tools.ReadById) -> Record:
    """An id is looked up in all projects, unless the call names one."""
    record = memory.get(call.record_id)
    _check_reach(memory, call, record)
    return record


def _check_reach(memory: Memory, call: tools.ReadById, found: Record | Session) -> None:
    is_personal = isinstance(found, Record) and found.scope == "personal"
    if call.named_project and not is_personal and found.project != memory.project:
        raise NotFound("Nothing in that project has that id.")
    folder = (found if isinstance(found, Record) else found.place).worktree or ""
    if call.worktree_ids and call.worktree_ids[0] not in (folder, os.path.basename(folder)):
        raise NotFound("Nothing in that worktree has that id.")


def _filters(call: tools.FilteredRead) -> Filters:
    """Without the project, which the memory was opened on."""
    since, until = _interval(call.valid_time)
    recorded_since, recorded_until = _interval(call.recorded_time)
    return Filters(
        all_projects=bool(call.all_projects),
        kind=call.kind,
        branch=call.branch,
        worktree=next(iter(call.worktree_ids), None),
        as_of=_time(call.as_of, end_of_day=True),
        since=since,
        until=until,
        recorded_since=recorded_since,
        recorded_until=recorded_until,
    )


def _interval(given: tools.Interval | None) -> tuple[datetime | None, datetime | None]:
    return (_time(given.start), _time(given.end, end_of_day=True)) if given else (None, None)


def _time(text: str | None, *, end_of_day: bool = False) -> datetime | None:
    return read_time(text, end_of_day=end_of_day) if text else None


def _listed(records: Sequence[Record], budget: Budget, call: tools.Read, beside: object = None) -> Json:
    results, account = budget.fit([_shown(record, call).to_json() for record in records], beside)
    return {"results": results, "budget": account}


def _shown(record: Record, call: tools.Read) -> Record:
    """Under `metadata_only` and `deny`, statements are shown and the words of turns are not."""
    if call.protected_value_policy == "allow_decrypt":
        return record
    source = attrs.evolve(record.source, quote="", proposal=None)
    statement = "" if record.kind in _FROM_TURNS else record.statement
    return attrs.evolve(record, source=source, statement=statement, not_in_force=())


_HANDLERS: dict[type[tools.Call], Callable[[Memory, Any], Json]] = {
    tools.Get: _get,
    tools.ContextPack: _context_pack,
    tools.Trace: _trace,
    tools.Timeline: _timeline,
    tools.Related: _related,
    tools.Capture: _capture,
    tools.ProposeClaim: _propose_claim,
}
