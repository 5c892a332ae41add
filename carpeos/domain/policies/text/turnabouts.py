"""Everyday words that lift a ban, or go back to a tool."""

import re

from carpeos.domain.candidate import Span
from carpeos.domain.policies.text.asides import without_fillers
from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.text.mood import TEMPORARY, doubt_about
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.sentences import clauses
from carpeos.domain.policies.text.tokens import content, names_a_tool, tokens

# "Is fine now" is left out, since it mostly reports that something works again.
ALLOWS_AGAIN = Pattern(
    r"(?<!not )«(?:is|are|'s) (?:now (?:allowed|permitted)|(?:allowed|permitted) (?:now|again))»",
    r"«(?:you|we) (?:can|may) use (?!it|th)[\w.@/ -]{2,30} again»|«(?:ban|freeze)(?: on [\w. -]{2,30})? is lifted»",
)
_OKAY = r"(?:ok|okay|fine|alright|allowed)"
_MAY = (
    rf"(?:(?:you|u|we) (?:can|may)|(?:you|we)(?:'re| are) (?:free|welcome|{_OKAY}) to|feel free to"
    rf"|(?:it'?s|it is|i'?m|i am) {_OKAY} (?:to|with(?: you)?|for you to))"
)
_NOW = r"(?:now|again|now again|again now|these days|after all)"
_BAN = r"(?:the|that|my|our) (?:(?:ban|freeze|restriction) (?:on|against)|rule (?:against|about (?:not|never)))"
_PERMISSIONS = [
    Pattern(rf"(?:actually )?{each}")
    for each in (
        rf"{_MAY} (.+?) {_NOW}",
        rf"now {_MAY} (.+)",
        rf"(?:(?:you|u|we) (?:can|may) now|(?:you'?re|you are|it'?s|it is) now (?:free|{_OKAY}) to) (.+)",
        rf"(\w+ing .+) is {_OKAY} {_NOW}",
        rf"(\w+ing .+) is now {_OKAY}",
    )
]
_REPEALS = [
    Pattern(rf"(?:actually )?{each}")
    for each in (
        rf"(?:(?:i|we)(?:'m|'re|'ve| am| are| have)? )?(?:lift|drop|forget|scrap|remove)\w* {_BAN} (.+?)(?: now)?",
        r"(?:forget|scrap)(?: about)? (?:the|that|my) (?:no[- ])?([\w.-]+(?: [\w.-]+)?) (?:rule|ban)",
        rf"{_BAN} (.+) (?:is (?:gone|over|off)|has been lifted|no longer applies|doesn't apply any ?more)(?: now)?",
        r"(.+) (?:(?:is|are) no longer (?:banned|forbidden|off[- ]limits)"
        r"|(?:is|are)(?:n't| not) (?:banned|forbidden|off[- ]limits) any ?more)",
    )
]
# "Push", "push it" and "run the migrations" are steps of the task in hand.
_A_STEP = Pattern(
    r"\S+(?: (?:it|them|this|that|these|those|my|your|everything|away|ahead)».*)?",
    r"(?!us(?:e|ing)»|edit|touch|chang|modif)\S+ the .*",
)
_HEDGES_IT = Pattern(r"«(?:if|when|once|after(?! all)|unless|until|but|except|only|as long as|provided|first|then)»")
_GO_AHEAD = Pattern(
    r"«(?:pass(?:es|ed|ing)?|green|lgtm|(?:looks?|all) (?:good|great|fine|right)|reviewed|approved|verified|tested"
    r"|works?|working|fixed|done|ready|finished|resolved|is (?:back|up)|go ahead)»"
)
_AWAITS_ITS_MOMENT = Pattern(r"(?:force[- ])?(?:push|merg|deploy|commit|releas|publish|run|delet|restart)")
_OF_THE_RULES = Pattern(r"«(?:protect\w+|rules?|polic\w+|ban|freeze|mind|trust|solo|any ?more|no longer)»")
_ASKS_LEAVE = Pattern(r"«(?:(?:shall|should|may|can) i|(?:want|like) me to|ready|let me know|tell me when|go-ahead)»")
_END_OF_A_REPLY = 300

