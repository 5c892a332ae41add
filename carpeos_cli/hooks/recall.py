"""`recall-hook`: print what the agent should know, in its host's format, or nothing.

Each moment has a module with a `respond`, imported only at that moment: some run on every tool call.
"""

import os
import sys

from carpeos_adapters.hosts.registry import host_named
from carpeos_cli.hooks.call import HookCall
from carpeos_cli.hooks.occasion import Occasion


def run(arguments: list[str]) -> None:
    call = HookCall(arguments)
    try:
        _recall(Occasion(call))
    except BaseException as error:
        from carpeos_adapters.home.problems import note_problem

        cause = note_problem(call.home, "recall-hook", error) if os.path.isdir(call.home) else None
        if cause and "--quiet" not in call.flags and sys.stderr:
            print(f"carpeos: {cause}", file=sys.stderr)
    # An ordinary exit would wait for a catch-up that missed the deadline. The store survives a stop at any point.
    os._exit(0)


def _recall(occasion: Occasion) -> None:
    if occasion.host.is_answered_elsewhere(host_named(occasion.call.provider).name):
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
