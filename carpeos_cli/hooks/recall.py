"""`recall-hook`: print what the agent should know, in its host's format, or nothing."""

import json
import os
import sys

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.session_switch import SessionSwitch, ends_the_silence
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import host_named, host_of
from carpeos_cli.hooks.background import start_catch_up
from carpeos_cli.hooks.call import HookCall, peek

_OFF_THE_RECORD = 'CarpeOS: this session is off the record. Start a prompt with "back on the record" to end that.'
_ON_THE_RECORD = "CarpeOS: this session is back on the record."
_SILENCED = (
    "CarpeOS keeps nothing of this session, because CARPEOS_CAPTURE=off reached it. {host} gives all its sessions the "
    "variables of the one that started its background server. If you did not mean this, quit them all, stop that "
    'server and start again. To silence one session alone, type "off the record".'
)


def run(arguments: list[str]) -> None:
    call = HookCall(arguments)
    try:
        _recall(call)
    except BaseException as error:
        cause = note_problem(call.home, "recall-hook", error) if os.path.isdir(call.home) else None
        if cause and "--quiet" not in call.flags and sys.stderr:
            print(f"carpeos: {cause}", file=sys.stderr)
    # An ordinary exit would wait for a catch-up that missed the deadline. The store survives a stop at any point.
    os._exit(0)


def _recall(call: HookCall) -> None:
    payload = peek(sent := call.read_payload())
    if not payload:
        raise InvalidInput("The hook's payload is not a JSON object.")
    host = host_of(payload, call.provider)
    event, moment = host.event_of(payload)
    if moment not in ("start", "prompt") or not _listens(host, call.provider, payload):
        return

    def answer(context: str = "", notice: str = "") -> None:
        if printed := host.answer(event, context, notice):
            print(json.dumps(printed), flush=True)

    if switched_off("CARPEOS_CAPTURE"):
        if host.shares_environment and moment == "prompt" and not host.mark_of(payload):
            answer(notice=_SILENCED.format(host=host.title))
        return
    if (notice := _notice(call.home, payload)) == _OFF_THE_RECORD:
        answer(notice=notice)
        return
    settings, cwd = Settings(call.home), payload.folder or os.getcwd()
    if (zone := Routes(settings, call.flags.get("--trust-zone")).route(cwd)) is None:
        return
    if not os.path.exists((folder := ZoneFolder(call.home, zone)).public_key):
        answer(notice=notice)
        return
    from carpeos_adapters.home.briefs.briefer import Briefer

    briefer = Briefer(folder, settings, cwd, payload.session)
    is_attended = not host.mark_of(payload)
    if moment == "start":
        context = briefer.at_start(resumed=payload.kind("source") == "resume")
    else:
        context = briefer.on_prompt(_typed(payload) if is_attended else "", sent)
    answer(context, notice or (briefer.news() if is_attended else ""))
    if briefer.is_behind:
        start_catch_up(folder, settings)


def _listens(host: Host, provider: str, payload: Payload) -> bool:
    """A host that runs another's hooks beside its own needs only one answer."""
    is_answered = host.name != host_named(provider).name and host.answers_itself()
    return host.takes_context and not is_answered and not host.is_aside(payload)


def _notice(home: str, payload: Payload) -> str:
    """The capture hook throws the switch, and may run before or after this one. So the prompt's own words count."""
    if not payload.session:
        return ""
    if SessionSwitch(home, payload.session).asks_for_silence(payload.prompt):
        return _OFF_THE_RECORD
    return _ON_THE_RECORD if ends_the_silence(payload.prompt) else ""


def _typed(payload: Payload) -> str:
    """The person's own words in the prompt."""
    if not any(sign in payload.prompt for sign in ("<", "---")):
        return payload.prompt
    from carpeos_adapters.transcripts.speech import words_of

    return words_of("human", [payload.prompt])
