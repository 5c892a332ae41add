"""How a person answers a proposal: by agreeing, or by picking one of several."""

import re

import attrs

from carpeos.domain.candidate import Span
from carpeos.domain.language import mood
from carpeos.domain.language.clauses import clauses, sentences
from carpeos.domain.language.patterns import Pattern

_LONGEST_REPLY = 300
_THAT = r"(?:that|this|it|that one|that approach|that plan|your (?:recommendation|suggestion|pick|proposal|plan)|what you (?:said|suggest(?:ed)?))"
_FIRM = (
    r"agreed?|i agree|approved?|deal|confirmed|accepted|ship it|make it so|go for it|let'?s go|lgtm|sgtm|\+1|sold|lock (?:it|that) in"
    rf"|(?:let'?s |we'?ll |we can |i'?ll |i'?d )?(?:go with|do|use|adopt|take|stick with|run with|go ahead with|standardi[sz]e on) {_THAT}"
    r"|(?:that |it |this )?(?:sounds|looks|seems) (?:good|great|right|fine|reasonable|sensible|like a plan)(?: to me)?"
    r"|(?:that )?(?:works|makes sense)(?: for (?:me|us)| to me)?|(?:that'?s |it'?s )?(?:a )?(?:good|great) (?:idea|call|plan)"
    r"|(?:i'?m )?(?:fine|good|ok|happy|on board) (?:with|by) (?:me|that|it)|i'?m (?:in|on board|convinced|sold)|i like (?:it|that)"
    r"|(?:let'?s )?make (?:it|that|this) (?:the|a|our) (?:rule|standard|convention|default|policy)|that'?s (?:the|our) (?:rule|plan|way)"
    r"|de acuerdo|me parece bien|hag[aá]moslo(?: as[ií])?|vamos con eso|einverstanden|machen wir(?: so| das)?|klingt gut|d'accord|ça marche"
    r"|on fait (?:comme )?ça|concordo|согласен|согласна|договорились|давай(?: так)?"
    r"|(?:それ|これ|その方針|その案)で(?:[い行]きましょう|[い行]こう|[い行]きます|お願い(?:します)?|進めて(?:ください)?|いい(?:です|よ)?|ok)?"
    r"|そうしましょう|そうしよう|そうします|そうして(?:ください)?|賛成(?:です)?|採用(?:します|で)?"
    r"|(?:그렇게|그걸로|그대로) ?(?:하자|해 ?줘|해요|합시다|하죠|가자|갑시다|가죠|할게요?|해 ?주세요|진행해 ?(?:줘|주세요)?)|동의(?:해요?|합니다)?"
    r"|同意|就这么(?:办|定了?|做)|就这样(?:定了?|做)?吧?|就(?:用|按)(?:这个|它|你说的)(?:方案)?[来办做]?吧?|按你说的[来办做]?吧?"
)
_MILD = (
    r"yes|yeah|yep|yup|ya|y|sure|ok|okay|alright|all right|fine|right|absolutely|definitely|of course|exactly|correct|go ahead|please do|do"
    r"|perfect|great|good|cool|s[ií]|vale|dale|claro|ja|gut|passt|oui|sim|tak|да|ок|хорошо"
    r"|はい|うん|ええ|了解(?:です)?|お願いします|いい(?:です)?ね|네|응|예|그래요?|좋아요?|좋습니다|好的?|可以|行|没问题|是的|对"
)
_PADDING = r"please|pls|then|thanks|thank you|oh|ah|hmm|well|and|so|from now on|going forward|everywhere|for (?:this|the) (?:project|repo)|じゃあ|では|그럼|那"
_ASSENT = Pattern(rf"(?:(?:(?P<firm>{_FIRM})|(?P<mild>{_MILD})|{_PADDING})»[\s,.!。、，！👍]*){{1,6}}")
_RESERVATION = Pattern(
    r"«(?:but|however|though|although|except|unless|only if|not yet|not now|wait|hold (?:on|off)|actually|instead|rather|later|first"
    r"|let me (?:think|check|ask|see)|on second thought|pero|aber|mais|но)»|^(?:no|nope|nah|not|don'?t)»",
    r"でも|けど|ただし|待って|まだ|하지만|근데|잠깐|아직|但是?|不过|等等|先别",
)
_CHOOSING = Pattern(
    r"(?:(?:let'?s|we'?ll|i'?ll|i'?d|i|we) )?(?:go(?:ing)? (?:with|for)|go|do|use|take|pick|choose|prefer|like|want|vote(?: for)?|stick with)»",
    r"«(?:it is|please|pls|then|for sure|definitely|sounds (?:good|best|right|better)|is (?:fine|good|best|better)|works|from now on|going forward)»",
    r"(?:で|に|を)(?:[い行]きましょう|[い行]こう|[い行]きます|お願い(?:します)?|しましょう|しよう|します|して(?:ください)?)|で$",
    r"으?로(?: ?(?:하자|가자|해 ?줘|할게요?|갑시다|합시다|해 ?주세요|가죠))?$|^(?:就|我)?[选用]|吧$",
)
_ORDINALS = (
    "1 a one first former 1st 一 첫 primera primero erste",
    "2 b two second 2nd 二 두 segunda segundo zweite",
    "3 c three third 3rd 三 세 tercera tercero dritte",
    "4 d four fourth 4th 四 네",
    "5 e five fifth 5th 五",
)
_POSITIONS = {word: n for n, words in enumerate(_ORDINALS) for word in words.split()} | {"latter": -1, "last": -1}
_AROUND_A_POSITION = Pattern(
    r"«(?:the|la|el|die|option|opci[oó]n|approach|choice|number|plan|variant|alternative)»|(?<=\w )one$|[#()]",
    r"オプション|方案|选项|옵션|案|番目?|つ目|のほう|の方|번째|번|안|第|个|种",
)


