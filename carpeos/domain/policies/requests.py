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
    r"|(?:add|save) (?:this )?to (?:your )?memory:)\s*",
    r"(?:recuerda|retiens|merke? dir|lembre-se|запомни|覚えて(?:おいて)?|기억해(?:줘|둬)?|记住) ?[:：]\s*",
)
_TAKES_BACK = Pattern(
    r"(?:(?:actually|wait|no+|hmm+|oh|oops|ok|sorry|ah|um|err?|please|on second thoughts?)\W+){0,4}"
    r"(?:(?:scratch|scrap|strike|forget|ignore|disregard|cancel) (?:that|this|it|what i (?:just )?(?:said|wrote|typed)"
    r"|(?:my|the|that) (?:last|previous) (?:message|prompt|one|instruction|rule)|that rule|the above)"
    r"|never ?mind(?: that)?|nvm|i take (?:that|it) back|(?:that was (?:meant )?for )?(?:the )?(?:wrong|another) "
    r"(?:window|chat|terminal|tab|project|repo|session))(?=\s*(?:$|[,.!;:—]|-|please|sorry))",
    r"(?:olvida (?:eso|lo anterior)|oublie (?:ça|ce que j'ai dit)|vergiss (?:das|es)|забудь(?: это)?)(?=\s*(?:$"
    r"|[,.!]))",
    r"(?:やっぱり?)?(?:今の|さっきの)は?(?:なし|無し|忘れて)|방금 (?:건|거|말한 건?) ?(?:취소|무시)|刚才(?:那句"
    r"|说的)?不算|当我没说",
)


def requests_to_remember(exchange: Exchange) -> Iterator[Candidate]:
    for sentence in sentences(exchange.text):
        if asks_to_remember(words := sentence.of(exchange.text)):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("asked",))


def asks_to_remember(sentence: str) -> bool:
    return _REMEMBER.opens(sentence)


def without_the_request(sentence: str) -> str:
    found = _REMEMBER.regex.match(sentence)
    return sentence[found.end() :] if found else sentence


def takes_back_the_last(text: str) -> bool:
    """Whether a prompt opens by withdrawing the one before it."""
    return _TAKES_BACK.opens(text[:200].strip().replace("’", "'"))
