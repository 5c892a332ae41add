"""Just enough JSON-RPC over a child's stdio to ask it a question, and be sure that it ends."""

import json
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any


class NoAnswer(Exception):
    """Says what the child did instead, as the end of a sentence about it."""


class Peer:
    def __init__(self, process: subprocess.Popen[bytes], seconds: float) -> None:
        self._process = process
        self._deadline = time.monotonic() + seconds
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def notify(self, method: str, **more: object) -> None:
        assert self._process.stdin
        # A child that has ended shows as such in its answer.
        with suppress(OSError):
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **more}).encode() + b"\n")

    def request(self, method: str, **params: object) -> Any:
        self.notify(method, id=method, params=params)
        while (reply := self._next()).get("id") != method:
            pass
        if "result" not in reply:
            raise NoAnswer(f"refused `{method}`")
        return reply["result"]

    def _next(self) -> dict[str, Any]:
        try:
            line = self._lines.get(timeout=max(0, self._deadline - time.monotonic()))
            if not line:
                raise NoAnswer("ended without an answer")
            return dict(json.loads(line))
        except queue.Empty:
            raise NoAnswer("did not answer in time") from None
        except (ValueError, TypeError):
            raise NoAnswer("printed something other than JSON-RPC") from None

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")


@contextmanager
def peer(command: Sequence[str], seconds: float) -> Iterator[Peer]:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
        )
    except OSError as error:
        raise NoAnswer(f"cannot be started: {error.strerror}") from error
    try:
        yield Peer(process, seconds)
    finally:
        _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    process.stdin.close()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:
        # Codex's launcher has a child of its own.
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
