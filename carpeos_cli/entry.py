"""The program's start. The hooks have a time budget, so they branch off before click is loaded."""

import gc
import os
import sys


def main() -> None:
    # Loading modules and events makes many objects and no garbage, so the default spends a tenth of the time looking.
    gc.set_threshold(500_000)
    # Neither search nor the encoder uses BLAS threads, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] == ["plugin"]:
        from carpeos_cli.hooks.plugin import command_for

        if (command := command_for(sys.argv[2:])) is None:
            return
        sys.argv[1:] = command
    name, *arguments = sys.argv[1:] or [""]
    wants_help = "--help" in arguments or "-h" in arguments
    if name in ("capture-hook", "recall-hook") and not wants_help:
        from carpeos_cli.hooks.call import run_hook

        run_hook(name, arguments)
    else:
        _run_command()


def _run_command() -> None:
    """Leaves after the other exit handlers, without taking apart every module and model that was loaded."""
    import atexit

    status = 1

    def leave() -> None:
        try:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
        finally:
            os._exit(status)

    atexit.register(leave)
    from carpeos_cli.main import run

    try:
        run(sys.argv[1:])
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise


def mcp_server() -> None:
    sys.argv.insert(1, "mcp")
    main()
