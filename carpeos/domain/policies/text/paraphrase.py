"""Whether a model's wording may stand in for the person's."""

import re

_TOKEN = re.compile(r"\w+(?:'\w+)?|\S")
_IGNORED = frozenset("a an the we i please pls just let's lets".split())
_SAME = {
    "db": "database",
    "prod": "production",
    "deps": "dependencies",
    "config": "configuration",
    "repo": "repository",
    "msgs": "messages",
    "u": "you",
    "dont": "do not",
    "don't": "do not",
    "doesn't": "does not",
    "isn't": "is not",
    "aren't": "are not",
    "can't": "cannot",
    "we're": "are",
    "it's": "it is",
    ";": ",",
}


def is_faithful(paraphrase: str, quote: str) -> bool:
    """True when it has the same words in the same order, apart from articles, case, contractions and short forms.

    Shared words prove nothing ("use MongoDB" is inside "do not use MongoDB"), so nothing looser is accepted.
    """
    return paraphrase.isprintable() and _skeleton(paraphrase) == _skeleton(quote)


def _skeleton(text: str) -> list[str]:
    words = _TOKEN.findall(text.replace("’", "'").rstrip(".!。！ "))
    # "Plan A" and "phase I" are names, not an article and a pronoun.
    kept = (word.casefold() for n, word in enumerate(words) if word.casefold() not in _IGNORED or (n and word == "A"))
    return " ".join(_SAME.get(word, word) for word in kept).split()
