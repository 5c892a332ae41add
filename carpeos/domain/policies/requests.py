"""Words that are addressed to memory itself: "remember: …" and "scratch that"."""

from collections.abc import Iterator

from carpeos.domain.candidate import Candidate, Exchange
from carpeos.domain.policies.text.asides import ERRAND
from carpeos.domain.policies.text.kinds import kind_of
from carpeos.domain.policies.text.mood import TEMPORARY
from carpeos.domain.policies.text.passages import Reading
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.sentences import SHORT_TURN

_POLITELY = r"(?:(?:please|pls|also|and|oh|ok|btw),? )*"
_RULE_FILE = r"(?:the |your |our |my )?(?:global |project )?@?(?:(?:claude|agents|gemini)\.md|memory|cursor ?rules)"
_A_NOTE = r"(?:(?:this|an?|as|new|global|system) )*(?:note|rule|learning|memory)"
# To have the agent write a rule into its own instructions is to ask that it be remembered.
_WRITE_IT_DOWN = Pattern(
    rf"{_POLITELY}(?:(?:can|could) (?:you|we) (?:please )?|let'?s )?(?:"
    rf"(?:(?:add|put|write|save|note|record|make|create)(?: this| {_A_NOTE})? (?:to|in|into) {_RULE_FILE}"
    rf"|update {_RULE_FILE} to (?:say|state|note|indicate|instruct)|make a global (?:note|rule))"
    r"(?: that (?!(?:is|was|has|gets)»)|(?:: | [-—] )(?=\S+ \S+ \S))"
    rf"|(?:update {_RULE_FILE}|create an? (?:\w+ )?memory) that (?=(?:we|you|always|never)»))"
)
_REMEMBER = Pattern(
    rf"{_POLITELY}(?:rem(?:em|e|m)?ber(?: this| that)?(?: for (?:later|next time|the future))?"
    r" ?[:：—]|remember (?:this|that)? ?- |remember that(?= \w)|(?:note|memo) (?:for (?:later|the future"
    r"|next time)|to self):"
    r"|(?:add|save) (?:this )?to (?:your )?memory:"
    r"|remember,? (?!(?:to|when|how|what|why|where|who|if|me|this|that|it|i|you)»)"
    r"(?=[^?]{1,60} (?:is|are|needs?|requires?|runs?|lives?|uses?|has|have|must)»[^?]*$))\s*",
    r"(?:recuerda|retiens|merke? dir|lembre-se|запомни|覚えて(?:おいて)?|기억해(?:줘|둬)?|记住) ?[:：,，、]\s*",
    r"(?:recuerda|retiens|lembre-se de) que ",
    _WRITE_IT_DOWN.source,
)
# Reminiscing, and the name of a feature.
_OTHER_REMEMBERING = Pattern(
    rf"{_POLITELY}remember that (?:time (?:the|when)"
    r"|(?!(?:if|(?:any|every|what)\w*|when\w*|before|after|once|since|unless|here|now"
    r"|sometimes|\w+ly)»)\w+ (?:we|i|you|where|when|from))»",
    r"remember (?!that»)[\w ]+ (?:not working|has a bug|is broken)»",
)
_REMEMBER_THAT = Pattern(r"(?<=\w)(?:,| -| —) (?:so |please |pls )?remember (?:that|this)(?: please| pls)?[.!]*$")
_REMEMBER_THE_LAST = Pattern(
    rf"(?:{_POLITELY}remember (?:that|this)(?: please| pls)?|覚えておいて|기억해 ?[줘둬])[.!。]*"
)

