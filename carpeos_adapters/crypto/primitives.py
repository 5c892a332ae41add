"""The ciphers and the hash, by the quickest import.

A hook needs them before each tool call, and `nacl.bindings` and `hashlib` take about as long to import as Python takes
to start. These are the modules that those two wrap.
"""

from _blake2 import blake2b

from nacl._sodium import ffi, lib

__all__ = ["NONCE_BYTES", "TAG_BYTES", "blake2b", "box_keys", "decrypt", "encrypt", "open_box", "seal_box"]

_KEY_BYTES = 32
NONCE_BYTES = 24
TAG_BYTES = 16
_BOX_OVERHEAD = _KEY_BYTES + TAG_BYTES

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


def box_keys(seed: bytes) -> tuple[bytes, bytes]:
    """Public, then secret."""
    public, secret = (ffi.new("unsigned char[]", _KEY_BYTES) for _ in range(2))
    if len(seed) != _KEY_BYTES or lib.crypto_box_seed_keypair(public, secret, seed):
        raise ValueError("libsodium refused the seed.")
    return bytes(ffi.buffer(public)), bytes(ffi.buffer(secret))


def seal_box(plain: bytes, public: bytes) -> bytes:
    out = ffi.new("unsigned char[]", len(plain) + _BOX_OVERHEAD)
    if len(public) != _KEY_BYTES or lib.crypto_box_seal(out, plain, len(plain), public):
        raise ValueError("libsodium refused to encrypt.")
    return bytes(ffi.buffer(out))


def open_box(box: bytes, public: bytes, secret: bytes) -> bytes | None:
    """None unless it is authentic."""
    if not len(public) == len(secret) == _KEY_BYTES or len(box) < _BOX_OVERHEAD:
        return None
    out = ffi.new("unsigned char[]", len(box) - _BOX_OVERHEAD)
    return None if lib.crypto_box_seal_open(out, box, len(box), public, secret) else bytes(ffi.buffer(out))


def _fits(nonce: bytes, key: bytes) -> bool:
    """libsodium checks neither length, and would read past the end."""
    return (len(nonce), len(key)) == (NONCE_BYTES, _KEY_BYTES)
