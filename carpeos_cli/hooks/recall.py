"""`recall-hook`: print what the agent should know, in its host's format, or nothing."""

import json
import os
import sys

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.hosts.detection import host_of
from carpeos_adapters.storage.files import read_or_none
from carpeos_adapters.transcripts.fields import Fields
from carpeos_cli.hooks.background import start_catch_up
from carpeos_cli.hooks.call import HookCall, event_of, folder_of, peek

# Each event that can inject, as the answer has to spell it.
_EVENTS = {
    "sessionstart": "SessionStart",
    "userpromptsubmit": "UserPromptSubmit",
    "beforeagent": "BeforeAgent",
    "beforesubmitprompt": "beforeSubmitPrompt",
}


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
    fields, event, provider = Fields(payload), _EVENTS.get(event_of(payload)), call.flags.get("--provider", "")
    host = host_of(fields, provider, os.environ)
    if event is None or switched_off("CARPEOS_CAPTURE") or not _listens(host, provider, fields):
        return
    settings, cwd, session = Settings(call.home), folder_of(payload), fields.label("session_id", "conversation_id")
    zone = Routes(settings, call.flags.get("--trust-zone")).route(cwd, session=session)
    if zone is None or not os.path.exists((folder := ZoneFolder(call.home, zone)).public_key):
        return
    from carpeos_adapters.home.briefs.briefer import Briefer

    briefer = Briefer(folder, settings, cwd, session or "")
    if event == "SessionStart":
        text = briefer.at_start(resumed=fields.kind("source") == "resume")
    else:
        text = briefer.on_prompt(_typed(fields), sent)
    if text:
        print(json.dumps(_answer(host, event, text)), flush=True)
    if briefer.is_behind:
        start_catch_up(folder, settings)


def _listens(host: str, provider: str, fields: Fields) -> bool:
    """Grok Build discards what a hook prints, and a subagent's prompt is not the person's."""
    if host == "cursor" and provider != "cursor":
        # Cursor runs Claude Code's hooks beside its own, and one answer is enough.
        return b"recall-hook" not in (read_or_none(os.path.expanduser("~/.cursor/hooks.json")) or b"")
    return host != "grok" and fields.get("agent_id") is None


def _typed(fields: Fields) -> str:
    parts = fields.texts("prompt")
    if not any("<" in part for part in parts):
        return "\n".join(parts)
    from carpeos_adapters.transcripts.speech import words_of

    return words_of("human", parts)


def _answer(host: str, event: str, text: str) -> dict[str, object]:
    if host == "cursor":
        return {"additional_context": text} | ({} if event == "SessionStart" else {"continue": True})
    # Codex drops an answer that has any other key.
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
