"""The words that carry grammar rather than a subject, and a quick guess from them at a text's language.

Words that programmers use as names (go, make, let, any, os, die) are left out on purpose.
"""

import re
import unicodedata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

_ENGLISH = """
a about after again all also am an and are as at be because been before being both but by can cannot could d did
didn do does doesn doing don during each for from had has have having he her here hers herself him himself his how
i if in into is isn it its itself just ll m may me might more most much must my myself no nor not now of off ok on
once or other ought our ours out over own please re s same shall she should shouldn so some still such t than that
the their theirs them then there these they this those through to too until up us ve very was wasn we were what when
where whether which while who whom whose why will with would you your yours
"""
# Spanish, Portuguese, French, German, Italian and Polish.
_FOREIGN = """
al como con cual cuales cuando de debe deben debo del donde el en es esta este esto hay la las le lo los mas para
pero por puede puedo que quien se si su todo todos un una y ya
ao da das dos em na nao onde qual quando um uma
au aux avec ce dans est et il je les nous ou pas pour quel quelle qui sur une
auf dem den der ein eine fur ich immer ist mit nicht oder und von wann warum welche welcher welches wie wir wird wo zu
che di gli perche sono
aby czy dla gdzie jak jaka jaki jest nie sie
"""
ENGLISH_GRAMMAR = frozenset(_ENGLISH.split())
FOREIGN_GRAMMAR = frozenset(_FOREIGN.split())
STOP_WORDS = ENGLISH_GRAMMAR | FOREIGN_GRAMMAR
STOP_CHARACTERS = frozenset("的了是吗呢吧啊在和与或我你他她它们这那哪什么怎样该应要可以能否不有个把被就都还也时里何")

# Models find two texts somewhat alike merely for being in the same language, unless it is English.
LANGUAGE_LIKENESS = {"english": 0.0, "latin": 0.08, "han": 0.15, "other": 0.15}

_FIRST_NON_LATIN, _FIRST_KANA, _LAST_HAN = "\u0370", "\u3041", "\u9fff"
_LETTERS = re.compile(r"[^\W\d_]+|[¿¡]")
# These are also words, or letters of a flag, in other languages.
_ONLY_ENGLISH = ENGLISH_GRAMMAR - {"a", "d", "do", "i", "m", "me", "no", "s", "t", "to"}


def language_of(text: str) -> 'Literal["english", "latin", "han", "other"]':
    """English, unless other scripts, accents and other languages' grammar outweigh English grammar.

    `latin` is any other language in Latin letters, and `han` is Chinese or Japanese.
    """
    words = _LETTERS.findall(unicodedata.normalize("NFKC", text).lower())
    foreign = sum(word in FOREIGN_GRAMMAR if word.isascii() else 1 + len(word) // 8 for word in words)
    if foreign <= sum(word in _ONLY_ENGLISH for word in words):
        return "english"
    highest = max("".join(words))
    if _FIRST_KANA <= highest <= _LAST_HAN:
        return "han"
    return "latin" if highest < _FIRST_NON_LATIN else "other"
