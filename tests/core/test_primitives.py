"""The quick way to the cipher gives what PyNaCl's public one does."""

import pytest
from nacl import bindings

from carpeos_adapters.crypto.aead import seal, unseal

KEY, NONCE = bytes(range(32)), bytes(range(24))


@pytest.mark.parametrize("plain", [b"", b"a\0b" * 1000])
def test_each_way_opens_what_the_other_sealed(plain):
    sealed = seal(KEY, plain, b"context")
    assert bindings.crypto_aead_xchacha20poly1305_ietf_decrypt(sealed[24:], b"context", sealed[:24], KEY) == plain
    theirs = NONCE + bindings.crypto_aead_xchacha20poly1305_ietf_encrypt(plain, b"context", NONCE, KEY)
    assert unseal(KEY, theirs, b"context") == plain
    assert unseal(KEY, theirs, b"other") is None


def test_a_short_key_opens_nothing_and_seals_nothing():
    assert unseal(KEY[1:], seal(KEY, b"words", b""), b"") is None
    with pytest.raises(ValueError, match="key"):
        seal(KEY[1:], b"words", b"")
