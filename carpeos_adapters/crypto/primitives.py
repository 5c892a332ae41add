"""The cipher and the hash, by the quickest import.

A hook needs them before each tool call, and PyNaCl's public modules and `hashlib` take about as long to import as
Python takes to start. Both stand in where the modules beneath them have moved.
"""

try:
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

__all__ = ["NONCE_BYTES", "TAG_BYTES", "blake2b", "decrypt", "encrypt"]

_KEY_BYTES = 32
NONCE_BYTES = 24
TAG_BYTES = 16
_CIPHER = "crypto_aead_xchacha20poly1305_ietf"

try:
    from nacl._sodium import ffi, lib

    _encrypt, _decrypt = getattr(lib, f"{_CIPHER}_encrypt"), getattr(lib, f"{_CIPHER}_decrypt")
    _IS_DIRECT = lib.sodium_init() >= 0
except (ImportError, AttributeError):
    _IS_DIRECT = False


def encrypt(plain: bytes, context: bytes, nonce: bytes, key: bytes) -> bytes:
    if _fits(nonce, key):
        out = ffi.new("unsigned char[]", len(plain) + TAG_BYTES)
        if _encrypt(out, ffi.NULL, plain, len(plain), context, len(context), ffi.NULL, nonce, key) == 0:
            return bytes(ffi.buffer(out))
    from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt

    return crypto_aead_xchacha20poly1305_ietf_encrypt(plain, context, nonce, key)


def decrypt(cipher: bytes, context: bytes, nonce: bytes, key: bytes) -> bytes | None:
    """None unless it is authentic."""
    if _fits(nonce, key) and len(cipher) >= TAG_BYTES:
        out = ffi.new("unsigned char[]", len(cipher) - TAG_BYTES)
        failed = _decrypt(out, ffi.NULL, ffi.NULL, cipher, len(cipher), context, len(context), nonce, key)
        return None if failed else bytes(ffi.buffer(out))
    from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt
    from nacl.exceptions import CryptoError

    try:
        return crypto_aead_xchacha20poly1305_ietf_decrypt(cipher, context, nonce, key)
    except CryptoError:
        return None


def _fits(nonce: bytes, key: bytes) -> bool:
    """libsodium checks no length, so any other is left to PyNaCl to refuse."""
    return _IS_DIRECT and (len(nonce), len(key)) == (NONCE_BYTES, _KEY_BYTES)
