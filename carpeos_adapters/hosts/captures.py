"""Turns what a host sent to the capture hook into turns."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import attrs

from carpeos.domain.turn import Place, Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import EITHER, PROMPT, REPLY, Payload
from carpeos_adapters.hosts.registry import HOSTS, host_of
from carpeos_adapters.transcripts.fields import parsed
from carpeos_adapters.transcripts.formats import format_of
from carpeos_adapters.transcripts.lines import lines_of
from carpeos_adapters.transcripts.session import turns_in
from carpeos_adapters.transcripts.silences import on_the_record
from carpeos_adapters.transcripts.times import STEP, time_or_none

TAIL_BYTES = 4_000_000
# A host may write a turn's last line just after it runs the hook.
_WRITE_DELAY = timedelta(seconds=2)


def turns_of(
    sent: bytes, *, provider: str, environment: Mapping[str, str], received_at: datetime
) -> tuple[list[Turn], list[Turn]]:
    """The turns recovered from the transcript, and those in the payload; none for tool events and subagents.

    A turn recovered from the transcript has its own time, which is earlier than `received_at`.
    Raises InvalidInput, quoting nothing, for a payload that cannot be read.
    """
    if not isinstance(value := parsed(sent), dict):
        raise InvalidInput("The hook's payload is not a JSON object." if sent.strip() else "The hook got no payload.")
    payload = Payload(value, environment, received_at.timestamp())
    if not payload.event:
        raise InvalidInput("The hook's payload names no event. It needs `hook_event_name`.")
    host = host_of(payload, provider)
    _, moment = host.event_of(payload)
    if moment not in ("prompt", "reply", "close") or host.is_aside(payload):
        return [], []
    said_at = min(time_or_none(payload.get("timestamp", "created_at")) or received_at, received_at)
    blank = Turn(
        text="",
        provider=host.name,
        session_id=payload.session,
        turn_id=payload.turn_id,
        said_at=said_at,
        place=Place(path=payload.folder) if payload.folder else None,
    )
    if moment == "prompt":
        if not isinstance(payload.get(*PROMPT, *EITHER), str | list | None):
            raise InvalidInput("The prompt in the hook's payload is not text.")
        if blocks := payload.texts(*PROMPT, *EITHER):
            return [], prompt_turns(host, payload, blank, blocks)
    prompt = prompt_turns(host, payload, blank, [payload.prompt]) if payload.prompt else []
    host.await_transcript(payload)
    reply = turns_in(attrs.evolve(blank, speaker="assistant", said_at=said_at + STEP), payload.texts(*REPLY, *EITHER))
    latest = host.latest_turns(payload)
    recovered = [
        attrs.evolve(turn, provider=host.name, place=turn.place or blank.place)
        for turn in on_the_record(_latest_turns(host, Path(host.transcript_of(payload))) if latest is None else latest)
        if turn.said_at is None or turn.said_at <= received_at + _WRITE_DELAY
    ]
    if not (reply and moment == "reply"):
        return recovered, [*prompt, *reply]
    if prompt and (exchange := _exchange_ending_in(reply[0], recovered)):
        # The payload repeats the prompt, and runs the replies together. The transcript has each at its own time.
        return [*_unknown_to_hooks(recovered[: recovered.index(exchange[0])]), *exchange], []
    return list(_unknown_to_hooks(recovered)), [*prompt, *reply]


def prompt_turns(host: Host, payload: Payload, blank: Turn, blocks: Sequence[str]) -> list[Turn]:
    return host.prompts(payload, turns_in(attrs.evolve(blank, mark=host.mark_of(payload)), blocks))


def _exchange_ending_in(reply: Turn, turns: Sequence[Turn]) -> list[Turn]:
    last = next((turn for turn in reversed(turns) if turn.speaker == "assistant"), None)
    return [turn for turn in turns if turn.turn_id == last.turn_id] if last and reply.text.endswith(last.text) else []


def _unknown_to_hooks(turns: Sequence[Turn]) -> Iterator[Turn]:
    """What only a transcript tells: whose a prompt was, and what was said and done in the middle of a turn."""
    prompts: dict[str | None, str] = {}
    for before, turn, after in zip([None, *turns], turns, [*turns[1:], None], strict=False):
        if turn.speaker != "human":
            if turn.is_tool_record or (after and after.speaker != "human"):
                yield turn
            continue
        said = turn.message or turn.text
        if prompts.setdefault(turn.turn_id, said) != said or (turn.turn_id or "").endswith("+"):
            yield from [before, turn] if before and before.speaker == "assistant" else [turn]
        elif turn.mark not in (None, "paste", "file"):
            yield turn


def _latest_turns(host: Host, path: Path) -> list[Turn]:
    """No turns when the file is gone or is not a host's transcript: hosts name files that they never write."""
    try:
        return _read_tail(host, path, path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else []
    except OSError:
        return []


@lru_cache(maxsize=8)
def _read_tail(host: Host, path: Path, size: int, _modified: int) -> list[Turn]:
    """Cached, since a backlog has many captures of one session."""
    # Nearly always it is the host's own, and then the other hosts' formats need not be loaded.
    format = format_of(path, named=False, hosts=[host])
    if format is None or format.name != host.name:
        format = format_of(path, named=False)
    if format is None or format.name not in HOSTS.classes or format.tables:
        return []
    lines = lines_of(path)
    if size > TAIL_BYTES and path.suffix == ".jsonl":
        # The first line may be the session's header, and the tail begins in the middle of a line.
        lines = chain(islice(lines, 1), islice(lines_of(path, size - TAIL_BYTES), 1, None))
    return [turn for turn in format.read(lines, path) if isinstance(turn, Turn)]
