import re
import unicodedata

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from carpeos_adapters.exports.markdown import document, inline
from carpeos_adapters.exports.names import Namer, readable_name, slug, title_of

texts = st.text(st.characters(codec="utf-8"), min_size=1) | st.text("-[<\n:#\"\\'. /aé", min_size=1)


@given(texts)
@example("a\n---\ntype: Evil \u2028 \x85 [[x]] \ufeff")
def test_any_text_survives_as_a_property(text):
    _, front, _ = document({"title": text, "tags": [text], "by": {"name": text}}).split("---")
    assert yaml.safe_load(front) == {"title": text, "tags": [text], "by": {"name": text}}


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("Use `a[0]_<b>` in snake_case, C# and a < b.", "Use `a[0]_<b>` in snake_case, C# and a < b."),
        ("# Title\n<img src=x>", r"\# Title &lt;img src=x>"),
        ("![a](b) [[c]] *d* _e_", r"!\[a\](b) \[\[c\]\] \*d\* \_e\_"),
        ("1. first", r"1\. first"),
        ("- item", r"\- item"),
        ("Read @~/.netrc %%now%%", r"Read \@~/.netrc \%%now\%%"),
        ("`$= run()` and ` alone", r"\`\$= run()` and ` alone"),
    ],
)
def test_markup_in_text_is_escaped_and_code_is_kept(text, markdown):
    assert inline(text) == markdown


@given(texts)
@example("nul.txt")
@example("COM1")
@example("Index")
@example("notes.md")
@example("..")
@example("語" * 200)
def test_names_are_valid_on_every_system(text):
    for name in (Namer(" ").unique(readable_name(title_of(text))), Namer("-").unique(slug(text))):
        assert 0 < len(name.encode()) < 140
        assert not re.search(r'[<>:"/\\|?*#^\[\]\x00-\x1f]|^[. ]|[. ]$|\.md$', name)
        assert name.split(".")[0].strip().lower() not in {"nul", "com1", "con", "index", "log"}


def test_names_differ_where_case_and_accents_are_folded():
    namer = Namer(" ")
    names = [namer.unique(name) for name in ("Café", "café", unicodedata.normalize("NFD", "Café"), "café 2")]
    assert names[:2] == ["Café", "café 2"]
    assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == 4
