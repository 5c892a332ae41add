"""Each tool as one call on the facade."""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import attrs

from carpeos.app.claims import ClaimRequest
from carpeos.app.context.pack import compact_json
from carpeos.domain.claim import Support
from carpeos.domain.ids import derive_id
from carpeos.domain.record import Record, iso
from carpeos.domain.turn import Turn
from carpeos.errors import CarpeOSError, InvalidInput
from carpeos.memory import Memory
from carpeos_adapters.home.problems import cause_of, note_problem
from carpeos_mcp.access import Access, ProtectedValueDenied, may_read_turns
from carpeos_mcp.arguments import Arguments, checked, filters_of, interval, moment
from carpeos_mcp.budget import Budget, Json
from carpeos_mcp.startup import Startup
from carpeos_mcp.tools import WRITING

_CODES = ("unauthorized", "not_found", "idempotency_conflict", "protected_value_denied")
_TEXT_FIELDS = ("text", "prompt", "last_assistant_message", "message", "content")
_HOOK_FIELDS = ("hook_event_name", "session_id", "turn_id", "transcript_path", "cwd", "speaker", "role", "type")
_MOST_TRACE_STEPS = 8
_RESULTS = 10


class Handlers:
    def __init__(self, startup: Startup) -> None:
        self._access = Access(startup)
        self._one_at_a_time = threading.Lock()

    def call(self, tool: str, given: Arguments) -> Json:
        """Never raises: a host may log an exception, and its message could hold the person's words."""
        startup = self._access.startup
        try:
            arguments = {"all_projects": startup.all_projects and not given.get("project")} | checked(tool, given)
            with self._one_at_a_time:
                memory = (self._access.for_writing if tool in WRITING else self._access.for_reading)(arguments)
                result = _HANDLERS[tool](memory, arguments) | ({"pending": memory.backlog} if memory.backlog else {})
        except Exception as error:
            if not isinstance(error, CarpeOSError):
                note_problem(startup.home, tool, error)
            result = {"error": {"code": _code_of(error), "message": cause_of(error)}}
        return {"schema_version": "v1", "tool": tool, **result}


def _code_of(error: Exception) -> str:
    if isinstance(error, InvalidInput):
        return "invalid_schema"
    return error.code if isinstance(error, CarpeOSError) and error.code in _CODES else "internal_error"


def _search(memory: Memory, arguments: Arguments) -> Json:
    budget = Budget.of(arguments, _RESULTS)
    flags = {
        name: arguments.get(name, False) for name in ("include_held", "include_outdated", "include_evidence", "rerank")
    }
    # A tight budget cuts the usual number of results, and so can say what it left out.
    limit = int(arguments.get("limit", max(budget.items, _RESULTS)))
    return _listed(memory.search(arguments["query"], limit=limit, **flags, **filters_of(arguments)), budget, arguments)


def _get(memory: Memory, arguments: Arguments) -> Json:
    record = memory.get(arguments["record_id"])
    if record.kind == "evidence" and arguments.get("visibility", {}).get("protected_value_policy") == "deny":
        raise ProtectedValueDenied("That id names a turn, and the call denies protected values.")
    return {"memory": Budget.of(arguments, 1).fit_one(_shown(record, arguments).to_json())}


def _context_pack(memory: Memory, arguments: Arguments) -> Json:
    budget = Budget.of(arguments, 16)
    pack = memory.context_pack(
        arguments["task"],
        max_items=budget.items,
        max_characters=budget.size,
        include_held=arguments.get("include_held", False),
        measure=lambda pack: budget.cost({"schema_version": "v1", "tool": "memory_context_pack", **pack.to_json()}),
        **filters_of(arguments),
    )
    sections = {name: tuple(_shown(each, arguments) for each in records) for name, records in pack.sections.items()}
    return attrs.evolve(pack, sections=sections).to_json()


