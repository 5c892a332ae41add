"""After a shell command that failed: what fixed the same error before. After any other, nothing is opened."""

from carpeos_adapters.hosts.tool_call import ToolCall
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    host, payload = occasion.host, occasion.payload
    command, output = ToolCall(host, payload).command, host.output_of(payload)
    if not (command and output):
        return
    from carpeos.domain.policies.failures import clipped, reads_as_failure

    output = clipped(output)
    # Some hosts never tell of a failure, and a pipe hides one from them all.
    if (host.has_failed(payload) or reads_as_failure(command, output)) and (zone := occasion.zone()):
        from carpeos_adapters.home.briefs.briefer import Briefer
        from carpeos_cli.hooks.background import start_catch_up

        briefer = Briefer(*zone, occasion.cwd, occasion.listener)
        occasion.answer(briefer.lesson_for(output))
        if briefer.is_behind:
            start_catch_up(*zone)
