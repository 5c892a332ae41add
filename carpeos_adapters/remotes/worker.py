"""A remote behind the Worker in `examples/worker`, or any server with the same four routes."""

import json
import time
from collections.abc import Iterator
from urllib.parse import quote

import httpx

from carpeos.errors import InvalidInput, StorageUnavailable, Unauthorized
from carpeos_adapters.proxies import spell_out_socks
from carpeos_adapters.remotes.limits import (
    ATTEMPTS,
    PASSING_STATUSES,
    TIMEOUT_SECONDS,
    checked_address,
    checked_name,
    is_loopback,
    pause_after,
    read_bounded,
)


class WorkerBlobStore:
    """Redirects are not followed, so the token goes to the given address alone."""

    def __init__(self, url: str, token: str, *, page_size: int = 1000) -> None:
        self._url = checked_address(url)
        self._page_size = page_size
        spell_out_socks()
        try:
            self._client = httpx.Client(
                headers={"Authorization": f"Bearer {token}"}, timeout=TIMEOUT_SECONDS, trust_env=not is_loopback(url)
            )
        except (ValueError, httpx.InvalidURL) as error:
            raise InvalidInput("HTTPS_PROXY and ALL_PROXY must be http://, https:// or socks5:// addresses.") from error

    def put(self, name: str, data: bytes) -> None:
        self._ask("PUT", name, content=data)

    def get(self, name: str) -> bytes | None:
        return self._ask("GET", name)

    def names(self, prefix: str) -> Iterator[str]:
        after = ""
        while True:
            answer = self._ask("GET", None, params={"prefix": prefix, "after": after, "limit": str(self._page_size)})
            try:
                page = json.loads(answer or b"")
                names, more = [str(name) for name in page["names"]], page["more"]
            except (ValueError, LookupError, TypeError) as error:
                raise self._not_ours() from error
            yield from names
            if not more:
                return
            if not names or names[-1] <= after:
                raise self._not_ours()
            after = names[-1]

    def delete(self, name: str) -> None:
        self._ask("DELETE", name)

    def _ask(
        self, method: str, name: str | None, *, content: bytes | None = None, params: dict[str, str] | None = None
    ) -> bytes | None:
        url = f"{self._url}/v1/objects" + ("" if name is None else f"/{quote(checked_name(name))}")
        for attempt in range(ATTEMPTS):
            if attempt:
                time.sleep(pause_after(attempt))
            try:
                with self._client.stream(method, url, content=content, params=params) as response:
                    if response.status_code not in PASSING_STATUSES:
                        return self._body_of(method, response)
                    cause = f"HTTP {response.status_code}"
            except httpx.RequestError as error:
                cause = str(error) or type(error).__name__
        raise StorageUnavailable(f"Cannot reach {self._url}: {cause}. Nothing was lost; try again later.")

    def _body_of(self, method: str, response: httpx.Response) -> bytes | None:
        if response.is_success:
            return read_bounded(response.iter_bytes())
        if response.status_code == 404 and method == "GET":
            return None
        if response.status_code in (401, 403):
            raise Unauthorized(f"{self._url} refused the token. Give its own with `sync init --credential-file`.")
        if response.status_code == 413:
            raise InvalidInput(f"{self._url} refused an object as too large. Raise the Worker's MAX_OBJECT_BYTES.")
        raise self._not_ours(f" (HTTP {response.status_code})")

    def _not_ours(self, detail: str = "") -> StorageUnavailable:
        return StorageUnavailable(f"{self._url} does not answer as the sync Worker does{detail}. Check the address.")