def _trace(memory: Memory, arguments: Arguments) -> Json:
    trace, budget = (
        memory.trace(arguments["record_id"], depth=int(arguments.get("max_depth", 4))),
        Budget.of(arguments, 12),
    )
    nearest = {record.id for record in trace.records[: budget.items]}
    edges = tuple(edge for edge in trace.edges if {edge.source, edge.target} <= nearest)
    steps = tuple(attrs.evolve(step, note=step.note and step.note[:200]) for step in trace.history[-_MOST_TRACE_STEPS:])
    lineage = attrs.evolve(trace, records=(), edges=edges, history=steps).to_json()
    lineage = lineage if budget.cost(lineage) < budget.size // 2 else {}
    return lineage | _listed(trace.records, budget, arguments, beside=lineage)


def _timeline(memory: Memory, arguments: Arguments) -> Json:
    records = memory.timeline(include_held=arguments.get("include_held", False), **filters_of(arguments))
    latest = _listed(records[::-1], Budget.of(arguments, 16), arguments)
    return latest | {"results": latest["results"][::-1]}


def _related(memory: Memory, arguments: Arguments) -> Json:
    budget, depth = Budget.of(arguments, _RESULTS), int(arguments.get("max_depth", 2))
    records = memory.related(
        arguments["record_id"],
        depth=depth,
        limit=max(budget.items, _RESULTS),
        include_held=arguments.get("include_held", False),
    )
    return _listed(records, budget, arguments)


def _capture(memory: Memory, arguments: Arguments) -> Json:
    payload, now = arguments["payload"], datetime.now(UTC)
    turn = Turn(
        text=payload if isinstance(payload, str) else _text_of(payload),
        speaker="assistant",
        provider=arguments.get("provider") or "mcp",
        turn_id=derive_id("req", ascii(sorted(payload.items()) if isinstance(payload, dict) else payload)),
        said_at=min(moment(arguments, "captured_at") or now, now),
    )
    captured = memory.capture_once(turn, arguments.get("idempotency_key"))
    return {
        "status": "replay" if captured.replay else "captured",
        "event_id": captured.event_id,
        "evidence_id": captured.turn.id,
        "recorded_time": iso(captured.turn.recorded_at),
    }


def _text_of(payload: Json) -> str:
    """Its texts, and then whatever else it holds, since a capture that is acknowledged must not lose any."""
    texts = {name: payload[name] for name in _TEXT_FIELDS if isinstance(payload.get(name), str)}
    rest = {name: value for name, value in payload.items() if not (name in texts or (texts and name in _HOOK_FIELDS))}
    return "\n\n".join([*texts.values(), *([compact_json(rest)] if rest else [])])


def _propose_claim(memory: Memory, arguments: Arguments) -> Json:
    start, end = interval(arguments, "valid_time")
    support: dict[bool, list[Support]] = {True: [], False: []}
    for each in arguments.get("support", ()):
        support[each.get("ref_type") == "external"].append(
            Support(each["ref_id"], each.get("relationship", "supports"))
        )
    proposed = memory.propose_claim(
        ClaimRequest(
            statement=arguments["statement"],
            quote=arguments.get("quote") or None,
            support=support[False],
            external=support[True],
            claim_type=arguments.get("claim_type", "decision" if arguments.get("quote") else "inference"),
            confidence=arguments.get("confidence"),
            subject=arguments.get("subject_ref") or None,
            valid_from=start,
            valid_until=end,
            idempotency_key=arguments.get("idempotency_key"),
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
    if arguments.get("quote"):
        memories = [{"id": each.id, "status": each.status, "statement": each.statement} for each in proposed.memories]
        result |= {"quote_found": proposed.quote_found, "memories": memories}
    return result


def _listed(records: Sequence[Record], budget: Budget, arguments: Arguments, beside: object = None) -> Json:
    results, account = budget.fit([_shown(record, arguments).to_json() for record in records], beside)
    return {"results": results, "budget": account}


def _shown(record: Record, arguments: Arguments) -> Record:
    if may_read_turns(arguments):
        return record
    source = attrs.evolve(record.source, quote="", proposal=None)
    return attrs.evolve(record, source=source, statement="" if record.kind == "evidence" else record.statement)


_HANDLERS: dict[str, Callable[[Memory, Arguments], Json]] = {
    "memory_search": _search,
    "memory_get": _get,
    "memory_context_pack": _context_pack,
    "memory_trace": _trace,
    "memory_timeline": _timeline,
    "memory_related": _related,
    "memory_capture": _capture,
    "memory_propose_claim": _propose_claim,
}
