"""What kind of thing a statement is, and how far it reaches."""

from carpeos.domain.candidate import Kind, Scope
from carpeos.domain.policies.text import cues
from carpeos.domain.policies.text.limits import is_for_every_project
from carpeos.domain.policies.text.patterns import Pattern

_LIKING = Pattern(r"«(?:i(?:'d| would)? (?:\w+ )?(?:like|love|want|rather)|prefer(?:red|s|ence)?)»")
_OBLIGATION = Pattern(
    r"«(?:must|only|ha(?:s|ve) to|needs? to|should|required?|at (?:most|least))»|必ず|반드시|必须|只能"
)


def kind_of(statement: str) -> Kind:
    """Decision, constraint or preference."""
    if cues.DECIDED.within(statement) or cues.MOVING.within(statement) or cues.CHANGED.within(statement):
        return "decision"
    if cues.PREFERENCE.within(statement) or _LIKING.within(statement) or scope_of(statement) == "personal":
        return "preference"
    limits = (cues.ABSOLUTE, cues.RULE, cues.NEGATION, _OBLIGATION)
    return "constraint" if any(limit.within(statement) for limit in limits) else "decision"


def scope_of(statement: str) -> Scope:
    """Personal only when the person says that it holds in all their work."""
    return "personal" if is_for_every_project(statement) else "project"
