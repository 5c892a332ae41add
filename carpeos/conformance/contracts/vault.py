"""The contract of `Vault`."""

from collections.abc import Callable
from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos.conformance.properties import expect, expect_equal, expect_error, requirement
from carpeos.errors import Damaged
from carpeos.ports import Entry, Vault

Open = Callable[[bytes], Vault]

_KEY, _OTHER_KEY = bytes(range(32)), bytes(range(1, 33))
_ID, _OTHER_ID = f"evt_{1:024x}", f"evt_{2:024x}"
_BODY, _WORDS = b'{"type":"evidence"}', b'{"text":"the marmalade protocol"}'
_SEALED_PARTS = ("record", "wrapped_key", "value")


@requirement("VAULT-1", (b"", b""), body=st.binary(), words=st.none() | st.binary())
def what_was_sealed_opens(open_vault: Open, _: Path, body: bytes, words: bytes | None) -> None:
    entry = open_vault(_KEY).seal(_ID, body, words)
    expect_equal(entry.event_id, _ID, "The entry's id")
    expect_equal(open_vault(_KEY).open(entry), (body, words), "The body and the words")


@requirement("VAULT-2")
def nothing_is_sealed_in_the_clear_or_twice_alike(open_vault: Open, _: Path) -> None:
    one, other = (open_vault(_KEY).seal(_ID, _BODY, _WORDS) for _ in range(2))
    for part in _SEALED_PARTS:
        sealed = getattr(one, part) or b""
        expect(_BODY not in sealed and _WORDS not in sealed, f"`{part}` holds no plain text")
        expect(sealed != getattr(other, part), f"`{part}` differs each time it is sealed")


@requirement("VAULT-3", bit=st.integers(0, 7))
def any_changed_or_missing_byte_is_damage(open_vault: Open, _: Path, bit: int) -> None:
    vault = open_vault(_KEY)
    entry = vault.seal(_ID, _BODY, _WORDS)
    for part in _SEALED_PARTS:
        for at, byte in enumerate(sealed := getattr(entry, part)):
            for changed in (sealed[:at] + bytes([byte ^ 1 << bit]) + sealed[at + 1 :], sealed[:at]):
                with expect_error(Damaged, f"for a change at byte {at} of `{part}`"):
                    vault.open(attrs.evolve(entry, **{part: changed}))


@requirement("VAULT-3")
def an_entry_is_bound_to_its_id_and_its_zone(open_vault: Open, _: Path) -> None:
    vault = open_vault(_KEY)
    entry, other = vault.seal(_ID, _BODY, _WORDS), vault.seal(_OTHER_ID, _BODY, _WORDS)
    with expect_error(Damaged, "for a record under another id"):
        vault.open(attrs.evolve(entry, event_id=_OTHER_ID))
    with expect_error(Damaged, "for words that were moved from another event"):
        vault.open(attrs.evolve(entry, wrapped_key=other.wrapped_key, value=other.value))
    with expect_error(Damaged, "for an entry of another zone"):
        open_vault(_OTHER_KEY).open(entry)


@requirement("VAULT-4")
def the_body_opens_once_the_words_are_gone(open_vault: Open, _: Path) -> None:
    entry = open_vault(_KEY).seal(_ID, _BODY, _WORDS)
    expect_equal(open_vault(_KEY).open(Entry(_ID, entry.record)), (_BODY, None), "An erased entry")
