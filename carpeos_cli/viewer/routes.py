"""The viewer's addresses, on Starlette: the guard first, then a file or a call to the API."""

import json
import os
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from carpeos.errors import CarpeOSError, InvalidInput, NotFound
from carpeos_adapters.home.problems import cause_of
from carpeos_cli.viewer import api
from carpeos_cli.viewer.guard import Guard
from carpeos_cli.viewer.served import Fields
from carpeos_cli.viewer.shapes import Json

_MAX_BODY_BYTES = 1_000_000
_STATIC = Path(__file__).with_name("static")
_STATUSES = {InvalidInput: HTTPStatus.BAD_REQUEST, NotFound: HTTPStatus.NOT_FOUND}


def build_app(
    guard: Guard, call: Callable[[api.Route, Fields], Json], changes: Callable[[], AsyncIterator[str]]
) -> Starlette:
    async def guarded(request: Request, proceed: RequestResponseEndpoint) -> Response:
        """The static files hold no memory, so they need no token."""
        if not guard.is_local(request.headers):
            return _error(HTTPStatus.FORBIDDEN, "The viewer answers its own page only, at the address it printed.")
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.scope["path"].startswith("/api/") and not guard.admits(token):
            return _error(HTTPStatus.FORBIDDEN, "The token is wrong. Open the address that `carpeos ui` printed.")
        return await proceed(request)

    async def page(request: Request) -> Response:
        if guard.admits(request.query_params.get("token", "")):
            return FileResponse(_STATIC / "index.html")
        if guard.redeems(request.query_params.get("ticket", "")):
            return RedirectResponse(f"/?token={guard.token}", HTTPStatus.SEE_OTHER)
        return FileResponse(_STATIC / "refused.html", HTTPStatus.FORBIDDEN)

    async def answer(request: Request) -> Response:
        is_write = request.method == "POST"
        try:
            route = (api.WRITES if is_write else api.READS).get(request.scope["path"])
            if route is None:
                raise NotFound("There is no such page.")
            fields = await _body(request) if is_write else Fields(request.query_params)
            return JSONResponse(await run_in_threadpool(call, route, fields))
        except CarpeOSError as error:
            return _error(_STATUSES.get(type(error), HTTPStatus.SERVICE_UNAVAILABLE), str(error))
        except Exception as error:
            # A traceback may quote private text.
            if os.environ.get("CARPEOS_DEBUG"):
                traceback.print_exc()
            return _error(HTTPStatus.INTERNAL_SERVER_ERROR, f"Unexpected {cause_of(error)}.")

    routes = [
        Route("/", page),
        Route("/api/changes", lambda _: StreamingResponse(changes(), media_type="text/event-stream")),
        Route("/api/{name}", answer, methods=["GET", "POST"]),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guarded)])


async def _body(request: Request) -> Fields:
    if "Transfer-Encoding" in request.headers or int(request.headers.get("Content-Length", 0)) > _MAX_BODY_BYTES:
        raise InvalidInput(f"A request states its length, and has at most {_MAX_BODY_BYTES:,} bytes.")
    with suppress(ValueError, RecursionError):
        body = json.loads(await request.body())
        if isinstance(body, dict) and all(isinstance(value, str) for value in body.values()):
            return Fields(body)
    raise InvalidInput("A request is a JSON object of strings.")


def _error(status: HTTPStatus, message: str) -> Response:
    return JSONResponse({"error": message}, status)
