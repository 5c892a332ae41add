"""Clauses that tell what went wrong. They are the occasion for a rule, and no part of what it asks."""

from carpeos.domain.candidate import Span
from carpeos.domain.policies.signs import sounds_like_a_rule
from carpeos.domain.policies.text.asides import without_fillers
from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.sentences import clauses, sentences

_GOES_WRONG = Pattern(
    r"(?!.*«(?:now|forward)»)(?:you(?:'re| are)|(?:\S+ ){0,4}?(?:(?:is|are|it's) (?:still|(?=being))|keeps?)) ?"
    r"(?!going to)\w+ing .*«instead of»"
)
_COMPLAINT = Pattern(
    r"(?:you|u)(?:'ve| have)?(?: just| still| already)? "
    r"(?:\w+[^e\W]ed|broke|forgot|wrote|ran|made|left|went|keep \w+ing)»",
    r"(?:you'?re|you are) (?:still \w+ing»|\w+ing .+ again$)|why (?:did|do|are|is)»",
    r"(?:(?:we|i) (?:had|got) an?|there was|we (?:almost|nearly)|i (?:noticed|saw|found))»",
    _GOES_WRONG.source,
)
_HAS_A_CUE = Pattern(r"\b(?:you|u|why|had|got|was|almost|nearly|noticed|saw|found|instead)\b")
"""Every complaint has one of these, and most sentences are spared the rest."""
_NEVER_AGAIN = Pattern(r"[,.] never again\W*$")
_CURSE = Pattern(
    r"\b(?:fuck\w*|idiot[ao]?s?|stupid|dumb|moron\w*|useless|imb[eé]cil\w*|tont[oa]|joder|put[oa]s?|mierda|merd[ea]"
    r"|putain|connard|schei(?:ß|ss)\w*|бля\w*|сука|тупой|дебил\w*|идиот\w*)\b",
    r"[씨시][발팔]|좆|병신|미치겠|他妈|傻[逼子]|ふざけ|馬鹿",
)


def without_complaints(text: str) -> str:
    """Of "you used npm again, always use pnpm", the second half."""
    if _NEVER_AGAIN.within(text) and not is_marked_as_lasting(_NEVER_AGAIN.removed_from(text)):
        return ""
    if not _HAS_A_CUE.within(text):
        return text
    parts = [each for sentence in sentences(text) for each in clauses(text, sentence)]
    for part in reversed(parts if len(parts) > 1 else ()):
        if _is_a_complaint(text, part):
            text = text[: part.start] + text[part.end :]
    return text


def only_complains(statement: str) -> bool:
    """It curses, or tells what is being done "instead of" the right thing, and lays nothing down."""
    if _CURSE.within(statement):
        return not sounds_like_a_rule(statement)
    goes_wrong = _GOES_WRONG.opens(statement.replace("’", "'")) and not is_marked_as_lasting(statement)
    return goes_wrong and len(clauses(statement, Span(0, len(statement)))) == 1


def _is_a_complaint(text: str, clause: Span) -> bool:
    words = without_fillers(clause.of(text).replace("’", "'")).rstrip(".!")
    return _COMPLAINT.opens(words) and not is_marked_as_lasting(words)
