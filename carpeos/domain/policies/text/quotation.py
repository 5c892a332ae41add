"""Quotation marks and inline code: what stands inside them is mentioned, not said."""

from collections.abc import Iterator

from carpeos.domain.candidate import Span
from carpeos.domain.regexes import lazy_regex

_CLOSERS = {'"': '"”', "“": '”"', "„": "“”", "«": "»", "「": "」", "『": "』", "`": "`", "'": "'", "‘": "’"}
_OPENER = lazy_regex(r"""["“„«「『`]|(?<![\w.)\]])['‘](?=\w)""")
_CLOSING = {
    opener: lazy_regex(f"[{closers}]" + (r"(?!\w)" if opener in "'‘" else "")) for opener, closers in _CLOSERS.items()
}


def quotations(text: str) -> Iterator[Span]:
    """The outermost quoted ranges, marks included. A mark that is never closed quotes nothing."""
    position, exhausted = 0, set()
    while opener := _OPENER.search(text, position):
        mark, position = opener[0], opener.end()
        if mark in exhausted or (mark == '"' and text[opener.start() - 1 : opener.start()].isdigit()):
            continue
        if closer := _CLOSING[mark].search(text, position):
            position = closer.end()
            yield Span(opener.start(), position)
        else:
            exhausted.add(mark)


def blank_quotations(text: str) -> str:
    """The text at the same length, with each quotation turned into one meaningless word."""
    pieces, position = [], 0
    for quoted in quotations(text):
        pieces += [text[position : quoted.start], "_" * (quoted.end - quoted.start)]
        position = quoted.end
    return "".join([*pieces, text[position:]])
