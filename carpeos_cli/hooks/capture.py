"""`capture-hook`: seal the payload, make it durable, and return. It is read later, by whoever opens the zone."""

import os

from carpeos.domain.policies.promise import is_promising
from carpeos.errors import CarpeOSError, InvalidInput
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home import deferral, open_turns
from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.home.spool_writer import Envelope, deliver, park, tickets_in
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import host_of
from carpeos_cli.hooks.background import start_catch_up, works_in_background
from carpeos_cli.hooks.call import HookCall, peek


def run(call: HookCall) -> None:
    payload = peek(sent := call.read_payload())
    host = host_of(payload, call.provider)
    _, moment = host.event_of(payload)
    # These say nothing, and a capture that waits would send the next session start down its slow path.
    if payload.event and moment not in ("prompt", "reply", "close"):
        return
    envelope = _envelope(call, host, payload)
    try:
        settings = Settings(call.home)
    except CarpeOSError:
        if _is_on(call.home, payload.session, host.prompt_of(payload), is_paused=False):
            park(call.home, envelope, sent)
        raise
    if not _is_on(call.home, payload.session, host.prompt_of(payload), is_paused=settings.flag("paused")):
        return
    transcript = host.transcript_of(payload)
    label = _label(host, payload, moment, transcript) if works_in_background(settings) else ""
    folder = deliver(call.home, settings, envelope, sent, label=label)
    if folder and not host.is_aside(payload):
        open_turns.follow(folder, envelope, payload.session, transcript, is_open=moment == "prompt")
    if folder and moment in ("reply", "close"):
        if not (label and deferral.defer(folder, payload.session, transcript, host.interjections or ())):
            start_catch_up(folder, settings, ended=payload.session[:1000] if moment == "close" else None)
        elif any(map(deferral.is_promising, tickets_in(folder.spool))):
            start_catch_up(folder, settings, unless_fruitless=True)
    if call.unknown_flags:
        raise InvalidInput("The hook's command line has an argument that it does not know. The payload was kept.")


def _label(host: Host, payload: Payload, moment: str | None, transcript: str) -> str:
    """Empty for a capture that cannot wait."""
    prompt = host.prompt_of(payload)
    if host.interjections is None or not (moment == "reply" or (moment == "prompt" and prompt)):
        return ""
    return deferral.label_for(payload.session, transcript, is_promising=bool(prompt) and is_promising(prompt))


def _is_on(home: str, session: str, prompt: str, *, is_paused: bool) -> bool:
    is_silenced = is_paused or switched_off("CARPEOS_CAPTURE")
    if not session:
        return not is_silenced
    switch = SessionSwitch(home, session)
    switch.follow(prompt, is_silenced=is_silenced)
    return not switch.is_off


def _envelope(call: HookCall, host: Host, payload: Payload) -> Envelope:
    cwd = payload.folder or os.getcwd()
    envelope: Envelope = {
        "received_at": payload.received_at,
        "provider": call.provider,
        "zone": call.flags.get("--trust-zone") or os.environ.get("CARPEOS_TRUST_ZONE"),
        "environment": {name: os.environ[name] for name in host.variables if name in os.environ},
        "cwd": cwd,
    }
    if len(payload.folders) > 1:
        envelope["window"] = payload.folders
    if checkout := find_checkout(cwd):
        envelope |= {"checkout": checkout.path, "worktree": checkout.worktree, "branch": checkout.branch}
        envelope["remote"] = checkout.remote
    return envelope
