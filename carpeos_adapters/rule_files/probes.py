"""Looks at a checkout cheaply enough for a hook. While every probe gives what it gave, what was read from it holds."""

import os

from carpeos_adapters.crypto.primitives import blake2b

MAX_BYTES = 1_000_000
EXISTS, CONTENT = "exists", "content"

Probe = tuple[str, str]
"""A path, and what to see of it: that it exists, its content, or whether it holds a symbol, given as `:name`."""


def probe(root: str, path: str, aspect: str) -> str | bool:
    """It goes by content and not by time, so it gives the same on every branch and worktree that has the same."""
    path = os.path.join(root, path)
    if aspect == EXISTS:
        return os.path.lexists(path)
    try:
        content = content_of(path)
    except OSError:
        return False
    if aspect == CONTENT:
        return blake2b(content, digest_size=12).hexdigest()
    word_characters = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
    return f" {aspect[1:]} ".encode() in b" %b " % content.translate(word_characters)


def content_of(path: str) -> bytes:
    """One byte more than the limit tells that there is more. A pipe or a device is not opened."""
    if not os.path.isfile(path):
        raise FileNotFoundError(path)
    with open(path, "rb") as file:
        return file.read(MAX_BYTES + 1)
