"""The paths and symbols that a statement takes to be there. A ban holds whether or not its subject exists."""

import re
from collections.abc import Iterator

from carpeos.domain.policies.text import cues
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.rule_file import Dependency

_LONGEST = 2000
_ADDRESS = lazy_regex(r"\w+://\S+")
_NAME = lazy_regex(r"(?<![\w/~.@$*\\-])[\w.@][\w.@+*/\\\[\]-]*", re.ASCII)
_PATH = lazy_regex(r".*/.*|.*\w\w\.[A-Za-z]\w{0,7}|\.\w[\w.-]+|\w*[a-z]file")
_SYMBOL = lazy_regex(r"(?=\w{5})(?=.*(?:[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z]))[A-Za-z_]\w*")
_SENTENCE_END = lazy_regex(r"[.;!?](?:\s|$)|[。；！？]")
# Only a clause with a verb of its own ends a ban, which may list several things.
_NEW_CLAUSE = Pattern(
    r"(?:[,:—]|\s-+|\s(?:and|but|so))\s*(?=(?:please |just |instead )?"
    r"(?:use|always|only|call|go|put|keep|prefer|edit|change|import|run|see|follow|add|write)»)"
)
_PARTING = Pattern(
    r"«(?:remov(?:e|ed|ing)|delet(?:e|ed|ing)|drop(?:ped|ping)?|renam(?:e|ed|ing)|mov(?:ed|ing)|replac(?:e|ed|ing)"
    r"|migrat(?:e|ed|ing)|deprecated|obsolete|retired?|gone|rid of|away from|used to|formerly|ignore[ds]?|gitignored?"
    r"|untracked|alone|(?:move|switch(?:ed)?) \S+ to|switch(?:ed)? from|out of|temporar\w+|if \S+ exists)»",
    r"削除|廃止|删除|移除|废弃|삭제|제거",
)
_REJECTS_THE_REST = Pattern(r"«(?:instead of|rather than|in place of|e\.g|such as|for example)»|(?:,|\band|\() ?not»")
_EXCEPTS_THE_REST = Pattern(r"«(?:except|outside|other than|bypass(?:ing)?|without (?:\w+ing|a|an|the))»")


def dependencies_of(statement: str) -> list[Dependency]:
    text = _ADDRESS.sub("", statement[:_LONGEST]).replace("e.g.", "e.g")
    clauses = (clause for sentence in _SENTENCE_END.split(text) for clause in _NEW_CLAUSE.regex.split(sentence))
    return list(dict.fromkeys(each for clause in clauses for each in _named_in(_relied_on(clause))))


def _relied_on(clause: str) -> str:
    """The part of a clause that is no ban, no example, and no account of a removal."""
    clause = _REJECTS_THE_REST.regex.split(clause)[0]
    if _PARTING.within(clause):
        return ""
    if cues.NEGATION.within(clause):
        return "".join(_EXCEPTS_THE_REST.regex.split(clause, maxsplit=1)[1:])
    return clause


def _named_in(text: str) -> Iterator[Dependency]:
    for found in _NAME.finditer(text):
        name = found[0].replace("\\", "/").rstrip(".-").removeprefix("./").removeprefix("@")
        if _SYMBOL.fullmatch(name):
            yield Dependency(name, is_symbol=True)
        elif _PATH.fullmatch(name) and ".." not in name:
            # Of a pattern, only the folder is taken to be there.
            path = name.partition("*")[0].rpartition("/")[0] if "*" in name else name.rstrip("/")
            yield from [Dependency(path)] if path else ()
