"""The viewer's server. It lives as long as a page is open."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from socketserver import ThreadingTCPServer

from carpeos.errors import InvalidInput
from carpeos.memory import Memory
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_cli.viewer.api import Fields, Route, Served
from carpeos_cli.viewer.guard import LOOPBACK, Guard
from carpeos_cli.viewer.handler import Handler
from carpeos_cli.viewer.shapes import Json

_BEAT_SECONDS = 1


# Not `HTTPServer`, which looks up its own host name.
class Viewer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name == "posix"
    request_queue_size = 64
    timeout = 0.25

    def __init__(
        self,
        memory: Memory,
        storage: ZoneStorage,
        port: int = 0,
        *,
        wait_seconds: float = 900,
        linger_seconds: float = 20,
    ) -> None:
        """It waits `wait_seconds` for a first page, and `linger_seconds` after the last, which allows a reload."""
        self._served = Served(memory, ZoneSync(storage, memory.replica()))
        self._storage = storage
        self._using_memory = threading.Lock()
        self._stopped = threading.Event()
        self._pages: set[object] = set()
        self._linger_seconds = linger_seconds
        self._stops_at = time.monotonic() + wait_seconds
        try:
            super().__init__((LOOPBACK, port), Handler)
        except OSError as error:
            raise InvalidInput(f"Cannot listen on port {port}: {error.strerror}. Leave out --port.") from error
        self.guard = Guard(self.server_address[1])
        self._origin = f"http://{LOOPBACK}:{self.server_address[1]}"

    @property
    def url(self) -> str:
        return f"{self._origin}/?token={self.guard.token}"

    @property
    def single_use_url(self) -> str:
        return f"{self._origin}/?ticket={self.guard.ticket}"

    def serve_while_open(self) -> None:
        try:
            while not self._stopped.is_set() and (self._pages or time.monotonic() < self._stops_at):
                self.handle_request()
        finally:
            self.stop()
            self.server_close()
            with self._using_memory:
                self._served.memory.close()

    def stop(self) -> None:
        self._stopped.set()

    def call(self, route: Route, fields: Fields) -> Json:
        with self._using_memory:
            return route(self._served, fields)

    def watch(self, tell: Callable[[str], object]) -> None:
        """Tells a page the zone's state at each beat, until that fails. The server stays up meanwhile."""
        self._pages.add(tell)
        try:
            while not self._stopped.is_set():
                head = self._storage.store.head()
                tell(f"{head.generation}-{head.position}-{len(self._storage.spool.pending())}")
                self._stopped.wait(_BEAT_SECONDS)
        finally:
            self._stops_at = time.monotonic() + self._linger_seconds
            self._pages.remove(tell)

    def handle_error(self, request: object, client_address: object) -> None:
        """A page that goes away is no error, and a traceback may quote private text."""
        if os.environ.get("CARPEOS_DEBUG") and not isinstance(sys.exception(), ConnectionError):
            traceback.print_exc()
