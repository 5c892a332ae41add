"""A ban or a demand that only qualifies the task which it comes with."""

from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations

_TASK_AND_BAN = Pattern(
    r"(?:(?:add|fix|implement|refactor|finish|build|create) (?!all»|every»|new»)"
    r"|(?:rename|update|remove|delete|change|rewrite|move|bump|write|clean up) (?=(?:the|this|that|an?|my|our)»))"
    r"[^,.;:]{1,80}(?:[,;]| -| but) (?:and |but |just )?(?:no|don'?t|do not|avoid)»"
)
_TASK_AND_DEMAND = Pattern(
    r"(?:add|write|build|create|make|implement) an? (?:[^.]|\.\w){1,80}[.,] (?:it (?:must|should|has to)|must|should)»"
)
_GENERAL = Pattern(r"«(?:when(?:ever)?|before|after|every|each|instead|this (?:repo|project|codebase))»")


def is_part_of_a_task(statement: str) -> bool:
    """As in "Rename the flag, no emojis." and "Write a poem. It must never rhyme."."""
    words = blank_quotations(statement.replace("’", "'"))
    if _GENERAL.within(words):
        return False
    return _TASK_AND_DEMAND.opens(words) or (_TASK_AND_BAN.opens(words) and not is_marked_as_lasting(words))
