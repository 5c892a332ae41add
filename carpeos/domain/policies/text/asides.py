"""What surrounds a lasting statement without being part of it: fillers, and the task of the moment."""

import re

from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.tokens import tokens
from carpeos.domain.regexes import lazy_regex

_INTERJECTION = (
    r"ugh+|argh+|hmm+|hm|um+|uh|oh|ah|omg|ffs|wtf|lol|sigh|jeez|geez|dude|hey|hi|ok|okay|alright|yes|yeah|yep|ya|nah"
    r"|nope"
    r"|btw|fyi|anyways?|also|and|but|so|please|pls|plz|honestly|seriously|by the way|for the record|heads up"
    r"|(?:like|as) i(?:'ve)? (?:said|mentioned|told you)(?: before| earlier| already)?|just so you know"
    r"|for future reference"
    r"|for the (?:last|\w+th|third|second) time|one more thing|keep in mind(?: that)?|remember (?:that|to)|note that"
    r"|i(?:'ve)? (?:already )?told you(?: before| already)?(?=[,:])"
)
_ONLY_BEFORE_A_PAUSE = (
    r"no|no no|well|look|listen|again|once again|right|great|good|nice|cool|perfect|thanks|thank you|sorry|wait|sure"
    r"|man"
    r"|more|remember|remember this|note|important|reminder|quick note|to be clear|come on|bueno|vale|mira|bon|ну|ладно"
    r"|кстати"
    r"|(?:(?:one|two|three|four|a few|some|house|ground|quick) )?(?:rules|conventions|things?|note)"
    r"(?: (?:for|in|of) (?:this|the|our) (?:repo|project|codebase)| here| to remember)?(?=:)"
    r"|(?:\d+|two|three|four|a few|a couple(?: of)?|some) (?:more |other )?(?:issues|things|notes|points)(?=:)"
    r"|あと|えっと|ちなみに|いや|はい|前にも言った(?:けど|が)|さっきも言ったけど|아니|아|그리고|참고로|말했듯이|对了"
    r"|另外|好的?|记住|说过了"
)
_LEADING = Pattern(rf"(?:(?:{_INTERJECTION})»[,.!:…\s-]+|(?:{_ONLY_BEFORE_A_PAUSE}) ?[,!:，、：—]\s*)+")
FILLER = Pattern(
    rf"(?:(?:{_INTERJECTION}|{_ONLY_BEFORE_A_PAUSE}|thx|got it|understood|will you|would you)»[\s,.!?:…]*){{1,5}}"
)

_TASK = (
    r"(?:fix|redo|rerun|re-run|update|add|remove|delete|implement|revert|undo|create|change|rewrite|refactor|migrate"
    r"|convert"
    r"|set (?:\w+ )?up|get rid of|look at|check|finish|continue|carry on|go ahead|go fix|start|show|build|rename"
    r"|replace|swap"
    r"|move|clean|wire|scaffold|regenerate|install|take|try|port)"
)
_ANY_TASK = (
    rf"(?:{_TASK}|run|write|make|get|go|do|give|tell|open|push|commit|deploy|put|help|skip|let'?s|on to|back to)"
)
CHANGE_OF_SUBJECT = Pattern(
    r"(?:(?:and|but|so|ok) )?(?:now|anyways?|for now|meanwhile|with that in mind|right now|today),? "
    rf"(?:please |just )?{_ANY_TASK}»",
    rf"(?:(?:and|so|now) )?(?:(?:can|could|would) (?:you|u)|go ahead)»|so (?:please |just |go )?{_TASK}»",
    r"(?:ahora|jetzt|maintenant|теперь) (?:arregl|agreg|añad|fix|beheb|füg|corrig|ajout|почин|добав)",
    r"(?:现在|然后|顺便|先)(?:帮我|把|去|修|加)|(?:さっきの|とりあえず|まず|ついでに).*(?:して|といて|ください)"
    r"|(?:이제|일단|먼저|지금) .*(?:고쳐|추가해|수정해)",
)
ERRAND = Pattern(
    rf"(?:(?:and|then|and then|also|please|pls|just) ){{0,2}}{_TASK} "
    r"(?:the|this|that|these|those|it|them|my|our|an?|up)»"
)
NEXT_STEP = Pattern(rf"[,;] (?:and |so |just |please )*{_ANY_TASK} (?:it|them|that|those|an? (?:\w+ )?one)»[^,;.]*\.?$")
CORRECTING = Pattern(
    r"(?:no+|nope|stop|wait|ugh+|wrong|again|wtf)(?:\s*[,.!:—-]| no»| stop»)|(?:that'?s|this is) (?:wrong|not what)»",
    r"why (?:did|are|do|would) (?:you|u)»|(?:you|u) (?:forgot|keep|broke|ignored|did it again|still)»",
    r"i (?:said|told you)»",
    r"違う|ちがう|아니[,야요]|不对|不是这样",
)
DEICTIC = Pattern(r"«(?:this|that|these|those|it|just added|failing|broken)»")
CONDITION = Pattern(
    r"«(?:if|when|whenever|before|after|unless|until|once|except|only|every time|each time|first|otherwise|instead)»"
)
QUALIFICATION = Pattern(
    r"(?:except|unless|but (?:not|only|never)|only (?:if|when|in|for|on)|not (?:in|for|on|when|if)|apart from"
    r"|other than"
    r"|as long as|provided|the (?:only |one )?exception|salvo|excepto|außer|sauf|кроме)»|ただし|단,|다만|除非|除了"
)
_EMPHASIS = lazy_regex(r"\*\*(?=\w)([^*]{1,200})\*\*")


def without_fillers(words: str) -> str:
    leading = _LEADING.regex.match(words)
    return words[leading.end() :] if leading else words


def tidy(quote: str) -> str:
    """The words on one line, without opening fillers, written as a sentence. No word is added or changed."""
    line = " ".join(_EMPHASIS.sub(r"\1", re.sub(r"\n\s*[-*+•]\s", "\n", quote)).split())
    line = (without_fillers(line) or line).rstrip(",;，、； ")
    # Several hosts take a backslash at the end of a line for "go on in the next".
    line = line.rstrip("\\ ") if line.count("\\") == 1 and not line.endswith(":\\") else line
    first, last = line.partition(" ")[0].rstrip(",:"), line.rpartition(" ")[2]
    if first.replace("'", "").isalpha() and first.islower() and not any(token.families for token in tokens(first)):
        line = line[0].upper() + line[1:]
    return f"{line}." if last.isalnum() and last[-1] < "\u3040" else line
