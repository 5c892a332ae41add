"""`capture-hook`: seal the payload, make it durable, and return. It is read later, by whoever opens the zone."""

import os
import sys
import time

from carpeos.errors import CarpeOSError, InvalidInput
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.home.spool_writer import Envelope, deliver, park
from carpeos_adapters.hosts.markers import HOST_VARIABLES
from carpeos_cli.hooks.background import start_catch_up
from carpeos_cli.hooks.call import HookCall, event_of, folder_of, peek

_TURN_ENDINGS = ("stop", "agentturncomplete", "afteragent", "afteragentresponse", "sessionend")
# These say nothing, and a capture that waits would send the next session start down its slow path.
_WORDLESS = ("sessionstart", "pretooluse", "posttooluse", "posttoolusefailure", "aftertool", "permissionrequest")


def run(arguments: list[str]) -> None:
    call = HookCall(arguments)
    try:
        _capture(call)
    except BaseException as error:
        cause = note_problem(call.home, "capture-hook", error)
        if "--quiet" not in call.flags and sys.stderr:
            print(f"carpeos: {cause}", file=sys.stderr)


def _capture(call: HookCall) -> None:
    payload = call.read_payload()
    fields = peek(payload)
    if event_of(fields) in _WORDLESS:
        return
    envelope = _envelope(call, folder_of(fields))
    try:
        settings = Settings(call.home)
    except CarpeOSError:
        if _is_on(call.home, fields, is_paused=False):
            park(call.home, envelope, payload)
        raise
    if not _is_on(call.home, fields, is_paused=settings.flag("paused")):
        return
    folder = deliver(call.home, settings, envelope, payload)
    if folder and event_of(fields) in _TURN_ENDINGS:
        start_catch_up(folder, settings)
    if call.unknown_flags:
        raise InvalidInput("The hook's command line has an argument that it does not know. The payload was kept.")


def _is_on(home: str, fields: dict[str, object], *, is_paused: bool) -> bool:
    is_silenced = is_paused or switched_off("CARPEOS_CAPTURE")
    names = (fields.get(name) for name in ("session_id", "sessionId", "thread-id", "conversation_id"))
    if not (session := next((name for name in names if isinstance(name, str) and name), None)):
        return not is_silenced
    switch, prompt = SessionSwitch(home, session), fields.get("prompt")
    switch.follow(prompt if isinstance(prompt, str) else "", is_silenced=is_silenced)
    return not switch.is_off


def _envelope(call: HookCall, cwd: str) -> Envelope:
    envelope: Envelope = {
        "received_at": time.time(),
        "provider": call.flags.get("--provider", ""),
        "zone": call.flags.get("--trust-zone") or os.environ.get("CARPEOS_TRUST_ZONE"),
        "environment": {name: os.environ[name] for name in HOST_VARIABLES if name in os.environ},
        "cwd": cwd,
    }
    if checkout := find_checkout(cwd):
        envelope |= {"checkout": checkout.path, "worktree": checkout.worktree, "branch": checkout.branch}
        envelope["remote"] = checkout.remote
    return envelope
