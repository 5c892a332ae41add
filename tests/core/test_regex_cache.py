import operator
import re
import sys

import pytest

from carpeos.domain import regexes
from carpeos_adapters import InMemoryCache
from carpeos_adapters.storage import regex_cache
from carpeos_adapters.storage.regex_cache import regexes_kept_in

SOURCES = [
    (r"(?P<verb>use|使)\s+(\w+)(?<!x)(?P=verb)?", re.IGNORECASE),
    (r"(?m)^[\u3040-\u30ff]++\b", re.ASCII),
    ("", 0),
]


def compiled_with(cache):
    with regexes_kept_in(cache):
        return [regexes.compiler(*each) for each in SOURCES]


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="A later `re` may be laid out otherwise, and is then asked.")
def test_a_kept_pattern_is_the_one_that_re_compiles(monkeypatch):
    wanted, cache = [re.compile(*each) for each in SOURCES], InMemoryCache()
    compiled_with(cache)
    monkeypatch.setattr(regex_cache, "_program_of", None)
    kept = compiled_with(cache)
    # `re` would have given the very objects that it holds.
    assert not any(map(operator.is_, kept, wanted))
    assert kept == wanted
    assert kept[0].search("USE pnpm")["verb"] == "USE"


def test_re_compiles_where_its_insides_have_changed(monkeypatch):
    monkeypatch.setattr(regex_cache, "_program_of", lambda *_: ("something else",))
    assert compiled_with(InMemoryCache()) == [re.compile(*each) for each in SOURCES]
    assert regexes.compiler is re.compile
