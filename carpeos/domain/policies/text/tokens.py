"""A statement as a row of tokens, each with a role and a normal form, in any of the languages covered."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from carpeos.domain.policies.text import lexicon, rivals
from carpeos.domain.policies.text.lexicon import Role
from carpeos.domain.policies.text.patterns import CJK
from carpeos.domain.regexes import compiled, lazy_regex

_PIECE = lazy_regex(
    rf"[{CJK}]+|\d+(?:[.,]\d+)*(?=[a-z]{{0,3}}\b|[{CJK}])|[^\W{CJK}]+(?:['./-][^\W{CJK}]+)*(?:\+\+|#)?"
    r"|[,;:.!?](?=\s|$)|[。、，；：！？—%()]|\s-\s"
)
# A word of a programming language that is also a small word of English.
_KEYWORD = lazy_regex(r"`([A-Za-z]+)`|\b(?:use|using|avoid|[Nn]o) (any)(?= in | types?\b|\W*$)")
_NAME = lazy_regex(r"(?<=[a-z] )[A-Z][a-z]\w*")
_UNSPACED = lazy_regex(rf"[{CJK}]")
_PUNCTUATION = frozenset(",;:.!?。、—()") | {" - "}
_PARTICLE = lazy_regex(r"(?<=.)(?:에서는|에서|에는|으로|[은는이가을를에로도만의])$")
_PARTICLES = lazy_regex(r"(?:에서는?|에는?|으로|이랑|이야|이다|입니다|까지|[은는이가을를로도만의와과랑야다개칸])+")
_LONGEST_PHRASE = 4
_SUFFIXES = (("ies", "ied", "s"), ("ing", "ed"), ("ation", "ment"), ("e", "y"))


class Token(NamedTuple):
    role: Role
    form: str
    families: tuple[str, ...] = ()
    is_name: bool = False


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A rough common form of an English word's inflections. It need not be a word."""
    word = word.removesuffix("'s") if len(word) > 6 else word
    if not word.isalpha():
        return word
    for suffixes in _SUFFIXES:
        suffix = next((suffix for suffix in suffixes if word.endswith(suffix)), "")
        if suffix and len(word) - len(suffix) >= (4 if suffix == "ment" else 3) and not word.endswith("ss"):
            word = word.removesuffix(suffix)
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1] != "s" else word


def tokens(text: str) -> list[Token]:
    pieces = _PIECE.findall(_normal(text))
    stems = [stem(piece) for piece in pieces]
    phrases, openers = _phrases()
    names = {name.casefold() for name in _NAME.findall(text)}
    keywords = {(quoted or bare).casefold() for quoted, bare in _KEYWORD.findall(text)}
    found: list[Token] = []
    position = 0
    while position < len(pieces):
        piece, length = pieces[position], _LONGEST_PHRASE if stems[position] in openers else 1
        while length > 1 and " ".join(stems[position : position + length]) not in phrases:
            length -= 1
        if length > 1:
            found.append(phrases[" ".join(stems[position : position + length])])
        elif piece[0].isdigit() and piece.replace(",", "").replace(".", "").isdigit():
            found.append(Token("number", piece.replace(",", "")))
        elif piece in keywords and _read(piece)[0].role not in ("word", "choice"):
            found.append(Token("word", piece))
        elif piece in names and _read(piece)[0].role == "word":
            found.append(Token("word", stem(piece), is_name=True))
        else:
            found += _read(piece)
        position += length
    return found


def content(text: str) -> list[Token]:
    """The tokens that say what a text is about."""
    return [token for token in tokens(text) if token.role in ("word", "choice", "number")]


def mentioning(texts: Iterable[str], wanted: Collection[str]) -> Iterator[str]:
    """The texts that may have a token with one of the wanted forms or families. Far cheaper than reading them all."""

    def is_wanted(token: Token) -> bool:
        return token.form in wanted or any(family in wanted for family in token.families)

    openers = {phrase.partition(" ")[0] for phrase, token in _phrases()[0].items() if is_wanted(token)}

    @cache
    def may_give(piece: str) -> bool:
        forms = [piece.replace(",", ""), *(token.form for token in _read(piece))]
        return (
            stem(piece) in openers or any(map(is_wanted, _read(piece))) or any(f"#{form}" in wanted for form in forms)
        )

    return (text for text in texts if any(map(may_give, _PIECE.findall(_normal(text)))))


