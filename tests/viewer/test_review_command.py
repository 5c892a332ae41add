import os
import pty
import select
import subprocess
import termios
import time

import pytest

from tests.support import PROGRAM, open_zone, statements

HELD = ["Never log email addresses.", "Always use tabs in Makefiles.", "We decided to use Redis for caching."]


@pytest.fixture
def memory(machine):
    holding = open_zone(machine.home, project=str(machine.cwd), hold_first=True).memory
    for text in reversed(HELD):
        holding.capture(text)
    assert statements(holding.list(status="held")) == HELD
    return holding


def sit_through(machine, *steps):
    """Runs `carpeos review` in a terminal. Each step is some text to wait for, and what to type then."""
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([PROGRAM, "review"], cwd=machine.cwd, env=machine.env, **terminal) as review:
        try:
            for awaited, keys in steps:
                shown = b""
                while awaited.encode() not in shown:
                    assert select.select([ours], [], [], 60)[0], shown.decode()
                    shown += os.read(ours, 4096)
                # Going into raw mode throws away what was typed before.
                while len(keys) == 1 and review.poll() is None and termios.tcgetattr(theirs)[3] & termios.ICANON:
                    time.sleep(0.01)
                os.write(ours, keys.encode())
            assert review.wait(60) == 0
        finally:
            review.kill()
            os.close(ours)
            os.close(theirs)


def test_without_a_terminal_the_queue_is_listed(machine, memory):
    assert statements(machine.ask("review")["results"]) == HELD
    assert b"Held:" in machine.run("review").stdout


def test_single_keys_settle_the_queue_and_a_slip_can_be_mended(machine, memory):
    sit_through(
        machine,
        (HELD[0], "c"),
        ("“Never log", "x"),
        (HELD[1], "k"),
        ("rejected", "p"),
        (HELD[1], "e"),
        ("Statement", "Makefiles use tabs.\n"),
        ("Reworded", "p"),
        (HELD[2], "f"),
        ("for good?", "y\n"),
        ("Done", ""),
    )
    assert [(each.status, each.statement) for each in memory.list(status="all", all_projects=True)] == [
        ("active", HELD[0]),
        ("active", "Makefiles use tabs."),
        ("erased", ""),
    ]
