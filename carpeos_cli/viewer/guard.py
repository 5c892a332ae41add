"""Who may talk to the viewer: the browser that was given this run's token, and no other page or local user."""

import hmac
import secrets

from starlette.datastructures import Headers

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(32)
        self.ticket = secrets.token_urlsafe(32)
        """Buys the token once. The browser is started with this, since other users can read a command line."""
        self._is_spent = False
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    def is_local(self, headers: Headers) -> bool:
        """False for a name that was rebound to this machine, and for a request made by any other page."""
        hosts = [host.lower() for host in headers.getlist("Host")]
        if len(hosts) != 1 or hosts[0] not in self._hosts:
            return False
        return all(origin == f"http://{hosts[0]}" for origin in headers.getlist("Origin"))

    def admits(self, token: str) -> bool:
        return _equal(token, self.token)

    def redeems(self, ticket: str) -> bool:
        if self._is_spent or not _equal(ticket, self.ticket):
            return False
        self._is_spent = True
        return True


def _equal(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