def names_a_tool(text: str) -> bool:
    """Whether it names something that has rivals. An everyday word counts only beside one of its rivals."""
    named = {token for token in tokens(text) if token.families}
    families = [family for token in named for family in token.families]
    is_plain = (t.form not in rivals.EVERYDAY and not rivals.CONVENTIONS.issuperset(t.families) for t in named)
    return any(is_plain) or len(set(families)) < len(families)


def _normal(text: str) -> str:
    text = re.sub(r"(?<=[a-z] )Go\b", "golang", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(?<=\d)[ -]?(?:requests|req)\b", " request ", text.casefold().replace("’", "'"))
    return text.replace("snake_case", "snakecase")


@lru_cache(maxsize=50_000)
def _read(piece: str) -> tuple[Token, ...]:
    if piece in _PUNCTUATION:
        return (Token("break", piece),)
    if _UNSPACED.match(piece):
        return tuple(_read_unspaced(piece))
    if known := _exact().get(piece) or _phrases()[0].get(stem(piece)):
        return (known,)
    if "-" in piece and not piece[-1].isdigit() and "/" not in piece:
        return tuple(token for part in piece.split("-") for token in tokens(part))
    return (Token("word", stem(piece)),)


def _read_unspaced(run: str) -> Iterator[Token]:
    if _PARTICLES.fullmatch(run):
        return
    for found in _unspaced().finditer(run):
        if found.lastgroup == "choice":
            yield _exact()[found["choice"]]
        elif found.lastgroup == "word":
            # Korean endings vary, so two syllables stand for a word. A Chinese character stands for itself.
            is_korean = found[0] >= "가"
            yield Token("word", _PARTICLE.sub("", found[0])[:2] if is_korean else found[0].rstrip("ー"))
        else:
            role = next(role for role in lexicon.UNSPACED if role == found.lastgroup)
            yield Token(role, role)


@cache
def _unspaced() -> re.Pattern[str]:
    choices = sorted((spelling for spelling in _exact() if _UNSPACED.match(spelling)), key=len, reverse=True)
    roles = "|".join(f"(?P<{role}>{pattern})" for role, pattern in lexicon.UNSPACED.items())
    return compiled(rf"(?P<choice>{'|'.join(choices)})[가-힣]*|{roles}|(?P<word>[ァ-ー]+|[가-힣]+|[\u3400-\u9fff])")


@cache
def _exact() -> dict[str, Token]:
    """Names match as spelt, since "requests" is a library and "request" is not. So do words that stems confuse."""
    exact = {"replaces": Token("rejects_next", "replaces"), "note": Token("filler", "note")}
    for spelling, name, family in rivals.members():
        known = exact.get(spelling)
        exact[spelling] = Token("choice", name, (*(known.families if known else ()), family))
    plurals = {f"{spelling}s": token for spelling, token in exact.items() if token.role == "choice"}
    numbers = (entry.split("=") for entry in lexicon.NUMBERS.split())
    exact |= {word: Token("number", digits) for word, digits in numbers}
    return plurals | exact | {word: Token("negation", word) for word in ("not", "none")}


@cache
def _phrases() -> tuple[dict[str, Token], frozenset[str]]:
    """The lexicon by stems, and the stems that can open a phrase."""
    entries: list[tuple[Role, str]] = [*lexicon.WORDS.items(), ("word", lexicon.SYNONYMS)]
    phrases = {
        _stems(spelling): Token(role, _stems(entry.partition("=")[0]))
        for role, words in entries
        for entry in words.split()
        for spelling in entry.split("=")
    }
    phrases |= {_stems(spelling): token for spelling, token in _exact().items() if " " in spelling}
    return phrases, frozenset(phrase.partition(" ")[0] for phrase in phrases if " " in phrase)


def _stems(phrase: str) -> str:
    return " ".join(map(stem, re.split("[_ ]", phrase)))
