"""The viewer's server. It lives as long as a page is open."""

import asyncio
import os
import socket
import threading
import time
from collections.abc import AsyncIterator

import uvicorn

from carpeos.errors import InvalidInput
from carpeos_cli.viewer.api import Route
from carpeos_cli.viewer.guard import HEADERS, LOOPBACK, Guard
from carpeos_cli.viewer.routes import build_app
from carpeos_cli.viewer.served import Fields, Served
from carpeos_cli.viewer.shapes import Json

_BEAT_SECONDS = 1


class Viewer(uvicorn.Server):
    def __init__(self, served: Served, port: int = 0, *, wait_seconds: float = 900, linger_seconds: float = 20) -> None:
        """It waits `wait_seconds` for a first page, and `linger_seconds` after the last, which allows a reload."""
        try:
            self.listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InvalidInput(f"Cannot listen on port {port}: {cause}. Leave out --port.") from error
        self.port: int = self.listener.getsockname()[1]
        self.guard = Guard(self.port)
        self.url = f"http://{LOOPBACK}:{self.port}/?token={self.guard.token}"
        self.single_use_url = f"http://{LOOPBACK}:{self.port}/?ticket={self.guard.ticket}"
        self._served = served
        self._using_memory = threading.Lock()
        self._pages = 0
        self._linger_seconds = linger_seconds
        self._stops_at = time.monotonic() + wait_seconds
        app = build_app(self.guard, self._call, self._changes)
        # Nothing is logged: request lines hold the token and the person's searches.
        super().__init__(
            uvicorn.Config(
                app,
                headers=list(HEADERS.items()),
                log_config=None,
                log_level="critical",
                access_log=False,
                proxy_headers=False,
                ws="none",
                timeout_graceful_shutdown=2 * _BEAT_SECONDS,
            )
        )

    def serve_while_open(self) -> None:
        try:
            self.run([self.listener])
        finally:
            with self._using_memory:
                self._served.memory.close()

    async def on_tick(self, counter: int) -> bool:
        """Whether to stop."""
        return await super().on_tick(counter) or (not self._pages and time.monotonic() > self._stops_at)

    def _call(self, route: Route, fields: Fields) -> Json:
        with self._using_memory:
            return route(self._served, fields)

    async def _changes(self) -> AsyncIterator[str]:
        """A line at each beat, for as long as the page is open. It differs from the last when memory has changed."""
        self._pages += 1
        try:
            while not self.should_exit:
                yield f"data: {await asyncio.to_thread(self._served.stamp)}\n\n"
                await asyncio.sleep(_BEAT_SECONDS)
        finally:
            self._pages -= 1
            self._stops_at = time.monotonic() + self._linger_seconds
