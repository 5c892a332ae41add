"""Runs Claude Code's terminal interface, in which a prompt counts as the person's."""

import json
import os
import select
import subprocess
import termios
import time
from pathlib import Path

STILL_SECONDS = 5


def sit_at_claude(prompt, environment, is_answered):
    """Sends the prompt, waits for the turn and its hooks to end, and kills the client."""
    settings = Path.home() / ".claude.json"
    first_run_answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [environment["ANTHROPIC_API_KEY"]], "rejected": []},
        "projects": {os.getcwd(): {"hasTrustDialogAccepted": True}},
    }
    settings.write_text(json.dumps(json.loads(settings.read_text()) | first_run_answers))
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 140))
    command = ["claude", "--allowedTools=Bash", "--permission-mode=default", "--", prompt]
    client = subprocess.Popen(command, env=environment, stdin=theirs, stdout=theirs, stderr=theirs)
    deadline, drawn = time.monotonic() + 240, b""
    try:
        # A spinner turns for as long as a hook runs.
        while (is_drawing := select.select([ours], [], [], STILL_SECONDS)[0]) or not is_answered():
            drawn += os.read(ours, 65536) if is_drawing else b""
            assert time.monotonic() < deadline, drawn[-2000:]
    finally:
        client.kill()
        client.wait()
