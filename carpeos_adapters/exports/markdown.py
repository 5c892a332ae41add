"""Markdown and YAML in which anybody's text stays text."""

import json
import re
from collections.abc import Iterator, Mapping

from carpeos.domain.regexes import lazy_regex

_UNPRINTABLE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
_CONTROLS = lazy_regex(f"[{_UNPRINTABLE}]")
# Obsidian's Dataview runs a code span that starts with `=` or `$=`, so those are not kept as spans.
_MARKUP = lazy_regex(
    r"(?P<code>(?<!`)`(?!\s*\$?=)[^`]+`(?!`))"
    r"|(?P<tag><(?=[A-Za-z/!?%]))"
    r"|[\\`*\[\]|$]|(?<![^\W_])[_#@^]|_(?![^\W_])|&(?=#?\w+;)|(?P<pair>[~=%])(?=(?P=pair))"
)
_BLOCK_START = lazy_regex(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+>=]))")
# Careless readers split front matter at `---`, and Obsidian finds links in it.
_RISKY_IN_YAML = lazy_regex(rf"[{_UNPRINTABLE}<]|(?<=\[)\[|(?<=--)-")


class Keyword(str):
    """A word of our own, which YAML needs no quotes for."""


def inline(text: str) -> str:
    """One line that shows as it was typed. Code spans stay; nothing else is markup."""
    line = _CONTROLS.sub("\ufffd", " ".join(text.split()))
    return _BLOCK_START.sub(r"\1\\", _MARKUP.sub(_escaped, line))


def blockquote(text: str) -> str:
    return "\n".join(f"> {inline(line)}".rstrip() for line in text.strip().splitlines())


def section(title: str, bullets: list[str], marker: str = "-") -> str:
    """Empty without bullets."""
    return "\n".join([f"## {title}\n", *(f"{marker} {bullet}" for bullet in bullets)]) if bullets else ""


def document(properties: Mapping[str, object], *blocks: str) -> str:
    """Empty properties and blocks are left out."""
    front = "\n".join(_yaml(properties))
    return "\n\n".join(filter(None, [front and f"---\n{front}\n---", *blocks])) + "\n"


def _escaped(found: re.Match[str]) -> str:
    return found["code"] or ("&lt;" if found["tag"] else f"\\{found[0]}")


def _yaml(properties: Mapping[str, object]) -> Iterator[str]:
    for name, value in properties.items():
        if value and isinstance(value, list):
            yield f"{name}:"
            yield from (f"  - {_scalar(item)}" for item in value)
        elif value:
            yield f"{name}: {_scalar(value)}"


def _scalar(value: object) -> str:
    if isinstance(value, Keyword):
        return value
    if isinstance(value, dict):
        return f"{{ {', '.join(_yaml(value))} }}"
    return _RISKY_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
