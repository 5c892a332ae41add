"""Turns what a host sent to the capture hook into turns."""

import os
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.detection import EVENT_NAME, host_of
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import decode
from carpeos_adapters.transcripts.records import JSON
from carpeos_adapters.transcripts.speech import words_of
from carpeos_adapters.transcripts.tail import latest_turns
from carpeos_adapters.transcripts.times import STEP, time_or_none

_PROMPT_EVENTS = ("userpromptsubmit", "beforesubmitprompt", "beforeagent")
_REPLY_EVENTS = ("stop", "afteragent", "afteragentresponse", "agentturncomplete", "agentend", "turnend")
_CLOSING_EVENTS = ("sessionend", "sessionshutdown", "precompact", "precompress")

_PROMPT = ("prompt", "user_prompt", "input-messages")
_REPLY = ("last_assistant_message", "prompt_response")
_EITHER = ("text", "message")

# A host may write a turn's last line just after it runs the hook.
_WRITE_DELAY = timedelta(seconds=2)


def turns_of(
    payload: bytes, *, provider: str, environment: Mapping[str, str], received_at: datetime
) -> tuple[list[Turn], list[Turn]]:
    """The turns recovered from the transcript, and those in the payload; none for tool calls and subagents.

    A turn recovered from the transcript has its own time, which is earlier than `received_at`.
    Raises InvalidInput, quoting nothing, for a payload that cannot be read.
    """
    fields = _parse(payload)
    event = fields.kind(*EVENT_NAME)
    if not event:
        raise InvalidInput("The hook's payload names no event. It needs `hook_event_name`.")
    if event not in (*_PROMPT_EVENTS, *_REPLY_EVENTS, *_CLOSING_EVENTS) or _is_aside(fields, event):
        return [], []
    stated = time_or_none(fields.get("timestamp", "created_at"))
    blank = Turn(
        text="",
        provider=host_of(fields, provider, environment),
        session_id=fields.label("session_id", "thread_id", "conversation_id") or "",
        turn_id=fields.label("prompt_id", "turn_id", "generation_id"),
        said_at=(said_at := min(stated or received_at, received_at)),
        place=_place_of(fields),
    )
    turns = [
        attrs.evolve(blank, speaker=speaker, text=text, said_at=said_at + position * STEP)
        for position, (speaker, text) in enumerate(_said(fields, event))
        if text
    ]
    has_its_text = fields.texts(*(_PROMPT if event in _PROMPT_EVENTS else _REPLY), *_EITHER)
    if has_its_text and event not in _CLOSING_EVENTS:
        return [], turns
    return _recovered(fields, blank, received_at), turns


def _parse(payload: bytes) -> Fields:
    try:
        value = JSON.decode(decode(payload))
    except RecursionError:
        raise InvalidInput("The hook's payload is nested too deeply.") from None
    except ValueError:
        # The cause would carry the payload along.
        raise InvalidInput(
            "The hook's payload is not JSON." if payload.strip() else "The hook got no payload."
        ) from None
    if not isinstance(value, dict):
        raise InvalidInput("The hook's payload is not a JSON object.")
    return Fields(value)


def _is_aside(fields: Fields, event: str) -> bool:
    """A subagent's prompt was written by a model, and Grok Build stops once more as it shuts down."""
    is_shutdown = event == "stop" and fields.kind("reason") not in ("", "endturn")
    return is_shutdown or fields.get("agent_id", "subagent_type") is not None


def _place_of(fields: Fields) -> Place | None:
    cwd = fields.label("cwd", "workspace_root") or next(iter(fields.texts("workspace_roots")), None)
    return Place(path=repair(cwd)) if cwd else None


def _said(fields: Fields, event: str) -> list[tuple[Speaker, str]]:
    if event in _PROMPT_EVENTS:
        if not isinstance(fields.get(*_PROMPT, *_EITHER), str | list | None):
            raise InvalidInput("The prompt in the hook's payload is not text.")
        return [("human", words_of("human", fields.texts(*_PROMPT, *_EITHER)))]
    # Codex's `notify` lists the thread's earlier prompts too, and they were not said again.
    prompt = words_of("human", fields.texts(*_PROMPT)[-1:])
    return [("human", prompt), ("assistant", words_of("assistant", fields.texts(*_REPLY, *_EITHER)))]


def _recovered(fields: Fields, blank: Turn, received_at: datetime) -> list[Turn]:
    if not (path := fields.label("transcript_path")):
        return []
    return [
        attrs.evolve(turn, provider=blank.provider, place=turn.place or blank.place)
        for turn in latest_turns(Path(os.path.expanduser(path)))
        if turn.said_at is None or turn.said_at <= received_at + _WRITE_DELAY
    ]
