"""The files, tools and components that a statement names."""

from functools import lru_cache

from carpeos.domain.regexes import lazy_regex

_MOST = 8
_NAME = lazy_regex(r"`([^`\n]{2,60})`|([.@]?[A-Za-z][A-Za-z0-9_+#@./-]{0,80})")
_LOOKS_LIKE_CODE = lazy_regex(r"[a-z][A-Z]|[A-Z]{2}|[A-Za-z][0-9]|[_+#@./]")
_PARTS = frozenset(
    """
    api app branch cache client component database endpoint folder job library module package page pipeline queue
    schema server service table tests worker
    """.split()
)
_CHOOSING = frozenset(
    """
    use uses using used adopt prefer with
    """.split()
)
_ORDINARY = frozenset(
    """
    a all always an and any as be both by do does don each e.g etc every for from i i.e if in into is it its must my
    never new no not of off ok old on one only or our same should that the their these this those to two use we with
    you your
    """.split()
)


@lru_cache(maxsize=50_000)
def subjects_of(statement: str) -> tuple[str, ...]:
    """As first written, in order. Compare them without regard to case."""
    found: dict[str, str] = {}
    matches = list(_NAME.finditer(statement[:2000]))
    words = [(match[1] or match[2].rstrip("./-")) for match in matches]
    mostly_other_script = sum(ord(character) > 0x2E80 for character in statement) * 4 > len(statement)
    for index, (match, word) in enumerate(zip(matches, words, strict=True)):
        lowered, before, after = (
            word.casefold(),
            statement[: match.start()].rstrip(),
            statement[match.end() :].split()[:2],
        )
        if len(word) < 2 or lowered in _ORDINARY or lowered in _CHOOSING:
            continue
        named = match[1] or mostly_other_script or _LOOKS_LIKE_CODE.search(word)
        proper = word[0].isupper() and before and before[-1] not in ".!?:"
        part = after and after[0].strip(".,;").casefold() in _PARTS
        ends_phrase = not after or not after[0][0].isalpha() or after[0] in ("for", "in", "instead", "or", "and", "as")
        chosen = index and words[index - 1].casefold() in _CHOOSING and ends_phrase
        if named or proper or part or chosen:
            found.setdefault(lowered, word)
    return tuple(found.values())[:_MOST]
