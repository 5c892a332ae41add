"""How a person answers a proposal: by agreeing, or by picking one of several."""

from enum import IntEnum

import attrs

from carpeos.domain.candidate import Span
from carpeos.domain.policies.text import mood
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.sentences import clauses, sentences
from carpeos.domain.policies.text.tokens import content

_LONGEST_REPLY = 300
_LONGEST_PICK = 50
# English agreement comes in too many phrasings to list, so a clause made only of these words counts as one.
_FIRM = (
    r"agreed?|approved?|deal|confirmed|accepted|settled|sold|convinced|lgtm|sgtm|\+1|100 ?%|commit to|let'?s"
    r"|go (?:with|for)|do (?:it|that|this)|adopt"
    r"|(?:sounds|looks|seems) (?:good|great|right|fine|reasonable|sensible|perfect|like a plan)|works|makes sense"
    r"|(?:love|like) (?:it|that)"
    r"|(?:good|great|nice) (?:idea|call|plan|thinking|point)|(?:fine|good|ok|happy|on board) (?:with|by)|i'?m in"
    r"|ship it|make it so"
    r"|lock (?:it|that) in|no objections?|you'?re right|fair enough|that'?s (?:fine|good|right)|rule|policy|standard"
    r"|convention|recommendation|suggestion|use (?:it|that)"
    r"|de acuerdo|me parece bien|hag[aá]moslo(?: as[ií])?|vamos con eso|einverstanden|machen wir(?: so| das)?"
    r"|klingt gut|d'accord|ça marche"
    r"|on fait (?:comme )?ça|concordo|согласен|согласна|договорились|давай(?: так)?"
    r"|(?:それ|これ|その方針|その案)で(?:[い行]きましょう|[い行]こう|[い行]きます|お願い(?:します)?"
    r"|進めて(?:ください)?|いい(?:です|よ)?|ok)?"
    r"|そうしましょう|そうしよう|そうします|そうして(?:ください)?|賛成(?:です)?|採用(?:します|で)?"
    r"|(?:그렇게|그걸로|그대로) ?(?:하자|해 ?줘|해요|합시다|하죠|가자|갑시다|가죠|할게요?|해 ?주세요"
    r"|진행해 ?(?:줘|주세요)?)|동의(?:해요?|합니다)?"
    r"|同意|就这么(?:办|定了?|做)|就这样(?:定了?|做)?吧?|就(?:用|按)(?:这个|它|你说的)(?:方案)?[来办做]?吧?"
    r"|按你说的[来办做]?吧?"
)
_YES = (
    r"yes|yeah|yep|yup|yea|ya|y|sure|sure thing|absolutely|totally|definitely|of course|exactly|go ahead|please do"
    r"|proceed"
    r"|why not|👍"
    r"|s[ií]|dale|claro|ja|gerne?|oui|sim|tak|да|はい|うん|ええ|お願いします|いい(?:です)?[ねよ]|네|응|예|그래요?"
    r"|좋아요?|좋습니다|可以|行|没问题|是的|对"
)
_NOD = (
    r"ok|okay|k|alright|all right|fine|right|perfect|great|good|cool|nice|vale|gut|passt|ок|хорошо|了解(?:です)?|好的?"
)
_PADDING = (
    r"please|pls|then|thanks|thank you|oh|ah|hmm|well|and|so|always|from now on|going forward|everywhere"
    r"|completely"
    r"|i|i'?m|i'?ll|i'?d|we|we'?ll|can|will|me|us|you|your|it|it'?s|that|that'?s|this|is|the|a|our|to|for|with|on|all"
    r"|what you|one"
    r"|go|do|make|take|use|stick|run|roll|ahead|said|suggest(?:ed)?|plan|approach|proposal|pick|way|default|official"
    r"|whole|project|repo"
    r"|じゃあ|では|그럼|那"
)
_ASSENT = Pattern(
    rf"(?:(?P<FIRM>{_FIRM})|(?P<YES>{_YES})|(?P<NOD>{_NOD})|(?P<NONE>{_PADDING}))(?![a-zа-я'-])[\s,.!。、，！]*"
)
_YES_FIRST = Pattern(rf"^(?:{_YES}|{_NOD})\s+")
_REFUSAL = Pattern(r"(?:no|nope|nah|not|wait|actually|neither|none|nein|non|нет)»|いや|いいえ|아니|不")
_PUTTING_OFF = Pattern(
    r"«(?:not (?:yet|now|until|before|sure|convinced)|hold (?:on|off)|wait|let me (?:think|check|ask|see|sleep)"
    r"|on second thought|maybe|later|someday"
    r"|(?:but|though) first|once (?:we|the|i)|before (?:we|i) (?:decide|commit|do)|(?:haven'?t|not) decided)»",
    r"«(?:show|tell|explain|compare|benchmark|check)»[^.]{0,60}«first»|待って|まだ|考え(?:させ|ます)|잠깐|아직|생각해"
    r"|等等|先别|再想|考虑",
)
_CONDITIONAL = Pattern(r"(?:(?:but|only) ){0,2}(?:if|assuming)»")
_PROVISO = Pattern(
    r"«(?:but|however|though|although|except|unless|only|as long as|provided|pero|aber|mais|но)»|でも|ただし|하지만"
    r"|근데|但是?|不过"
)
_CHOOSING = Pattern(
    r"(?:(?:let'?s|we'?ll|i'?ll|i'?d|i|we) )?(?:go(?:ing)? (?:with|for)|go|do|use|take|pick|choose|prefer"
    r"|like|want|vote(?: for)?|stick with)»",
    r"«(?:it is|please|pls|then|for sure|definitely|sounds (?:good|best|right|better)|is (?:fine|good|best|better)"
    r"|works|from now on|going forward)»",
    r"(?:で|に|を)(?:[い行]きましょう|[い行]こう|[い行]きます|お願い(?:します)?|しましょう|しよう|します"
    r"|して(?:ください)?)|で$",
    r"으?로(?: ?(?:하자|가자|해 ?줘|할게요?|갑시다|합시다|해 ?주세요|가죠))?$|^(?:就|我)?[选用]|吧$",
)
_ORDINALS = (
    "1 a first former 1st 一 첫 primera primero erste",
    "2 b two second 2nd 二 두 segunda segundo zweite",
    "3 c three third 3rd 三 세 tercera tercero dritte",
    "4 d four fourth 4th 四",
    "5 e five fifth 5th 五",
)
_POSITIONS = {word: n for n, words in enumerate(_ORDINALS) for word in words.split()} | {"latter": -1, "last": -1}
_AROUND_A_POSITION = Pattern(
    r"^(?:(?:nah|actually|hm+|ok|so|i think|i guess|definitely) +)+|(?<!\w)w/ ",
    r"«(?:the|la|el|die|option|opci[oó]n|approach|choice|number|plan|variant|alternative)»|(?<=\w )one$|[#()]",
    r"オプション|方案|选项|옵션|案|番目?|つ目|のほう|の方|번째|번|안|第|个|种|[.]",
)


