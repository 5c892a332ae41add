"""Secrets that a person keeps in files of their own."""

import os
import re
from base64 import urlsafe_b64decode

from carpeos.errors import InvalidInput
from carpeos_adapters.crypto.keys import KEY_BYTES

_TOKEN = re.compile(r"[!-~]{32,512}")
_MOST_BYTES = 4096


def read_token(path: str) -> str:
    token = _read_private(path)
    if not _TOKEN.fullmatch(token):
        raise InvalidInput(f"{path} must hold one token of 32 to 512 characters, such as `openssl rand -hex 32` gives.")
    return token


def read_key(path: str) -> bytes:
    text = _read_private(path)
    if re.fullmatch(rf"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", text):
        return bytes.fromhex(text)
    if re.fullmatch(r"[A-Za-z0-9_+/-]{43}=?", text):
        return urlsafe_b64decode(f"{text}=")
    raise InvalidInput(f"{path} must hold a key of {KEY_BYTES} bytes, in hex or base64url.")


def _read_private(path: str) -> str:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            if os.name == "posix" and os.fstat(file.fileno()).st_mode & 0o077:
                raise InvalidInput(f"Others can read {path}. Run `chmod 600` on it.")
            return file.read(_MOST_BYTES).decode("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error
