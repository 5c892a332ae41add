"""Words that are for the person's own agents alone: remarks about people, and what is said in confidence.

A false alarm only keeps a memory out of what is shared, so in doubt it is private.
"""

from collections.abc import Collection, Iterable

from carpeos.domain.candidate import Span
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.sentences import sentences
from carpeos.domain.policies.text.tokens import names_a_tool
from carpeos.domain.regexes import lazy_regex

_IN_CONFIDENCE = Pattern(
    r"«(?:between (?:us|ourselves|you and me)(?! and)|(?<!\w )in confidence|tell\w* you in confidence|confidentially"
    r"|privately,|for your eyes only|under (?:an )?(?:nda|embargo))»|^\W*(?:confidential|private)(?: note)?[:,]",
    r"«(?:this|that|it)(?:'s| is) (?:still |strictly )?(?:confidential|hush-hush|not (?:public|announced) yet)»",
    r"«keep (?:this|that|it) (?:quiet|confidential|to yourself|under wraps)»|«keep this (?:private|secret)»",
    r"«(?:don'?t|do not|never) (?:tell (?:any(?:one|body)|the (?:team|others|client))"
    r"|(?:share|mention|repeat) (?:this|that) (?:with|to))»|«no(?: one|body) (?:else )?knows (?:yet|this)»",
    r"«(?:don'?t|do not|never) (?:(?:share|mention|repeat) (?:this|that)(?: anywhere)?(?:$|[:,.!]| but»)"
    r"|(?:put|write) (?:this|that) (?:down|in (?:the repo|git|writing))»)|«off the books»",
    r"«(?:entre nous|entre nosotros|unter uns|между нами)»|ここだけの話|内緒|オフレコ|우리끼리|비밀인데|别告诉|私下说",
)
_SOMEBODY = Pattern(
    r"«(?:he|she|him|his|her|hers|he'?s|she'?s)»",
    r"«(?:my|our|the|that|new) (?:boss|ceo|cto|cofounder|co-founder|colleague|co-?worker|teammate|intern|contractor"
    r"|freelancer|junior|new (?:guy|hire)|guy|team lead|tech lead|ex|wife|husband|therapist|doctor)s?»",
    r"«my (?:manager|lead|pm|client|partner)»|«(?:mi jef[ea]|mon chef|mein chef|начальник\w*|коллег\w*)»",
    r"さん[はにがのを]|上司|同僚|팀장|동료|님[은이한]|老板|同事",
)
_NAME = r"(?<![\w.@/-])(?P<name>@?[A-Z][a-zà-ÿ]{2,}|@[a-z][\w-]+)(?![\w/(-]|\.\w)"
_WORK = r"(?:PRs?|pull requests?|code|commits?|reviews?|branch(?:es)?|work|estimates?|approval|sign-?off)"
_AS_A_PERSON = [
    lazy_regex(each)
    for each in (
        rf"\b(?i:let|ask|ping|cc|tag|trust|assign|e-?mail|bother|invite|involve|tell|wake|blame|talk to|listen to"
        rf"|assign\w* (?:\w+ ){{1,3}}to|(?:reviews?|approval|sign-?off) from|reviewed by) {_NAME}",
        rf"{_NAME}'s {_WORK}\b",
        r"\b(?i:merge|approve|review|check|trust) (?!today|yesterday)(?P<name>[a-z]{3,})'s (?:PRs?|pull requests?)\b",
        rf"{_NAME} (?:can(?:'t|not) be trusted|has no (?:idea|clue))",
        rf"{_NAME}(?:'s| is| was| has been| got| gets| is being| will be)(?: \w+){{0,3}} (?:fired|laid off|let go"
        r"|leaving|quitting|sick|ill|pregnant|incompetent|sloppy|careless|lazy|clueless|an idiot"
        r"|underperforming|untrustworthy|useless|hopeless|unreliable|a (?:moron|jerk|liability)"
        r"|on (?:a PIP|\w* ?leave))\b",
    )
]
_NO_PERSON = lazy_regex(
    r"(?i)@?(?:claude|codex|gemini|copilot|cursor|grok|git(?:hub|lab)?|dependabot|renovate|the|any"
    r"|this|that|there|what|which|everything)"
)
_CAPITALISED = lazy_regex(r"\b[A-Z][a-zà-ÿ]{2,}\b")
# A sentence's first word has a capital anyway, so it is a name only where it is the subject.
_PROPER_NAME = lazy_regex(r"(?<=[\w,] )[A-Z][a-zà-ÿ]{2,}\b|\b[A-Z][a-zà-ÿ]{2,}(?='s| (?:is|was|has|keeps|will)\b)")


def private_in(text: str) -> list[Span]:
    """What is said in confidence covers its whole turn, and a remark about somebody its own sentence."""
    spans = list(sentences(text))
    said = [blank_quotations(span.of(text).replace("’", "'")) for span in spans]
    if any(map(_IN_CONFIDENCE.within, said)):
        return [Span(0, len(text))]
    return [span for span, words in zip(spans, said, strict=True) if _is_about_somebody(words)]


def is_in_confidence(text: str) -> bool:
    """Whether all of it is private. Its answer then is too."""
    return private_in(text) == [Span(0, len(text))]


def private_names(prompts: Iterable[str]) -> set[str]:
    """The names that the prompts give in private and never openly. The assistant may repeat them at any later time."""
    private, public = set[str](), set[str]()
    for text in prompts:
        remarks = [span.of(text) for span in private_in(text)]
        private.update(name for remark in remarks for name in _PROPER_NAME.findall(remark))
        public.update(set(_CAPITALISED.findall(text)) - set(_CAPITALISED.findall(" ".join(remarks))))
    return set(filter(_may_be_a_person, private - public))


def has_any(names: Collection[str], text: str) -> bool:
    return any(word in names for word in _CAPITALISED.findall(text))


def _may_be_a_person(name: str) -> bool:
    return not (_NO_PERSON.fullmatch(name) or names_a_tool(name))


def _is_about_somebody(words: str) -> bool:
    names = (found["name"] for pattern in _AS_A_PERSON for found in pattern.finditer(words))
    return _SOMEBODY.within(words) or any(map(_may_be_a_person, names))
