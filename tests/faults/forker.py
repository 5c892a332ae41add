"""A warm process that forks one child for each run of `carpeos`, since starting Python takes longer than most runs.

It reads a JSON list of runs from each line of its input, starts them all at once, and prints how they ended.
"""

import json
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from importlib import import_module
from itertools import count

ADAPTERS = (
    "wiring",
    "storage.duckdb_file",
    "hosts.captures",
    "home.background",
    "home.forget",
    "exports.managed",
    "home.sync.run",
)
COMMANDS = ("catch-up", "forget", "import", "memory", "remember", "repair", "sync", "verify")


def warm_up():
    from carpeos_adapters import in_memory
    from carpeos_cli.main import cli

    for module in ADAPTERS:
        import_module(f"carpeos_adapters.{module}")
    for name in COMMANDS:
        cli.get_command(None, name)
    memory = in_memory()
    for choice in ("MySQL", "PostgreSQL"):
        memory.capture(f"We decided to use {choice} as the database.")
    memory.search("database", include_evidence=True)


def die_at(step):
    """SIGKILL just before the nth change that Python makes to a file. Timed kills seldom hit these narrow gaps."""
    steps = count(1)

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.remove", "os.link", "os.mkdir")) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def become(run, streams):
    from carpeos_cli.entry import main

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.stdin, sys.stdout, sys.stderr = os.fdopen(0), os.fdopen(1, "w"), os.fdopen(2, "w", buffering=1)
    os.environ.update(run["env"])
    os.chdir(run["cwd"])
    if "program" in run:
        os.execvp(run["program"][0], run["program"])
    if "file_size" in run:
        resource.setrlimit(resource.RLIMIT_FSIZE, (run["file_size"], run["file_size"]))
    if "kill_at_step" in run:
        die_at(run["kill_at_step"])
    sys.argv = ["carpeos", *run["arguments"]]
    main()


def start(run):
    with tempfile.TemporaryFile() as given:
        given.write(run.get("stdin", "").encode())
        given.seek(0)
        # Pipes, which a full disk cannot stop. A run prints less than they hold.
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        if (child := os.fork()) == 0:
            status = 0
            try:
                become(run, (given.fileno(), out_end, err_end))
            except SystemExit as stop:
                status = stop.code or 0
            except BaseException:
                traceback.print_exc()
                status = 70
            sys.stdout.flush()
            os._exit(status)
    os.close(out_end)
    os.close(err_end)
    return child, out, err, time.monotonic()


def finish(run, child, out, err, started):
    if "kill_after" in run:
        time.sleep(run["kill_after"])
        os.kill(child, signal.SIGKILL)
    with open(out, errors="replace") as stdout, open(err, errors="replace") as stderr:
        printed = {"stdout": stdout.read(), "stderr": stderr.read()}
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return printed | {"status": status, "seconds": time.monotonic() - started}


if __name__ == "__main__":
    warm_up()
    for line in sys.stdin:
        started = [(run, start(run)) for run in json.loads(line)]
        print(json.dumps([finish(run, *child) for run, child in started]), flush=True)
