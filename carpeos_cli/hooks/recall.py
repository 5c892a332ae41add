"""`recall-hook`: print what the agent should know, in its host's format, or nothing.

Each moment has a module with a `respond`, imported only at that moment: some run on every tool call.
"""

from carpeos_adapters.hosts.registry import host_named
from carpeos_cli.hooks.call import HookCall
from carpeos_cli.hooks.occasion import Occasion


def run(call: HookCall) -> None:
    occasion = Occasion(call)
    if occasion.host.is_answered_elsewhere(host_named(call.provider).name):
        return
    match occasion.moment:
        case "start" | "prompt":
            from carpeos_cli.hooks.conversation import respond
        case "after_tool":
            from carpeos_cli.hooks.after_tool import respond
        case "before_tool":
            from carpeos_cli.hooks.before_tool import respond
        case "subagent":
            from carpeos_cli.hooks.subagent import respond
        case "compact":
            from carpeos_cli.hooks.compaction import respond
        case _:
            return
    respond(occasion)
