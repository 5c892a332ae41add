"""One HTTP request: the guard first, then a file or a call to the API."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from carpeos.errors import CarpeOSError, InvalidInput, NotFound
from carpeos_adapters.home.problems import cause_of
from carpeos_cli.viewer.api import READS, WRITES, Fields, Route
from carpeos_cli.viewer.guard import HEADERS

if TYPE_CHECKING:
    from carpeos_cli.viewer.server import Viewer

_MAX_BODY_BYTES = 1_000_000
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {InvalidInput: HTTPStatus.BAD_REQUEST, NotFound: HTTPStatus.NOT_FOUND}


class Handler(BaseHTTPRequestHandler):
    server: "Viewer"
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        fields = Fields(parse_qsl(query))
        if path.startswith("/api/") or not self.server.guard.is_local(self.headers):
            self._read(path, fields)
        elif path == "/":
            self._open_page(fields)
        elif (name := path.removeprefix("/static/")) in _static_files():
            self._send_file(HTTPStatus.OK, name)
        else:
            self._call(None, fields)

    def do_POST(self) -> None:
        if self._is_admitted():
            try:
                self._call(WRITES.get(self.path), self._body())
            except InvalidInput as error:
                self._send_error(HTTPStatus.BAD_REQUEST, str(error))

    def end_headers(self) -> None:
        for name, value in HEADERS.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Request lines hold the token and the person's searches."""

    def _is_admitted(self) -> bool:
        guard = self.server.guard
        if not guard.is_local(self.headers):
            self._send_error(HTTPStatus.FORBIDDEN, "The viewer answers its own page only, at the address it printed.")
        elif not guard.admits(self.headers.get("Authorization", "").removeprefix("Bearer ")):
            self._send_error(HTTPStatus.FORBIDDEN, "The token is wrong. Open the address that `carpeos ui` printed.")
        else:
            return True
        return False

    def _read(self, path: str, fields: Fields) -> None:
        if not self._is_admitted():
            return
        if path == "/api/changes":
            self._stream_changes()
        else:
            self._call(READS.get(path), fields)

    def _open_page(self, fields: Fields) -> None:
        guard = self.server.guard
        if guard.admits(fields["token"]):
            self._send_file(HTTPStatus.OK, "index.html")
        elif guard.redeems(fields["ticket"]):
            self._send(HTTPStatus.SEE_OTHER, "text/plain", b"", Location=f"/?token={guard.token}")
        else:
            self._send_file(HTTPStatus.FORBIDDEN, "refused.html")

    def _body(self) -> Fields:
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= _MAX_BODY_BYTES):
            raise InvalidInput(f"A request states its length, and has at most {_MAX_BODY_BYTES:,} bytes.")
        with suppress(ValueError, RecursionError):
            body = json.loads(self.rfile.read(int(length)))
            if isinstance(body, dict) and all(isinstance(value, str) for value in body.values()):
                return Fields(body)
        raise InvalidInput("A request is a JSON object of strings.")

    def _call(self, route: Route | None, fields: Fields) -> None:
        if route is None:
            self._send_error(HTTPStatus.NOT_FOUND, "There is no such page.")
            return
        try:
            answer = self.server.call(route, fields)
        except CarpeOSError as error:
            self._send_error(_STATUSES.get(type(error), HTTPStatus.SERVICE_UNAVAILABLE), str(error))
        except Exception as error:
            self._send_error(HTTPStatus.INTERNAL_SERVER_ERROR, f"Unexpected {cause_of(error)}.")
            raise
        else:
            self._send_json(HTTPStatus.OK, answer)

    def _stream_changes(self) -> None:
        """A line for as long as the page is open. It differs from the last when memory has changed."""
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.server.watch(lambda stamp: self.wfile.write(f"data: {stamp}\n\n".encode()))

    def _send_file(self, status: HTTPStatus, name: str) -> None:
        self._send(status, _TYPES[os.path.splitext(name)[1]], _static_files()[name])

    def _send_error(self, status: HTTPStatus, message: str) -> None:
        self._send_json(status, {"error": message})

    def _send_json(self, status: HTTPStatus, data: Mapping[str, object]) -> None:
        self._send(status, "application/json", json.dumps(data).encode())

    def _send(self, status: HTTPStatus, content_type: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        described = {"Content-Type": f"{content_type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (described | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@cache
def _static_files() -> dict[str, bytes]:
    """They hold no memory, so they need no token. A request names one of them, never a path on disk."""
    folder = files("carpeos_cli.viewer") / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name.endswith(tuple(_TYPES))}
