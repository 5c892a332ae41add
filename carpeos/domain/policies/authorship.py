"""Which stretches of a prompt the person did not write, as far as its text shows."""

import re

import attrs

from carpeos.domain.candidate import Policy, Span

AUTHORSHIP = Policy("authorship_v1", 101)
_MARKED = re.compile(
    r"<pasted_content\b[^<>]*>.*?(?:</pasted_content\b[^<>]*>|\Z)|^--- Content from referenced files ---.*",
    re.DOTALL | re.MULTILINE,
)


@attrs.frozen
class Borrowed:
    foreign: tuple[Span, ...]
    doubtful: tuple[Span, ...]
    reason: str


def borrowed_in(text: str) -> Borrowed | None:
    foreign = tuple(Span(*found.span()) for found in _MARKED.finditer(text))
    return Borrowed(foreign, (), "paste") if foreign else None