_SECOND_THOUGHT = r"actually|wait|hold on|wh?oops|oops|sorry|sry|my bad|on second thoughts?"
_OPENING = (
    rf"(?:(?:{_SECOND_THOUGHT}|no+|nah|nope|yeah|hm+|oh|ok|okay|ah|ugh|um|uh|err?|lol|haha|just|please|pls"
    r"|non|nein|não|нет|espera|warte|attends|ごめん|あ|아|아니|잠깐|算了|等等|不对)\W+){0,4}"
)
_PAUSE = r"(?=[ \t]*(?:$|[\n,.!;—]|-+\s|(?:please|pls|sorry|sry|lol|actually|then)»))"
_LAST_PROMPT = (
    r"(?:what i (?:just )?(?:said|wrote|typed)|i (?:said|wrote) (?:that|anything)|that rule|the above"
    r"|(?:my |the |that )?(?:last|previous|prev) (?:message|msg|prompt|instruction|rule))"
)
_TAKES_BACK = Pattern(
    rf"{_OPENING}(?:(?:(?:scrat?ch|scrap|strike|retract) (?:that|this|it|th(?:at|e) last one)"
    rf"|(?:scratch|scrap|strike|forget(?: about)?|ignore|disregard|cancel) {_LAST_PROMPT}"
    r"|(?:i )?take (?:that|it) back|(?:i )?didn'?t mean (?:that|to send that)|(?:i )?changed my mind(?=\W*$)"
    r"|undo that(?=\W+(?:i changed my mind|rule))|(?:undo|drop|remove|delete) that rule"
    r"|don'?t (?:remember|save) that|(?:that|this) (?:wasn'?t|was not) (?:meant )?for you"
    r"|(?:(?:that|this) was |meant )(?:meant )?for (?:an?other|a different|the other) (?:\w+ )?\w+"
    r"|(?:(?:that|i) was (?:meant )?(?:for |in )?)?(?:the )?wrong (?:window|chat|terminal|project|repo|session"
    rf"|tab(?!, the)))(?:{_PAUSE}|:| and»)"
    r"|(?:やっぱり?)?(?:今の|さっきの)は?(?:なし|無し|忘れて)|방금 (?:건|거|말한 건?) ?(?:취소|무시)"
    r"|刚才(?:那句|说的)?不算|当我没说)"
)
_WAVES_OFF = Pattern(
    rf"{_OPENING}(?:(?:forget(?: about)?|ignore|disregard|cancel) (?:that|this|it"
    r"|(?:the|that|my) (?:last|previous) one)|disregard|never ?mind(?: that)?|nvm"
    r"|olvida (?:eso|lo anterior)|olv[ií]dalo|esquece(?: isso)?|oublie (?:ça|ce que j'ai dit)"
    rf"|vergiss (?:das|es)(?: wieder)?|забудь(?: это)?){_PAUSE}"
)
_THINKS_AGAIN = Pattern(rf"«(?:{_SECOND_THOUGHT}|wrong \w+|my mind)»")
_RAISES_SOMETHING = Pattern(r"[?？]\W*$|«(?:errors?|warnings?|fail\w*|could(?:n't| not)|i'm \w+ing)»")
_GIVES_UP = Pattern(r"«still (?:\S+ ){0,2}(?:broken|fail\w*|red|wrong|crash\w*|work\w*)»")
_PROMISE = Pattern(r"«(?:i(?:'ll| will) (?:never|always|not)|i won't|from now on)»[^.?!]*")
_MARKER = r"(?:[-*+•]|\d+[.)])[ \t]*"
_BEFORE_THE_FIRST_ITEM = Pattern(rf"\s*(?:{_MARKER})?")
_INSIDE_A_LIST = Pattern(rf"[ \t]*(?:\r?\n[ \t]*{_MARKER})?")
_END_OF_A_REPLY = 300


def requests_to_remember(exchange: Exchange) -> Iterator[Candidate]:
    reading = Reading(exchange.text)
    said = [each.of(exchange.text) for each in reading.sentences]
    is_in_a_list = False
    for number, (sentence, words) in enumerate(zip(reading.sentences, said, strict=True)):
        gap = exchange.text[reading.sentences[number - 1].end : sentence.start] if number else ""
        is_first = number > 0 and _REMEMBER.covers(said[number - 1]) and _BEFORE_THE_FIRST_ITEM.covers(gap)
        is_in_a_list = is_first or (is_in_a_list and _INSIDE_A_LIST.covers(gap))
        is_asked_after = any(map(_REMEMBER_THE_LAST.covers, said[number + 1 : number + 2])) and not ERRAND.opens(words)
        is_an_item = is_in_a_list and not ERRAND.opens(words)
        if is_an_item or is_asked_after or (asks_to_remember(reading, number) and not _REMEMBER.covers(words)):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("asked",))


def asks_to_remember(reading: Reading, number: int) -> bool:
    """Inside a long task, "remember that …" mostly recalls a point of that task. It is weighed like any sentence."""
    sentence = reading.sentences[number].of(reading.text)
    if found := _REMEMBER.regex.match(sentence):
        has_a_colon = found[0].rstrip().endswith((":", "："))
        is_a_reminder = number > 0 and len(reading.text) > SHORT_TURN and not _WRITE_IT_DOWN.opens(sentence)
        return has_a_colon or not (is_a_reminder or _OTHER_REMEMBERING.opens(sentence) or TEMPORARY.within(sentence))
    return _REMEMBER_THAT.within(sentence) and "?" not in sentence


def asks_to_write_it_down(sentence: str) -> bool:
    """As in "Can you add to AGENTS.md that …?", which may have the form of a question."""
    return _WRITE_IT_DOWN.opens(sentence)


def without_the_request(sentence: str) -> str:
    found = _REMEMBER.regex.match(sentence)
    if found and _WRITE_IT_DOWN.opens(sentence):
        return sentence[found.end() :].rstrip("?")
    return sentence[found.end() :] if found else _REMEMBER_THAT.removed_from(sentence)


def takes_back_the_last(exchange: Exchange) -> bool:
    """Whether a prompt opens by withdrawing the one before it.

    "Ignore it" and "never mind" may as well answer a question or a trouble in the reply, or give up on a fix.
    """
    words, reply = (each.replace("’", "'") for each in (exchange.text[:200].strip(), exchange.previous or ""))
    if waved := _WAVES_OFF.regex.match(words):
        raised = _RAISES_SOMETHING.within(_PROMISE.removed_from(reply[-_END_OF_A_REPLY:]))
        is_an_answer = (raised or _GIVES_UP.within(words[waved.end() :])) and not _THINKS_AGAIN.within(words)
        return not is_an_answer or _TAKES_BACK.opens(words[waved.end() :].lstrip(" ,.!;—-"))
    return _TAKES_BACK.opens(words)
