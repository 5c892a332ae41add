"""The instructions in a turn that could be a habit: a way of working, or a chore that goes with other work.

Said once, none of them is a rule. Each gets a subject, which is the same when it is said again in other words.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import attrs

from carpeos.domain.candidate import Span
from carpeos.domain.policies import signs
from carpeos.domain.policies.text import mood
from carpeos.domain.policies.text.asides import QUALIFICATION, tidy, without_fillers
from carpeos.domain.policies.text.kinds import scope_of
from carpeos.domain.policies.text.limits import limits_in
from carpeos.domain.policies.text.passages import Reading, standing_part
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.references import dangles
from carpeos.domain.policies.text.sentences import shielded
from carpeos.domain.policies.text.tokens import content, stem, tokens
from carpeos.domain.policies.weighed_signs import POSSIBLE
from carpeos.domain.policies.wording import loosens_a_safeguard
from carpeos.domain.regexes import lazy_regex

Sense = Literal["way", "ban", "chore", "step"]
"""How to work, what not to do, a companion of the code to keep up or to consult, and any other thing to do."""
FRAME = "As a rule, "
"""Makes an order stand alone. The relation rules read all three words as fillers."""

_LONGEST_TURN, _LONGEST_SENTENCE, _LONGEST_RULE = 2000, 400, 120
# In words. The more an order spells out, the more likely it is one task.
_LONGEST_SUBJECT, _LONGEST_STEP = 8, 4
_UPKEEP_VERB = (
    r"(?:update|add|write|put|note(?! that \w+ (?:is|are|have|has))|record|mention|include|create|bump"
    r"|document)»"
    r"|(?:actuali[zs]a|atualiz[ae]|añade|agrega|adicione|escribe|met[st] à jour|mettez à jour|ajoute[z]?|aktualisiere"
    r"|ergänze|schreibe?|обнови|добавь|напиши)»|更新|补充|补上"
)
_STEP_VERB = (
    r"(?:run|re-?run|regenerate|rebuild|read|re-?read|check|consult|refer|look up|search|pull|rebase|lint|format"
    r"|translate|tag|sign|sync|log|show|tell|explain|list|give|take|verify|validate|clean up|sort|export|register)»"
)
_WAY_VERB = (
    r"(?:use|re-?use|keep|follow|stick (?:to|with)|prefer|ask|answer|reply|respond|speak|talk|be|work (?:in|on) an?)»"
    r"|(?:usa|utili[sz][ae]z?|respond[ea]|habla|réponds?|parle|verwende|benutze|nutze|antworte|используй|отвечай)»"
    r"|使用|用[中英]文|遵循"
)
_BAN_WORD = (
    r"(?:don'?t|do not|never|avoid|stop(?= \w+ing»)|no more|no(?= [\w-]+s»)|no (?=uses|añadas|pongas))»|不要|别用"
)
_UPKEEP = Pattern(rf"^(?:{_UPKEEP_VERB})", r"(?:更新|追加|追記)して\w{0,6}$|(?:업데이트|추가|갱신)\s?해\s?\w{0,3}$")
_CONSULTS = Pattern(r"^(?:(?:re-?)?read|check|consult|refer to|look (?:at|up))»")
_COMPANION = Pattern(
    r"^(?:(?:the|an?|our|all|some|unit|api|your|la|el|le|les|los|las|o|a|die|das|den"
    r"|(?:it |this |that )?(?:in|to)) )*(?:"
    r"change ?log|readme|release notes|docs?|documenta\w+|docstrings?|jsdoc|comments|tests?|translations?|locales"
    r"|i18n|migration|snapshots|stor(?:y|ies)|version(?: number)?|openapi(?: spec)?|swagger|changeset|lockfile"
    r"|type (?:hints|annotations)|@?\S*\.env\.example"
    r"|(?:learnings? (?:to|in) )?(?!\S*(?:plan|todo|task|phase))\S+\.mdc?"
    r"|dokumentation|документацию|тесты|文档|测试|ドキュメント|テスト|문서|테스트)"
    r"(?: (?:entry|file)|文件|[もを도를을])?$"
)
_STEP = Pattern(_STEP_VERB)
_PLAN_FIRST = Pattern(
    r"(?:(?:make|write|create|give me|show me) an? plan|plan)(?: first| before (?:you )?\w+(?: \w+){0,2})"
    r"|first,? (?:(?:make|write) a )?plan"
)
_WAY = Pattern(
    rf"^(?:{_WAY_VERB})",
    rf"^(?:{_UPKEEP_VERB}|{_STEP_VERB}|make).* (?:first$|before \w)|^write .*«in (?-i:[A-Z])",
    r"(?:を使って|で(?:答えて|書いて|回答して))\w{0,6}$|(?:사용해|로 (?:답해|대답해|답변해))\s?\w{0,3}$",
)
# How the agent is to work with the person, which no task asks for.
_CONDUCT = Pattern(
    r"(?:answer|reply|respond|speak|talk)(?: to| with)?(?: me)? in (?-i:[A-Z][a-z]+)$|ask (?:me )?(?:first$|before \w)"
    r"|(?:be|keep (?:your )?(?:answers|replies|responses)) (?:more )?(?:brief|concise|short)$",
    r"(?:parle|réponds?|habla|respond[ea])(?:[- ]moi)? e[nm] (?:fran[cç]ais|anglais|español|castellano|português)$",
    r"使?用[中英]文回[答复]$|(?:日本語|英語)で(?:答えて|回答して)|한국어로 (?:답|대답|답변)해",
)
_BAN = Pattern(rf"^(?:{_BAN_WORD})", r"ないで\w{0,6}$|지 ?마\w{0,2}$")
_REPROACH = (
    r"(?:you(?:'ve| have)? (?:always |still |just )?(?:forgot(?:ten)?|forget|keep forgetting) to"
    r"|(?:why )?(?:didn'?t|did not|haven'?t) you|you (?:still |also )?(?:didn'?t|did not)"
    r"|(?:don'?t|do not|never) forget to|remember to|i(?:'ve)? (?:already )?(?:told|asked) you(?: to)?"
    r"|(?:like|as) i said|i said|again|as (?:always|usual)|always)»|别忘了|不要忘了|记得"
)
_ALSO = r"(?:also|too|as well|también|também|aussi|auch|тоже|также)»|同时|顺便|也要?"
_LEAD = Pattern(
    rf"(?:(?:{_REPROACH}|{_ALSO}|(?:and|then|but|so|please|pls|just|oh|ok|okay|finally|afterwards|y|e|et|und|и)»"
    r"|(?:can|could|would|will) (?:you|u)»|(?:make|be) sure (?:to|you)»|i (?:want|need) you to»|you (?:need|have) to»"
    r"|(?:when|once|after) (?:you'?re |you are |that'?s )?(?:done|finished)»|请|并且?|然后)[\s,:]*)*"
)
_TRAIL = Pattern(
    rf"(?:[\s,]+(?:{_ALSO}|please|pls|again|accordingly|afterwards|thanks|as (?:always|usual)"
    r"|here|(?:in|for) this (?:repo|project)|(?:for|about|with) (?:it|this|that|them)"
    r"|while you'?re at it|(?:when|once) (?:you'?re )?done))*[\s.!?。！]*$"
)
_IS_A_REPROACH, _IS_AN_EXTRA = Pattern(rf"«{_REPROACH}"), Pattern(rf"«{_ALSO}", r"も(?:更新|追加|追記)|도 ")
_INNER_ALSO = lazy_regex(r" (?:también|também|aussi|auch|тоже|также)\b")
_BREAK = Pattern(
    r"[,;](?=\s)(?! (?:not|never) )|[，；、]|\s[-–—]{1,2}\s",
    rf"\s(?=(?:and|then|but|y|e|et|und|и) (?:then |also |please |just |make sure |be sure |{_REPROACH}|{_UPKEEP_VERB}"
    rf"|{_STEP_VERB}|{_WAY_VERB}|{_BAN_WORD}|plan|wait|commit|push))",
)
# What follows is the occasion of a chore, or the choice that is turned down.
_OCCASION = Pattern(r" (?:for|with|about|and|so|to (?:reflect|match|cover|mention|include|say))» .*")
_TURNED_DOWN = Pattern(r",? (?:not|instead of|rather than)» .*| instead$")
# After these, a verb tells what the program or the person does, or holds only in that case.
_NO_ORDER_FOLLOWS = Pattern(
    r"«(?:if|when|whenever|unless|until|before|after|once|should|will|would|must|that|which|so|because|or|they|users?"
    r"|i(?! (?:want|need|said|told|asked)»)|si|cuando|quand|wenn|если)»|如果|当|:",
    r"^(?:for|in|on|with|inside)»",
)
_ONLY_IF = Pattern(r"(?:if|when|only|until|where|or)»")
_LIGHT = Pattern(
    rf"^(?:{_UPKEEP_VERB}|(?:adding|writing|putting|creating|make|leave|leaving)»)|«(?:entry|line|file|section|note)$",
    r"\.(?:md|mdc|rst|txt)\b|文件$|更新|追加|追記|업데이트\w*|추가\w*|(?<=[a-z])도",
)
_SPEAKING = lazy_regex(r"^(?:speak|talk|(?:parle|réponds?)(?:[- ]moi)?)\b", re.IGNORECASE)
# Here "it" is whichever task is at hand.
_THE_TASK = lazy_regex(
    r"^(plan|add|put|note|record|mention|document) (?:it|this|that)(?: out)?(?= (?:first|before|in|to)\b)",
    re.IGNORECASE,
)
_MORE_THAN_ROUTINE = Pattern(
    r"^run (?:\w+ ){1,2}before (?:you |every |each )?(?:commit|push|merg)",
    r"^write (?:the |an? )?tests? first$|^work (?:in|on) an? new branch$",
)
_ROUTINE = frozenset(
    stem(word)
    for word in """commit push pull merge deploy build rebuild pr branch main master git change edit modify touch code
    fix error bug issue problem work run rerun restart start server dev check log output result continue proceed
    implement implementation step next task todo else other more file first test break try see look read review show
    tell explain list give verify status latest current existing up out new do summary question time
    plan instruction before after careful quick attached image screenshot example approach option store follow reply ask
    """.split()
)
_MEANINGLESS = ("filler", "noun", "pronoun", "break", "and", "standing", "place", "to", "change")


@attrs.frozen(kw_only=True)
class Instruction:
    span: Span
    statement: str
    subject: str
    sense: Sense
    is_insistent: bool
    """It is worded as a rule or as a reproach, or is about how the agent behaves."""
    is_an_extra: bool = False
    """It is marked as an addition: "too", "also"."""


def instructions_in(text: str) -> list[Instruction]:
    """A longer turn is a specification or a paste, and what it asks for is for one task."""
    if len(text) > _LONGEST_TURN:
        return []
    reading, found = Reading(text), []
    for number, sentence in enumerate(reading.sentences):
        if sentence.end - sentence.start <= _LONGEST_SENTENCE:
            said = list(_orders(text, sentence)) or list(_rule(text, sentence))
            found += [each for each in said if _is_meant(each, reading, number)]
    return found


def _orders(text: str, sentence: Span) -> Iterator[Instruction]:
    words = sentence.of(text).replace("’", "'")
    blanked = shielded(words)
    breaks = [(0, 0), *(each.span() for each in _BREAK.regex.finditer(blanked)), (len(words), len(words))]
    for (gap, start), (end, following) in pairwise(breaks):
        before, after = without_fillers(blanked[:gap]), blanked[following:].lstrip()
        if _NO_ORDER_FOLLOWS.within(before) and not _LEAD.covers(before):
            return
        # "Don't add mocks and update the snapshots" may ban both.
        is_under_a_ban = _BAN.within(before) and "," not in words[gap:start]
        if not (is_under_a_ban or QUALIFICATION.opens(after) or _ONLY_IF.opens(after)):
            start += len(words[start:end]) - len(words[start:end].lstrip())
            if order := _order(words[start:end], sentence.start + start):
                yield order


def _order(clause: str, offset: int) -> Instruction | None:
    lead = _LEAD.regex.match(clause)
    start = lead.end() if lead else 0
    core = _TRAIL.regex.sub("", clause[start:], count=1)
    is_a_reproach = _IS_A_REPROACH.within(clause[:start])
    # After "you forgot to" comes an order, whatever its verb.
    sense = _sense_of(core) or ("step" if is_a_reproach and clause[:start].endswith(" to ") else None)
    if not sense or not core or (mood.is_question(clause) and not start):
        return None
    whole = Span(offset + start, offset + start + len(core))
    if sense == "chore":
        core = _OCCASION.removed_from(core)
    said = _THE_TASK.sub(r"\1", _INNER_ALSO.sub("", core))
    if not (subject := _subject_of_order(said, sense)) or signs.OF_THE_MOMENT.within(said):
        return None
    is_conduct = _CONDUCT.opens(said) or _PLAN_FIRST.covers(said)
    return Instruction(
        span=whole,
        statement=tidy(FRAME + said[0].lower() + said[1:] if said[1:2].islower() else FRAME + said),
        subject=subject,
        sense=sense,
        is_insistent=is_a_reproach or is_conduct or signs.score(signs.found_in(clause)) >= POSSIBLE,
        is_an_extra=is_a_reproach or _IS_AN_EXTRA.within(clause),
    )


def _sense_of(core: str) -> Sense | None:
    if _BAN.within(core):
        return "ban"
    if _WAY.within(core) or _PLAN_FIRST.covers(_THE_TASK.sub(r"\1", core)):
        return "way"
    if _UPKEEP.within(core) or _CONSULTS.opens(core):
        bare = _INNER_ALSO.sub("", _OCCASION.removed_from(core))
        return "chore" if _COMPANION.opens(_CONSULTS.removed_from(_UPKEEP.removed_from(bare)).strip()) else "step"
    return "step" if _STEP.opens(core) else None


def _subject_of_order(said: str, sense: Sense) -> str | None:
    """None for a routine step, such as "run the tests" or "don't change anything else"."""
    if _PLAN_FIRST.covers(said):
        return "plan first"
    about = _BAN.removed_from(said).strip() if sense == "ban" else _TURNED_DOWN.removed_from(said)
    about = _CONSULTS.regex.sub("read", _SPEAKING.sub("reply", about))
    subject = _subject(_LIGHT.removed_from(about))
    is_about_tests = subject == ["test"] and sense in ("chore", "ban")
    is_routine = _ROUTINE.issuperset(subject) and not is_about_tests and not _MORE_THAN_ROUTINE.within(said)
    is_too_long = len(subject) > (_LONGEST_STEP if sense == "step" else _LONGEST_SUBJECT)
    return None if is_routine or is_too_long or ":" in said else " ".join(subject)


def _rule(text: str, sentence: Span) -> Iterator[Instruction]:
    """A sentence that gives no order, and that the rules would hold at least."""
    if sentence.end - sentence.start > _LONGEST_RULE:
        return
    span = standing_part(text, sentence)
    words = " ".join(span.of(text).replace("’", "'").split())
    subject = _subject(without_fillers(words))
    if len(subject) > _LONGEST_SUBJECT or len(content(words)) < 2 or _ROUTINE.issuperset(subject):
        return
    is_plain = not mood.is_question(words) and not words.endswith((":", "："))
    if is_plain and signs.score(signs.found_in(blank_quotations(words))) >= POSSIBLE:
        yield Instruction(span=span, statement=tidy(words), subject=" ".join(subject), sense="way", is_insistent=True)


def _subject(words: str) -> list[str]:
    """In order, so that "tabs, not spaces" is not "spaces, not tabs"."""
    return [
        "not" if token.role == "negation" else token.form for token in tokens(words) if token.role not in _MEANINGLESS
    ]


def _is_meant(instruction: Instruction, reading: Reading, number: int) -> bool:
    """Whether it is asserted, for no one branch or day, and is safe to repeat to every session."""
    statement, sentence = instruction.statement, reading.sentences[number].of(reading.text)
    doubt = reading.passage(number, instruction.span).doubt
    if doubt == "question":
        doubt = None if mood.is_a_request_or_a_reproach(sentence) else doubt
    if doubt or mood.TEMPORARY.within(sentence) or reading.heading(number) or scope_of(sentence) == "personal":
        return False
    is_limited = any(attrs.astuple(limits_in(sentence, None))) or "until" in sentence.casefold()
    return not (is_limited or dangles(statement.removeprefix(FRAME)) or loosens_a_safeguard(statement))
