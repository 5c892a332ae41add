"""Runs a client's terminal interface, in which a prompt counts as the person's."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import time

STILL_SECONDS, LONGEST_SECONDS = 6, 240
# Clients ask for the cursor's position and the terminal's kind, and wait for the answers.
QUERIES = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}
ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\s")


def sit_at(command, environment, has_replied):
    """The command carries the prompt. Waits for the turn and its hooks to end, and kills the client."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 140))
    client = subprocess.Popen(
        command,
        env=environment | {"TERM": "xterm-256color"},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    started = changed = time.monotonic()
    screen = b""
    try:
        # A spinner turns for as long as a hook runs.
        while time.monotonic() < changed + STILL_SECONDS:
            drawn = os.read(ours, 65536) if select.select([ours], [], [], 0.2)[0] else b""
            for query in filter(drawn.__contains__, QUERIES):
                os.write(ours, QUERIES[query])
            screen += (text := ESCAPES.sub(b"", drawn))
            if text or not has_replied():
                changed = time.monotonic()
            assert client.poll() is None and changed < started + LONGEST_SECONDS, screen[-2000:].decode(
                errors="replace"
            )
    finally:
        if client.poll() is None:
            os.killpg(client.pid, signal.SIGKILL)
        client.wait()
