"""The quick way to the cipher gives what PyNaCl's public one does."""

import pytest

from carpeos_adapters.crypto import primitives
from carpeos_adapters.crypto.aead import seal, unseal

KEY = bytes(range(32))


@pytest.mark.parametrize("plain", [b"", b"a\0b" * 1000])
@pytest.mark.parametrize("is_sealed_directly", [True, False])
def test_each_way_opens_what_the_other_sealed(monkeypatch, plain, is_sealed_directly):
    assert primitives._IS_DIRECT
    monkeypatch.setattr(primitives, "_IS_DIRECT", is_sealed_directly)
    sealed = seal(KEY, plain, b"context")
    monkeypatch.setattr(primitives, "_IS_DIRECT", not is_sealed_directly)
    assert unseal(KEY, sealed, b"context") == plain
    assert unseal(KEY, sealed, b"other") is unseal(KEY[1:], sealed, b"context") is None