@attrs.frozen(kw_only=True)
class Reply:
    span: Span
    agreed: bool = False
    firm: bool = False
    """More than a "yes" or an "ok", which may only acknowledge."""
    choice: str = ""
    """The words, if any, that might name one of the options."""
    position: int | None = None


def reply_in(text: str) -> Reply | None:
    """The answer with which a turn opens. None when it refuses, asks back, or agrees with a reservation."""
    own = sentences(text)
    if not own or text[: own[0].start].strip() or own[0].end > _LONGEST_REPLY:
        return None
    opening = [sentence for sentence in own[:2] if sentence.end <= _LONGEST_REPLY]
    if mood.doubt_about(own[0].of(text)) or any(_holds_back(sentence.of(text)) for sentence in opening):
        return None
    reply = None
    for clause in (clause for sentence in opening for clause in clauses(text, sentence)):
        words, span = clause.of(text).replace("’", "'"), Span(own[0].start, clause.end)
        if assent := _ASSENT.regex.fullmatch(words):
            if assent["firm"] or assent["mild"]:
                reply = Reply(span=span, agreed=True, firm=bool(assent["firm"]) or bool(reply and reply.firm))
        else:
            return _pick(words, span, reply)
    return reply


def _holds_back(sentence: str) -> bool:
    return _RESERVATION.within(sentence) or mood.WITHDRAWAL.within(sentence) or mood.TEMPORARY.within(sentence)


def _pick(words: str, span: Span, so_far: Reply | None) -> Reply | None:
    agreed = re.match(rf"(?:{_MILD})\s+(?!with)", words, re.IGNORECASE) if not words.lower().startswith("do") else None
    choice = _CHOOSING.regex.sub("", words[agreed.end() if agreed else 0 :].rstrip(".!。！ ")).strip()
    position = _POSITIONS.get(_AROUND_A_POSITION.regex.sub("", choice).strip().lower())
    if position is not None:
        return Reply(span=span, firm=True, position=position)
    if so_far is None:
        return Reply(span=span, choice=choice, firm=True) if choice else None
    return attrs.evolve(so_far, choice=choice)
