"""Quotation marks and inline code: what stands inside them is mentioned, not said."""

from collections.abc import Iterable, Iterator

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
    return blanked(text, quotations(text), "_")


def blanked(text: str, spans: Iterable[Span], filler: str) -> str:
    """The spans are in order. Offsets hold, since each character of them becomes one filler."""
    pieces, position = [], 0
    for span in spans:
        pieces += [text[position : span.start], filler * (span.end - span.start)]
        position = span.end
    return "".join([*pieces, text[position:]])