_WE = r"(?:(?:we|i)(?:'re|'m|'ve|'ll| are| am| have| will)?|let'?s)"
_WHO = rf"(?:{_WE}|(?:the|our|this) (?:\w+ )?(?:app|project|repo|team|service|api|backend|frontend)(?: is| has)?)"
_TOOL = r"(?P<tool>[\w.#+-]+(?: \w+)??)"
_PURPOSE = r"(?: (?:for|in|as) .+?| everywhere| here)?"
_RETURNS = [
    Pattern(rf"(?:actually )?{each}")
    for each in (
        rf"{_WHO} (?:now )?(?:(?:go|went|gone|switch|mov|revert)\w* )?back (?:on|to|with)(?: using)? {_TOOL}"
        rf"(?: {_NOW})?{_PURPOSE}(?: {_NOW})?",
        rf"{_WHO} (?:revert|return)\w* to {_TOOL}{_PURPOSE}",
        rf"{_WE} (?:on|use|using) {_TOOL}(?: again{_PURPOSE}|{_PURPOSE} again)",
        rf"(?:going|switching|switched|moving|moved|went) back to(?: using)? {_TOOL}{_PURPOSE}",
        rf"back (?:on|to)(?: using)? {_TOOL} for .+",
    )
]
_HAS_A_CUE = Pattern(
    r"«(?:now|again|back|days|after all|ban\w*|forbidden|limits|freeze|restriction|rule|revert\w*|return\w*)\b"
)
"""Every pattern above needs one of these, and most sentences are spared the rest."""
_EMPHASIS = Pattern(
    r"«(?:totally|completely|entirely|fully|perfectly|absolutely|definitely|finally|officially|recently|yesterday) "
)
_WORDS_FOR_BACK = Pattern(r"«(?:back (?:on|with)|return\w* to)»")


def is_a_permission(sentence: str) -> bool:
    """Whether it permits something without saying that this lasts, as "you can push to main now" does."""
    return _permission_in(sentence) is not None


def lifts_a_ban(sentence: str, turn: str, previous: str) -> bool:
    """After "the tests pass", or "shall I push?", the same words are a go-ahead for this once."""
    if not (found := _permission_in(sentence)) or doubt_about(sentence) or TEMPORARY.within(turn):
        return False
    reply = previous[-_END_OF_A_REPLY:].lower()
    was_asked_for = _ASKS_LEAVE.within(reply) and found[1].split()[0].lower() in reply
    # Whatever news comes with leave to push is why now is the moment, unless it is news of the rules.
    news = turn.replace("’", "'").replace(found.string, "")
    has_its_moment = _AWAITS_ITS_MOMENT.opens(found[1]) and content(news) and not _OF_THE_RULES.within(news)
    is_a_go_ahead = (was_asked_for or has_its_moment or _GO_AHEAD.within(turn)) and not _matches(_REPEALS, sentence)
    return not is_a_go_ahead and not _HEDGES_IT.within(turn)


def returns_to_a_tool(sentence: str) -> bool:
    """ "GitHub Actions" is one name, and "npm errors" is not."""
    named = (found["tool"] for found in _matches(_RETURNS, sentence))
    return any(names_a_tool(each) and len(tokens(each)) == 1 for each in named)


def plainly(statement: str) -> str:
    """In words that the lexicon knows. It cannot list "back on", for one, which is mostly said of a flag."""
    statement = _EMPHASIS.removed_from(statement).replace(" + ", " and ")
    if found := _permission_in(statement):
        return statement.replace("’", "'").replace(found.string, f"now you can {found[1]}")
    if returns_to_a_tool(statement):
        return re.sub(r"\bagain\b", "instead", _WORDS_FOR_BACK.regex.sub("back to", statement))
    return statement


def _permission_in(sentence: str) -> re.Match[str] | None:
    """Its first group is what is permitted."""
    found = [*_matches(_REPEALS, sentence), *(m for m in _matches(_PERMISSIONS, sentence) if not _A_STEP.covers(m[1]))]
    if not found or ALLOWS_AGAIN.within(sentence) or is_marked_as_lasting(sentence):
        return None
    return None if any(token.role in ("negation", "stop") for token in tokens(found[0][1])) else found[0]


def _matches(patterns: list[Pattern], sentence: str) -> list[re.Match[str]]:
    """Those that cover a whole clause."""
    if not _HAS_A_CUE.within(sentence):
        return []
    sentence = sentence.replace("’", "'")
    parts = (without_fillers(each.of(sentence)).rstrip(".! ") for each in clauses(sentence, Span(0, len(sentence))))
    return [found for part in parts for pattern in patterns if (found := pattern.regex.fullmatch(part))]
