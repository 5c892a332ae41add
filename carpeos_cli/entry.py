"""The program's start. The hooks have a time budget, so they branch off before click is loaded."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["plugin"]:
        from carpeos_cli.hooks.plugin import command_for

        if (command := command_for(sys.argv[2:])) is None:
            return
        sys.argv[1:] = command
    name, *arguments = sys.argv[1:] or [""]
    wants_help = "--help" in arguments or "-h" in arguments
    if name == "capture-hook" and not wants_help:
        from carpeos_cli.hooks import capture

        capture.run(arguments)
    elif name == "recall-hook" and not wants_help:
        from carpeos_cli.hooks import recall

        recall.run(arguments)
    else:
        from carpeos_cli.main import run

        run(sys.argv[1:])


def mcp_server() -> None:
    sys.argv.insert(1, "mcp")
    main()
