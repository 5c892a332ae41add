"""The search terms of a brief's statements, kept sealed, so that the hook at a prompt splits the prompt alone."""

from collections.abc import Iterable

from carpeos import quick_json
from carpeos.app.context.reminder import EVERYDAY_WORDS, Weights
from carpeos_adapters.crypto.keys import Keyring
from carpeos_adapters.home.briefs.ready import FAMILY, cache_name
from carpeos_adapters.storage.cache import SealedCache

TERMS = f"{FAMILY}terms-1-"
"""Its number changes with how `query_terms` splits a text."""


class ReadyTerms:
    def __init__(self, cache: SealedCache, keyring: Keyring, address: str) -> None:
        self._cache, self._name = cache, cache_name(TERMS, address, keyring)
        self._known: dict[str, Weights] = quick_json.loads(cache.load(self._name) or b"{}")

    def of(self, text: str) -> Weights:
        if text in self._known:
            return self._known[text]
        from carpeos_adapters.search.words import query_terms

        return query_terms(text)

    def save(self, statements: Iterable[str]) -> None:
        """Under the store's lock, so that no erasure comes between reading the statements and this."""
        if (wanted := {text: self.of(text) for text in (EVERYDAY_WORDS, *statements)}) != self._known:
            self._cache.save(self._name, quick_json.dumps(wanted).encode())
