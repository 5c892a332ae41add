"""Whether a statement points at something that it does not name, and so makes no sense alone."""

import re

from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.regexes import lazy_regex

# What "this" may stand before: the memory's own scope says which one is meant.
_IN_SCOPE = (
    r"(?:\w+ )?(?:repo|repository|monorepo|project|codebase|code base|app|application|package|(?:micro)?service|branch"
    r"|folder|directory|dir|sub-?folder|sub-?project|crate|workspace|lib|team|company|org|machine|laptop|computer|week"
    r"|month|year|quarter|sprint|point|days|time|rule)"
)
_ALWAYS = Pattern(
    r"«(?:the other|that|this) ones?»|«the (?:above|former|latter|same (?:way|thing|one))»(?! as»)"
    r"|«(?:in|over|from|up|down) there»|«option (?:\d|[a-e])»",
    r"«(?:as|like) (?:\w+ ){0,2}(?:above|below|before|earlier)\W*$|«like (?:this|that|they did|you did)\W*$",
    r"«the \w+ (?:above|below)\W*$|«what (?:you|u|i|we) (?:just )?(?:did|said|wrote)\W*$"
    r"|«(?:use|pick|take|choose|prefer|with) the (?:new|old|first|second|third|last|previous) ones?»"
    r"(?! (?:in|of|from|that)»)",
    r"«(?:así|assim|così|comme ça)\W*$",
    r"«(?:ci-dessus|ci-dessous|celui-(?:ci|là)|wie oben|lo anterior|как выше)»|如上|上面|上述|上記|위와|위에서",
)
_WITH_A_NOUN = Pattern(
    rf"«(?:this|these|those)» (?!{_IN_SCOPE}»|(?:is|are|was|were|will|should|must|in|on|for|to|and|or|as|that"
    r"|\w+ly)»)\w+",
    rf"«(?:use|in|on|to|with|for|from|of|edit|touch) that (?!{_IN_SCOPE}»|(?:we|i|you|it|is|are|the|an?|all|in"
    r"|on)»)\w+",
    r"«(?:ce|cet|cette|ces|este|esta|estos|estas|ese|esa|diese[rsnm]?|этот|эту|эти|этом)» "
    r"(?!(?:projet|dépôt|proyecto|projeto|repo\w*|projekt|проект\w*|приложении|пакете|paket|app|branche?|rama|que|qui"
    r"|en|es|sont)»)\w+",
)
_PRONOUN = Pattern(
    r"«(?:them|they|they're)»|«it»(?! (?:simple|short|brief)»)"
    r"|«(?:this|that|these|those)»(?=\W*$|[,.;]| (?:is|are|in|on|for|to|and|again|with|ever|any ?more|here|from)»)",
    r"«(?:this|that|these|those) (?:stuff|things?|(?:kind|sort) of \w+)»",
    r"^(?:this|that|these|those) (?:always|never|only|all|must|should|shall|will|can|cannot|ha(?:s|ve)|needs?|go(?:es)?"
    r"|gets?|lives?|belongs?|stays?)(?:n'?t)?»",
    r"«(?:ça|cela|esto|eso|isso|isto|это|так)»",
    r"[这那](?:里|边|个|些|样|种)(?!项目|仓库|分支|应用|包|服务)|它|[こそ]れ(?!から)|[こそ]こ|[こそ]の(?!環境|プロジェクト"
    r"|リポジトリ|ブランチ|アプリ|パッケージ)"
    r"|[이그저][거건걸것]|여기|거기|[이그]렇게|[이그] 부분",
)
_EMPTY_IT = Pattern(
    r"«it(?:'s| is| was| would be) (?:\w+ ){1,3}(?:to|that|if|when)»|«(?:keep|bear) (?:this|that|it) in mind»"
    r"|«make it (?:an? (?:rule|habit|convention|policy)|\d)|(?<=\w) it is»|«(?:hate|like|prefer"
    r"|love) it (?:when|if)»|«(?:scratch|scrap) that»"
    r"|«(?:that|it)(?:'s| is) (?:final|settled|decided)»|«(?:do it yourself|make it so)»|«i mean it»"
    r"|^this (?:is|will be) an? [\w -]{0,30}(?:repo|project|codebase|app|site|library|tool)»|«take (?:that|it) back»"
)
_NAMES_IT = lazy_regex(r"[,:]? ?(?:[(`@\"'_]|[\w-]*[./_]\w|[A-Z])")
_LONGEST = 1500


def dangles(statement: str) -> bool:
    """A pronoun is taken to mean something before it, if there is more before it than its own verb."""
    words = _EMPTY_IT.removed_from(blank_quotations(statement[:_LONGEST].replace("’", "'")))
    if _ALWAYS.within(words):
        return True
    for found in _WITH_A_NOUN.regex.finditer(words):
        noun, earlier = content(found[0].split()[-1]), content(words[: found.start()])
        is_named = _NAMES_IT.match(words, found.end()) or _NAMES_IT.match(found[0].split()[-1])
        if not is_named and not set(noun) & set(earlier) and len(earlier) < 6:
            return True
    pronoun = _PRONOUN.regex.search(words)
    if pronoun is None or ":" in words[pronoun.end() :].rstrip(": "):
        return False
    before = words[: pronoun.start()]
    is_in_a_later_clause = re.search(r"[,.;:!?，。、]| (?:and|but|so|when|if|unless|before|after) ", before)
    return len(content(before)) < (1 if is_in_a_later_clause else 2 if before.isascii() else 4)
