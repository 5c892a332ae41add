"""Authenticated encryption: XChaCha20-Poly1305 with a random nonce in front."""

import os

from carpeos_adapters.crypto.primitives import NONCE_BYTES, TAG_BYTES, decrypt, encrypt


def seal(key: bytes, plain: bytes, context: bytes) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    return nonce + encrypt(plain, context, nonce, key)


def unseal(key: bytes, sealed: bytes, context: bytes) -> bytes | None:
    """None unless these very bytes were sealed with this key and context."""
    return decrypt(sealed[NONCE_BYTES:], context, sealed[:NONCE_BYTES], key)


def peek(key: bytes, sealed: bytes) -> bytes:
    """Decrypts without authenticating, to find where sealed bytes end. Nothing that it gives may be trusted."""
    nonce, cipher = sealed[:NONCE_BYTES], sealed[NONCE_BYTES:]
    # A stream cipher undoes itself.
    return encrypt(cipher, b"", nonce, key)[:-TAG_BYTES] if cipher else b""
