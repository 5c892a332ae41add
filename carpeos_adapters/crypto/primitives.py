"""The cipher and the hash, by the quickest import.

A hook needs them before each tool call, and `nacl.bindings` and `hashlib` take about as long to import as Python takes
to start. These are the modules that those two wrap.
"""

from _blake2 import blake2b

from nacl._sodium import ffi, lib

__all__ = ["NONCE_BYTES", "TAG_BYTES", "blake2b", "decrypt", "encrypt"]

_KEY_BYTES = 32
NONCE_BYTES = 24
TAG_BYTES = 16

if lib.sodium_init() < 0:
    raise ImportError("libsodium could not be initialised.")


def encrypt(plain: bytes, context: bytes, nonce: bytes, key: bytes) -> bytes:
    if not _fits(nonce, key):
        raise ValueError(f"A nonce has {NONCE_BYTES} bytes, and a key {_KEY_BYTES}.")
    out = ffi.new("unsigned char[]", len(plain) + TAG_BYTES)
    if lib.crypto_aead_xchacha20poly1305_ietf_encrypt(
        out, ffi.NULL, plain, len(plain), context, len(context), ffi.NULL, nonce, key
    ):
        raise ValueError("libsodium refused to encrypt.")
    return bytes(ffi.buffer(out))


def decrypt(cipher: bytes, context: bytes, nonce: bytes, key: bytes) -> bytes | None:
    """None unless it is authentic."""
    if not _fits(nonce, key) or len(cipher) < TAG_BYTES:
        return None
    out = ffi.new("unsigned char[]", len(cipher) - TAG_BYTES)
    failed = lib.crypto_aead_xchacha20poly1305_ietf_decrypt(
        out, ffi.NULL, ffi.NULL, cipher, len(cipher), context, len(context), nonce, key
    )
    return None if failed else bytes(ffi.buffer(out))


def _fits(nonce: bytes, key: bytes) -> bool:
    """libsodium checks neither length, and would read past the end."""
    return (len(nonce), len(key)) == (NONCE_BYTES, _KEY_BYTES)
