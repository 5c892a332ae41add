"""What all remotes hold to."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from carpeos.errors import InvalidInput, StorageUnavailable

MAX_BLOB_BYTES = 64 * 2**20
CHUNK_BYTES = 2**20
TIMEOUT_SECONDS = 30
ATTEMPTS = 4
# From 520 on they are Cloudflare's, for trouble between it and the server behind it.
PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524, 525, 530)
FIRST_PAUSE_SECONDS = 0.2


def pause_after(attempts: int) -> float:
    return FIRST_PAUSE_SECONDS * 2.0 ** (attempts - 1)


def read_bounded(chunks: Iterable[bytes]) -> bytes:
    """A remote is not trusted, so it does not get to fill the memory."""
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > MAX_BLOB_BYTES:
            raise StorageUnavailable(f"An object on the remote is over the limit of {MAX_BLOB_BYTES >> 20} MiB.")
    return bytes(data)


def checked_name(name: str) -> str:
    if any(part in ("", ".", "..") or "\\" in part for part in name.split("/")):
        raise InvalidInput(f"{name!a} is not a name for an object on a remote.")
    return name


def checked_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or parts.query or parts.fragment or any(character.isspace() for character in url):
        raise InvalidInput("A server's address is written as https://HOST[:PORT][/PATH].")
    if parts.username is not None:
        raise InvalidInput("Leave the credentials out of the address; `carpeos sync init --help` says where they go.")
    if parts.scheme == "http" and not is_loopback(url):
        raise InvalidInput("Plain http:// is for this machine's loopback only. Use https://.")
    return url.rstrip("/")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
