"""Before a tool call: refuse it if it goes against a rule. Any other call gets no answer, so nothing is granted."""

from carpeos.app.context.guard.rulebook import notice_for, reason_for
from carpeos_adapters.home.briefs.guard import CallGuard
from carpeos_adapters.hosts.tool_call import ToolCall
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    call = ToolCall(occasion.host, occasion.payload)
    if not ((call.command or call.files) and (zone := occasion.zone())) or (mode := zone[1].text("guard")) == "off":
        return
    guard = CallGuard(*zone, occasion.cwd, occasion.listener)
    if not (breaches := guard.breaches(call)):
        return
    is_final = breaches[0].is_final
    is_noted = guard.note(breaches, is_stopped=is_final or mode == "once")
    is_refused = is_final or (mode == "once" and is_noted)
    say = occasion.refuse if is_refused else occasion.answer
    say(reason_for(breaches, is_refused=is_refused), notice_for(breaches, is_refused=is_refused))
