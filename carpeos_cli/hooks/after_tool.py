"""After a shell command that failed: what fixed the same error before. After any other, nothing is opened."""

from carpeos_adapters.hosts.tool_call import ToolCall
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    call = ToolCall(occasion.payload)
    if not (call.command and call.output):
        return
    from carpeos.domain.policies.failures import clipped, reads_as_failure

    output = clipped(call.output)
    if (call.failed or reads_as_failure(call.command, output)) and (zone := occasion.zone()):
        from carpeos_adapters.home.briefs.briefer import Briefer
        from carpeos_cli.hooks.background import start_catch_up

        briefer = Briefer(*zone, occasion.cwd, occasion.listener)
        occasion.answer(briefer.lesson_for(output))
        if briefer.is_behind:
            start_catch_up(*zone)
