"""Before a tool call: refuse it if it goes against a rule. No answer ever grants a call."""

from carpeos.app.context.guard.rulebook import notice_for, reason_for, short_reason_for
from carpeos_adapters.home.briefs.guard import CallGuard
from carpeos_adapters.home.briefs.sessions import session_in
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.hosts.tool_call import ToolCall
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    call, is_briefed_here = ToolCall(occasion.host, occasion.payload), not occasion.host.takes_context
    if call.uses_memory and SessionSwitch(occasion.call.home, occasion.payload.session).is_off:
        occasion.refuse("Memory is off for this session. Go on without it.")
        return
    is_guarded = bool(call.command or call.files)
    if not ((is_guarded or is_briefed_here) and (zone := occasion.zone())):
        return
    reason = notice = ""
    if is_guarded and (mode := zone[1].text("guard")) != "off":
        guard = CallGuard(*zone, occasion.cwd, occasion.listener)
        if breaches := guard.breaches(call):
            is_final = breaches[0].is_final
            is_noted = guard.note(breaches, is_stopped=is_final or mode == "once")
            is_refused = is_final or (mode == "once" and is_noted)
            reason, notice = reason_for(breaches, is_refused=is_refused), notice_for(breaches, is_refused=is_refused)
            if is_refused:
                # A host drops the context that comes with a refusal, so a brief stays owed.
                room = occasion.host.longest_refusal
                occasion.refuse(short_reason_for(breaches, room) if room else reason, notice)
                return
    brief = _owed_brief(occasion, *zone) if is_briefed_here else ""
    occasion.answer("\n".join(filter(None, (reason, brief))), notice)


def _owed_brief(occasion: Occasion, folder: ZoneFolder, settings: Settings) -> str:
    """Once a session has had it, this reads one small file."""
    session = session_in(folder, occasion.listener)
    if not (session.is_new or session.is_owed_brief):
        return ""
    from carpeos_adapters.home.briefs.briefer import Briefer
    from carpeos_cli.hooks.background import start_catch_up

    briefer = Briefer(folder, settings, occasion.cwd, occasion.listener, occasion.host)
    if occasion.host.is_aside(occasion.payload):
        session.record([])
        return briefer.for_subagent()
    brief = briefer.at_tool_call()
    if briefer.is_behind:
        start_catch_up(folder, settings)
    return brief