class Agreement(IntEnum):
    NONE = 0
    NOD = 1  # "ok", which may only acknowledge
    YES = 2  # answers a question
    FIRM = 3  # "agreed", which needs no question


@attrs.frozen(kw_only=True)
class Reply:
    span: Span
    agreement: Agreement = Agreement.NONE
    position: int | None = None
    """Which of the options was picked by its number."""
    rest: str = ""
    """The words after the agreement, which may name an option."""
    proviso: str = ""
    """What the agreement is subject to: "but only for new tables"."""


def reply_in(text: str) -> Reply | None:
    """The answer with which a turn opens. None when it refuses, asks back, or puts the matter off."""
    own = [sentence for sentence in sentences(text)[:2] if sentence.end <= _LONGEST_REPLY]
    if not own or text[: own[0].start].strip():
        return None
    reply = Reply(span=Span(own[0].start, own[0].start))
    parts = [(clause, sentence) for sentence in own for clause in clauses(text, sentence)]
    for clause, sentence in parts:
        words, span = clause.of(text).replace("’", "'"), Span(own[0].start, clause.end)
        if reply.position is None and (position := _POSITIONS.get(_bare_position(words))) is not None:
            reply = Reply(span=span, agreement=Agreement.FIRM, position=position)
        elif (agreement := _agreement_in(words)) is not None:
            reply = attrs.evolve(reply, span=span, agreement=max(agreement, reply.agreement))
        else:
            return _followed_by(text, reply, Span(clause.start, sentence.end), clause)
    return reply if reply.agreement else None


def _agreement_in(clause: str) -> Agreement | None:
    """None when the clause says anything besides."""
    position, agreement = 0, Agreement.NONE
    while found := _ASSENT.regex.match(clause, position):
        position, agreement = found.end(), max(agreement, Agreement[found.lastgroup or "NONE"])
    return agreement if position == len(clause) and not mood.is_question(clause) else None


def _followed_by(text: str, reply: Reply, remainder: Span, clause: Span) -> Reply | None:
    words, everything = remainder.of(text), text[remainder.start : _LONGEST_REPLY]
    if not reply.agreement and clause.end - clause.start > _LONGEST_PICK:
        return None
    if _PUTTING_OFF.within(everything) or _REFUSAL.opens(words) or mood.WITHDRAWAL.within(everything):
        return None
    if _CONDITIONAL.opens(words) or (mood.TEMPORARY.within(words) and not content(mood.TEMPORARY.removed_from(words))):
        return None
    if reply.agreement and _PROVISO.opens(words):
        is_settled = not mood.doubt_about(words)
        return attrs.evolve(reply, span=Span(reply.span.start, remainder.end), proviso=words) if is_settled else None
    if reply.agreement:
        return attrs.evolve(reply, rest=_named(clause.of(text)))
    if mood.doubt_about(words) or _PROVISO.within(words):
        return None
    return Reply(span=Span(reply.span.start, clause.end), rest=_named(clause.of(text)))


def _named(clause: str) -> str:
    """What is left of "yes let's go with Vitest then" is "Vitest"."""
    return _CHOOSING.removed_from(_YES_FIRST.removed_from(clause.rstrip(".!。！ "))).strip()


def _bare_position(clause: str) -> str:
    is_short = len(clause) <= _LONGEST_PICK
    return _AROUND_A_POSITION.removed_from(_named(clause)).strip().lower() if is_short else ""
