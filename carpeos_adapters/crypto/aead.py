"""Authenticated encryption: XChaCha20-Poly1305 with a random nonce in front."""

import os

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as _decrypt
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as _encrypt
from nacl.exceptions import CryptoError

_NONCE_BYTES = 24
_TAG_BYTES = 16


def seal(key: bytes, plain: bytes, context: bytes) -> bytes:
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _encrypt(plain, context, nonce, key)


def unseal(key: bytes, sealed: bytes, context: bytes) -> bytes | None:
    """None unless these very bytes were sealed with this key and context."""
    if len(sealed) < _NONCE_BYTES + _TAG_BYTES:
        return None
    try:
        return _decrypt(sealed[_NONCE_BYTES:], context, sealed[:_NONCE_BYTES], key)
    except CryptoError:
        return None
