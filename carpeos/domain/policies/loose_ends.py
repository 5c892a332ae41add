"""What an assistant's reply says about the state of the work: that it is finished, or what is left."""

import re

from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.regexes import lazy_regex

NEEDED = 2

_CODE_BLOCK = lazy_regex(r"```.*?(?:```|\Z)", re.DOTALL)
_ITEM = lazy_regex(r"\s*(?:[-*•+]|\d{1,2}[.)])\s")
_DECORATION = lazy_regex(r"\*\*|^\s*(?:#+|[-*•+>])\s+|^[\s|:=-]+$")
_SENTENCE_END = lazy_regex(r"(?<=[^\d\s][.!?])\s+(?=[A-Z`*])|(?<=[。！？])")

_LEFT = Pattern(
    r"«(?:remaining|outstanding|unfinished|incomplete|unresolved|untested|to-?dos?|wip|blocked|blockers?|half)»",
    r"«(?:remains?|left) (?:to|for|open|broken|is|are)»|«(?:remains?|left|pending|next|open)(?: items| work)? ?:",
    r"«(?:what'?s|is|are|work|steps?|things?) (?:left|pending)»|«remains?\.|«next (?:steps?|up|time|session)»",
    r"«next,? (?:i|we|is|comes)»|«still (?:needs?|to|open|missing|fail\w*|broken|red|ha(?:s|ve) to|do(?:es)?n'?t|not)»",
    r"«(?:not|n't)(?: \w+){0,4} yet»|n't(?: \w+){1,4} yet»|«yet to»|«not (?:done|started|finished|implemented)»",
    r"«(?:have|has|did|could)(?:n't| not) (?:been )?(?:start|finish|get|got|fix|implement|tested|verified)\w*",
    r"«(?:is|are|tests?|keeps?) failing»|«caus\w+(?: \w+){0,3} failures?»",
    r"«(?:needs?|requires?) (?:further|more)»|«(?:known issue|in progress)»",
    r"«(?:tomorrow|unable to|stopped (?:at|after|before|here)|ran out of|you(?:'ll| will) need to)»|\[ \]|❌",
    r"«(?:pendientes?|falta\w*|todavía|il reste|reste à|pas encore|noch (?:offen|nicht|zu)|fehlt noch|ainda)»",
    r"«(?:осталось|ещё не|еще не)»|残り|残って|未完了|未実装|未対応|まだ|次のステップ|남은|남아|아직|다음 단계",
    r"剩余|剩下|还没|尚未|待办|下一步",
)
_NOTHING_LEFT = Pattern(
    r"«(?:no|nothing|none|zero|0|without)(?: \w+){0,3} (?:remain\w*|left|outstanding|pending|failing|to-?dos?)»",
    r"«(?:fixed|removed|resolved|finished|completed|implemented|updated|added|closed)(?: \w+){0,3}"
    r" (?:remaining|outstanding|to-?dos?|failing)»",
)
_FINISHED = Pattern(
    r"«(?:all|everything|both)(?: \S+){0,4} (?:done|complete\w*|pass\w*|green|finished|work(?:s|ing)|fixed)»",
    r"«(?:is|are|now) (?:now )?(?:done|complete|finished|fixed|merged|implemented|green|passing)»",
    r"«(?:tests?|suite|build|ci) (?:now )?pass(?:es|ed)?»|«nothing (?:\w+ )?(?:left|remain\w*)»",
    r"^\W*(?:i(?:'ve| have)? )?(?:finished|completed|implemented|fixed|merged|shipped)»",
    r"«(?:terminado|completado|terminé|fertig|готово)»|完了しました|완료했|완료되|已完成",
)
_PUTS_OFF = Pattern(
    r"«(?:tomorrow|next time|later),? (?:we|i|let'?s|you)(?:'ll| will| can)? (?!talk|see|chat|speak)\w+ \w+",
    r"«(?:do|finish|fix|add|write|tackle|leave) (?:\S+ ){1,10}(?:tomorrow|later|next time)»",
)
_COURTESY = Pattern(r"«(?:anything else|what (?:else|next|would you like)|can i help|(?:other|more|any) questions)»")
_OFFER = Pattern(r"«(?:want me to|like me to|shall i|should i also)»")


def statements_of(reply: str) -> list[str]:
    """Its sentences and list items, without code and Markdown. An item keeps a `-` or its number in front."""
    said: list[str] = []
    for line in _CODE_BLOCK.sub("", reply.replace("’", "'")).splitlines():
        if bare := _DECORATION.sub("", line).strip():
            is_bullet = _ITEM.match(line) and not _ITEM.match(bare)
            said += [f"- {bare}" if is_bullet else bare] if _ITEM.match(line) else _SENTENCE_END.split(bare)
    return [each for each in said if each]


def tells_what_is_left(statement: str) -> bool:
    return _LEFT.within(statement) and not _NOTHING_LEFT.within(statement)


def puts_work_off(prompt: str) -> bool:
    """Whether the person, in signing off, names what is left. "See you tomorrow" does not."""
    names_it = _PUTS_OFF.within(prompt) or tells_what_is_left(re.sub(r"(?i)tomorrow|next time", "", prompt))
    return names_it and not prompt.endswith(("?", "？"))


def claims_to_be_finished(statements: list[str]) -> bool:
    return any(map(_FINISHED.within, statements)) and not any(map(tells_what_is_left, statements))


def asks_for_a_decision(statements: list[str], *, after_work: bool) -> bool:
    """Whether it ends with a question, or with the options for one. After work that is done, an offer is none."""
    if not statements or not statements[-1].endswith(("?", "？")) or _COURTESY.within(statements[-1]):
        return False
    return not (after_work and _OFFER.within(statements[-1]))


def weights_of(statements: list[str]) -> list[int]:
    """How much a reader who carries on needs each: `NEEDED` and more for the loose ends and a closing question."""
    weights, heading = [], 0
    for statement in statements:
        weight = NEEDED if tells_what_is_left(statement) else 0
        if _ITEM.match(statement):
            weight = max(weight, heading)
        else:
            heading = weight if statement.endswith((":", "：")) or len(statement.split()) < 4 else 0
        weights.append(weight)
    if asks_for_a_decision(statements, after_work=False):
        for number in reversed(range(len(statements))):
            weights[number] = NEEDED + 1
            if not _ITEM.match(statements[number]) and not (number and _ITEM.match(statements[number - 1])):
                break
    # What follows a loose end most often explains it.
    return [weight or int(before == NEEDED) for before, weight in zip([0, *weights], weights, strict=False)]
