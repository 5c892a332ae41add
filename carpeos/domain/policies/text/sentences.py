"""The person's own sentences in a turn, and the clauses of a sentence. All of it takes linear time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from carpeos.domain.candidate import Span
from carpeos.domain.policies.text.own_lines import own_lines
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.regexes import lazy_regex

SHORT_TURN = 300
"""In characters. A longer turn is mostly a task or a report, of which a rule or an offer is seldom the point."""
_SENTENCE_END = lazy_regex(r"(?<![.!?…])[.!?…]++[)*]{0,2}(?![\x21-\u024f”’])|[。！？।]+")
_ABBREVIATION = Pattern(r"«(?:e\.g|i\.e|eg|ie|vs|cf|approx|incl|esp|mr|mrs|dr|z\.b|d\.h|bzw|ggf|p\.ej|np|т\.е)\.$")
_DAY_OF_A_MONTH = Pattern(
    r"\d\. (?:januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember)»"
)
_UNFINISHED = Pattern(
    r"(?:[,、をがはに]|«(?:not|never|don'?t|always|the|an?|to|of|and|or|with|for|in|than|unless|except|if|use|must|should|be))$"
)
_CONTINUATION = Pattern(r"(?-i:unless|except|but|instead|rather|because|until|only if|only when|as long as)»")
_FULL_LINE_BROKEN = lazy_regex(r"\n(?<=[^\n]{35}[a-z]\n)(?=[a-z])")
_STOP_INSIDE_A_LINE = lazy_regex(r"[a-z][.!?] [A-Z]")
_SIGNS_OF_WRAPPING = 2
_CLAUSE_BREAK = Pattern(
    r"[,;:](?=\s)|[，；：、—]|\s[-–]{1,2}\s",
    r"\s(?=(?:but|so|anyways?|then|because|and (?:then|now|also|please|always|never|fix|add|run|update|remove|make))"
    r"\s)",
)
_PARENTHESIS = lazy_regex(r"\([^()]{0,200}\)|（[^（）]{0,200}）")


def sentences(text: str) -> list[Span]:
    """The sentences that the person wrote, in order, without code, logs, and quoted or pasted passages.

    A line ends a sentence unless it plainly goes on, so list items and unpunctuated lines each count as one.
    """
    return list(_sentences(text))


def clauses(text: str, sentence: Span) -> list[Span]:
    """The parts of a sentence between commas, dashes and conjunctions. A conjunction opens its clause."""
    breaks = _CLAUSE_BREAK.regex.finditer(shielded(sentence.of(text)))
    return list(_between(text, sentence, (Span(*found.span()) for found in breaks)))


@lru_cache(maxsize=2048)  # The rules, retelling and the encoder each ask about the same turns.
def _sentences(text: str) -> tuple[Span, ...]:
    return tuple(sentence for run in _unwrapped(text) for sentence in _between(text, run, _stops(run.of(text))))


def _unwrapped(text: str) -> list[Span]:
    """The person's lines, with a sentence that was wrapped over several joined again."""
    runs: list[Span] = []
    wraps = _wraps(text)
    for line in own_lines(text):
        if runs and ((runs[-1].end, line.start) in wraps or _goes_on(text, runs[-1], line)):
            runs[-1] = Span(runs[-1].start, line.end)
        else:
            runs.append(line)
    return runs


def _goes_on(text: str, run: Span, line: Span) -> bool:
    gap = text[run.end : line.start]
    if gap.strip() or gap.count("\n") != 1:
        return False
    ending = text[max(run.start, run.end - 12) : run.end]
    return _UNFINISHED.within(ending) or _CONTINUATION.opens(text[line.start : line.start + 12])


def _wraps(text: str) -> set[tuple[int, int]]:
    """The line breaks of prose that was wrapped to a width: its sentences end inside lines, and run on past them."""
    breaks = {found.span() for found in _FULL_LINE_BROKEN.finditer(text)}
    is_wrapped = len(breaks) >= _SIGNS_OF_WRAPPING and len(_STOP_INSIDE_A_LINE.findall(text)) >= _SIGNS_OF_WRAPPING
    return breaks if is_wrapped else set()


def _stops(run: str) -> Iterator[Span]:
    for stop in _SENTENCE_END.finditer(shielded(run)):
        is_pause = stop[0] in ("...", "…") and run[stop.end() + 1 : stop.end() + 2].islower()
        is_ordinal = stop.start() and _DAY_OF_A_MONTH.opens(run[stop.start() - 1 : stop.end() + 12])
        if not is_pause and not is_ordinal and not _ABBREVIATION.within(run[max(stop.end() - 9, 0) : stop.end()]):
            yield Span(stop.end(), stop.end())


def shielded(text: str) -> str:
    """Nothing divides inside a quotation or a parenthesis."""
    return _PARENTHESIS.sub(lambda found: "_" * len(found[0]), blank_quotations(text))


def _between(text: str, whole: Span, gaps: Iterable[Span]) -> Iterator[Span]:
    """The pieces of `whole` around the gaps, whose offsets are relative to it, without surrounding space."""
    start, length = whole.start, whole.end - whole.start
    for gap in (*gaps, Span(length, length)):
        piece = text[start : whole.start + gap.start]
        if any(character.isalnum() or character == "👍" for character in piece):
            first = start + len(piece) - len(piece.lstrip())
            yield Span(first, first + len(piece.strip()))
        start = whole.start + gap.end
