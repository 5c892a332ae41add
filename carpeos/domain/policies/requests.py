"""Words that are addressed to memory itself: "remember: …" and "scratch that"."""

from collections.abc import Iterator

from carpeos.domain.candidate import Candidate, Exchange
from carpeos.domain.policies.text.kinds import kind_of
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.sentences import sentences

_REMEMBER = Pattern(
    r"(?:(?:please|pls|also|and|oh|ok|btw),? )*(?:remember(?: this| that)?(?: for (?:later|next time|the future))?"
    r" ?[:：—]|remember (?:this|that)? ?- |remember that(?= \w)|(?:note|memo) (?:for (?:later|the future"
    r"|next time)|to self):"
    r"|(?:add|save) (?:this )?to (?:your )?memory:"
    r"|remember,? (?!(?:to|when|how|what|why|where|who|if|me|this|that|it|i|you)»)"
    r"(?=[^?]{1,60} (?:is|are|needs?|requires?|runs?|lives?|uses?|has|have|must)»[^?]*$))\s*",
    r"(?:recuerda|retiens|merke? dir|lembre-se|запомни|覚えて(?:おいて)?|기억해(?:줘|둬)?|记住) ?[:：]\s*",
)
_REMEMBER_THAT = Pattern(r"(?<=\w)(?:,| -| —) (?:so |please |pls )?remember (?:that|this)(?: please| pls)?[.!]*$")
_TAKES_BACK = Pattern(
    r"(?:(?:actually|wait|no+|nah|nope|hm+|oh|wh?oops|oops|ok|okay|sorry|sry|my bad|ah|ugh|um|uh|err?|lol|haha|just"
    r"|please|pls|on second thoughts?)\W+){0,4}"
    r"(?:(?:scratch|scrap|strike|forget|ignore|disregard|cancel) (?:that|this|it|what i (?:just )?(?:said|wrote|typed)"
    r"|(?:my|the|that) (?:last|previous) (?:message|prompt|one|instruction|rule)|that rule|the above)"
    r"|never ?mind(?: that)?|nvm"
    r"|(?:i )?take (?:that|it) back|(?:i )?didn'?t mean (?:that|to send that)|i changed my mind(?=\W*$)"
    r"|undo that(?=\W+(?:i changed my mind|rule))|(?:undo|drop|remove) that rule|don'?t remember that"
    r"|(?:(?:that|this) was |meant )(?:meant )?for (?:an?other|a different|the other) (?:\w+ )?\w+"
    r"|(?:that was (?:meant )?(?:for )?)?(?:the )?(?:wrong|another) (?:window|chat|terminal|tab|project|repo|session))"
    r"(?=\s*(?:$|[,.!;:—]|-|(?:please|pls|sorry|sry|lol|actually|then)»))",
    r"(?:olvida (?:eso|lo anterior)|oublie (?:ça|ce que j'ai dit)|vergiss (?:das|es)|забудь(?: это)?)(?=\s*(?:$"
    r"|[,.!]))",
    r"(?:やっぱり?)?(?:今の|さっきの)は?(?:なし|無し|忘れて)"
    r"|(?:(?:아|아니|잠깐)\W+)?방금 (?:건|거|말한 건?) ?(?:취소|무시)"
    r"|(?:(?:算了|等等|不对)\W*)?(?:刚才(?:那句|说的)?不算|当我没说)",
)


def requests_to_remember(exchange: Exchange) -> Iterator[Candidate]:
    for sentence in sentences(exchange.text):
        if asks_to_remember(words := sentence.of(exchange.text)):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("asked",))


def asks_to_remember(sentence: str) -> bool:
    return _REMEMBER.opens(sentence) or (_REMEMBER_THAT.within(sentence) and "?" not in sentence)


def without_the_request(sentence: str) -> str:
    found = _REMEMBER.regex.match(sentence)
    return sentence[found.end() :] if found else _REMEMBER_THAT.removed_from(sentence)


def takes_back_the_last(text: str) -> bool:
    """Whether a prompt opens by withdrawing the one before it."""
    return _TAKES_BACK.opens(text[:200].strip().replace("’", "'"))
