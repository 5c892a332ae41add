"""What an assistant's turn puts to the person: a proposal, or options to choose from."""

import re

import attrs

from carpeos.domain.candidate import Exchange, Span
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.references import dangles
from carpeos.domain.policies.text.sentences import SHORT_TURN, sentences
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.regexes import lazy_regex

_REACH = 4
_LONGEST = 400
_LONGEST_OPTION, _LONGEST_QUESTION = 3, 100
_MOST_SENTENCES = 24

RECOMMENDING = Pattern(
    r"«(?:i|we)(?:'d| would)?(?: strongly| also)? (?:recommend|suggest|propose|advise|lean towards?|vote for)»"
    r"(?: that| we| you)*",
    r"«(?:my (?:recommendation|suggestion|proposal|advice|pick)(?: is| would be|:)(?: that| to)?"
    r"|(?:proposal|recommendation|suggestion):)",
    r"«(?:i(?:'d| would) (?=go|use|pick|keep|stick|make|put|store)|i think (?=we should)"
    r"|(?=we (?:should|could|can)»|let'?s»(?! (?:us|you|me)»)))",
    r"«(?=(?:the |a )(?:best|better|right|safest|cleanest|simplest|good) (?:fit|choice|option|approach|policy|way)"
    r"|would be (?:safer|better|best|cleaner)|recomiendo|propongo|empfehle|schlage|je (?:propose|recommande))",
    r"(?=おすすめ|お勧め|推奨|提案|추천|제안|권장|建议|推荐)",
)
_ASKING = Pattern(
    r"(?:(?:so|and|then),? )?(?:(?:shall|should|can|could) (?:we|i)|(?:do you want|would you like|want)(?: me| us)? to"
    r"|(?:how|what) about(?: we)?|what if we|why don'?t we"
    r"|(?:is it |are you |would it be |would you be )?(?:ok|okay|happy) (?:if (?:we|i)|to|with))» ?"
)
_ONLY_ASKS = Pattern(
    r"«(?:sounds?|looks?|works?|thoughts|think|proceed|objections?|agree|happy|alright|right|deal|sense|approach|plan"
    r"|start|ahead"
    r"|apply|best|acceptable|reasonable|cool|idea|feel|implement|wire|direction|route|confirm|approve|te|parece"
    r"|acuerdo|einverstanden|passt|d'accord|know|official)»",
    r"よろしい|いかが|どう|進め|いい|어떨까요|어떠세요|어때요|진행\w*|할까요|될까요|괜찮\w*|可以吗|好吗|你?觉得|怎么样"
    r"|如何|[吗呢]",
)
_COURTESY = Pattern(
    r"«(?:(?:anything|something) else|any(?:thing)? (?:other|more|further)|algo más|mais alguma|autre chose"
    r"|noch etwas|что-(?:то|нибудь) ещ[её])»|还有(?:什么|其他|别的)|他に(?:何か|も)|더 필요"
)
_ONLY_INTRODUCES = Pattern(
    r"«(?:options|ways|choices|approaches|alternatives)\W*$|^(?:i|we) (?:can|could)(?: either)?\W*$"
)
_INVITING = Pattern(r"(?:just |please )?(?:pick|choose|let me know|tell me which|your call|say the word|confirm)»")
_OPEN = Pattern(r"(?:pick|choose|let me know|tell me|your call|say the word|confirm|which|what|how|where|who|why)»")
_ASKS_WHAT_SHOULD_BE = Pattern(
    r"^(?:should|shall|do (?:we|you) want|want|use|go with|adopt|standardi[sz]e)»",
    r"ましょうか|(?<!でき)(?<!あり)(?<!てい)ますか|까요|要不要|[吗]",
)
_PLANNING = Pattern(
    r"«(?:will|would|should|must|could|can|going to|(?:i|we)'(?:ll|d)|from now on|going forward)»|ましょう|します"
    r"|겠습니다|可以|应该"
)
_ANOTHER_MATTER = Pattern(r"(?:also|and|btw|by the way|note|oh|one more)»")
_RUN_IN_ITEM = lazy_regex(r" (?=[1-5]\. \S)")
_BOLD_ITEM = lazy_regex(r"^\*\*([a-eA-E1-9][.)][^*\n]{0,80})\*\*", re.MULTILINE)
_TABLE_ROW = lazy_regex(r"^\| \**(?:Option )?([A-E1-5])(?:[.):]|\** \|) ([^|\n]+)\|.*$", re.MULTILINE)
_LETTERED_ITEM = lazy_regex(r"^([a-eA-E])\. ", re.MULTILINE)
_MARKER = lazy_regex(r"(?:^|\n)[ \t]*(?:\(?(\d|[a-eA-E])[.)、）]|[-*•・])[ \t]*$")
_LABEL = Pattern(r"\**(?:(?:option|approach|plan|方案|案|옵션) ?(?:\d|[a-e])»|[a-e][.):])\**[\s:.)：—–-]*")
_INLINE_LABEL = Pattern(r"\((?:\d|[a-e])\)\s*|(?<=\s)(?:\d|[a-e])\)\s*|«option (?:\d|[a-e])(?::| is) ")
_OR = Pattern(r",? «(?:or|o|oder|ou|или)» |，?还是|、?それとも|,? 아니면 ")
_BETWEEN_OPTIONS = Pattern(rf"(?:{_OR.source}|, |、)(?:(?:as|in|with|on) )?")
_INTRODUCES = Pattern(r"(?:for|about|on|in|as|so|and|then|now|should|shall|do|would)»")
_LIST_TALK = Pattern(
    r"^(?:(?:there are|here are|i see|we have|you have) )?(?:\w+ ){0,2}"
    r"(?:options|ways|choices|approaches|candidates|alternatives)(?: (?:for|to|of))?\s*"
)
_OFFERS_A_CHOICE = Pattern(r"«(?:options|ways|choices|approaches|candidates|alternatives|(?:can|could) (?:use|go))»")
_ONLY_CHOOSES = Pattern(
    r"^(?:question\W+|(?:two|three|four|\d)\W*$|go with»"
    r"|(?:which|what)(?: (?:one|option|approach|way|variant|version|of these))?»)+"
)
_ANNOUNCES_OPTIONS = Pattern(
    r",? ?(?:«(?:there are|here are|i see|(?:we|you|i) have|could go|can go) )?(?:(?:a )?\w+ )?(?:(?:main|good) )?"
    r"(?:options|ways|choices|approaches|alternatives)\W*$"
)
_ASKS_HOW = Pattern(r"(?:how|where) (?:should|shall) (?!(?:i|we) (?:proceed|continue|start|go)»)")
_WHICH = Pattern(
    r"(?:which|what) (?!(?:one|option|approach|way|of|do|would|should)s?»)((?:[\w-]+ ){0,2}[\w-]+) "
    r"(?:should|shall|do|would)»",
    r"which(?: one)? (?:should|will) ((?:the|our) [\w -]{1,40}) use\?",
    r"which [\w ]{0,30}«(for (?!now|you|this)[\w -]{1,40})\?",
)


@attrs.frozen
class Offer:
    span: Span
    words: str
    """The proposal as a statement."""


@attrs.frozen(kw_only=True)
class Offers:
    proposal: Offer | None
    """What a plain "yes" would agree to."""
    options: tuple[Offer, ...]
    topic: str
    """What the options are for."""
    question: str
    """The closing question, if there is one."""


def offers_in(turn: str) -> Offers:
    text = _with_items_on_lines(turn)
    own = [span for span in sentences(text)[-_MOST_SENTENCES:] if span.end - span.start <= _LONGEST]
    asked = next((span for span in reversed(own[-2:]) if _asks(span.of(text))), None)
    # "Anything else?" offers nothing, and what follows it is a new subject.
    asked = None if asked and _COURTESY.within(asked.of(text)) else asked
    options, topic = _listed(text, own)
    if len(turn) > SHORT_TURN and not (_asks(topic) or _OFFERS_A_CHOICE.within(topic)):
        topic = ""
    if not options:
        options, topic = _inline(text, own[-3:])
    question = asked.of(text) if asked else topic if _asks(topic) else ""
    topic = _topic(topic) or _subject_asked(question) or _subject_of(topic)
    return Offers(proposal=_proposal(text, own, asked), options=options, topic=topic, question=question)


def question_answered(exchange: Exchange, answer: Span) -> str | None:
    """The assistant's question with the answer's number, or its closing one if the answer opens the reply."""
    previous, before = exchange.previous or "", exchange.text[: answer.start]
    if number := re.search(r"(?:^|\n)\s*(\d)[.)]\s*$", before):
        items = re.findall(rf"(?m)^[\s*#]*{number[1]}[.)]\s*(.{{1,{_LONGEST}}}?[?？])", previous)
        return items[-1].replace("**", "").strip() if items else None
    opens_the_reply = len(before) < _LONGEST_OPTION * 4 and not _ANOTHER_MATTER.opens(exchange.text)
    question = offers_in(previous).question if opens_the_reply else ""
    if len(question) > _LONGEST_QUESTION:
        return None
    return question if question.endswith(("?", "？")) and content(_ONLY_ASKS.removed_from(question)) else None


def _with_items_on_lines(text: str) -> str:
    """Turns "ways: 1. this 2. that", "**A. this**" and tables into lists. No length changes, so offsets hold."""
    text = _TABLE_ROW.sub(lambda row: f"{row[1]}) {row[2].replace('*', '').strip()}".ljust(len(row[0])), text)
    text = _LETTERED_ITEM.sub(r"\1) ", _BOLD_ITEM.sub(r"\1    ", text))
    return _RUN_IN_ITEM.sub("\n", text) if ": 1. " in text and " 2. " in text else text


def _asks(sentence: str) -> bool:
    return sentence.rstrip("*").endswith(("?", "？", "か。")) or _INVITING.opens(sentence)


def _proposal(text: str, own: list[Span], asked: Span | None) -> Offer | None:
    question = asked.of(text) if asked else ""
    before = [span for span in own if asked is None or span.end <= asked.start]
    if asked is None or _OR.within(question) or (_OPEN.opens(question) and not _ASKING.opens(question)):
        return _recommendation(text, before)
    asking = _ASKING.regex.match(question)
    proposed = question[asking.end() if asking else 0 :].rstrip("?？* ")
    about = content(_ONLY_ASKS.removed_from(proposed))
    if not about or _refers_back(proposed, len(about)):
        plans = (Offer(span, span.of(text)) for span in before[-1:] if _PLANNING.within(span.of(text)))
        return _recommendation(text, before) or next(plans, None)
    if asking:
        return Offer(asked, proposed)
    return Offer(asked, f"{question} Yes") if _ASKS_WHAT_SHOULD_BE.within(question) else None


def _refers_back(proposed: str, words: int) -> bool:
    return (
        words <= 2
        and re.search(r"\b(?:it|that|this)\b(?! (?:repo|project|codebase|a rule that))", proposed) is not None
    )


def _recommendation(text: str, own: list[Span]) -> Offer | None:
    for span in reversed(own[-_REACH:]):
        words = span.of(text)
        if not _asks(words) and (found := RECOMMENDING.regex.search(words)):
            rest = words[found.end() :].strip() if found.start() == 0 else words
            return Offer(span, rest)
    return None


def _listed(text: str, own: list[Span]) -> tuple[tuple[Offer, ...], str]:
    """The last list in the turn, each item by its first sentence."""
    options: list[Offer] = []
    topic, last = "", -1
    for number, span in enumerate(own):
        words, gap = span.of(text), text[own[number - 1].end if number else 0 : span.start]
        label, marker = _LABEL.regex.match(words), _MARKER.search(gap[-12:])
        if not label and not marker:
            continue
        if not options or (marker and marker[1] in ("1", "a", "A")) or number - last > _REACH:
            options, topic = [], own[number - 1].of(text) if number else ""
        options.append(Offer(span, " ".join(words[label.end() if label else 0 :].replace("**", "").split())))
        last = number
    return (tuple(options), topic) if len(options) > 1 else ((), "")


def _inline(text: str, candidates: list[Span]) -> tuple[tuple[Offer, ...], str]:
    """Options within one sentence: "For ids, should we use UUIDs or integers?"."""
    for number, span in reversed(list(enumerate(candidates))):
        words = span.of(text).rstrip("?？.")
        labels = list(_INLINE_LABEL.regex.finditer(words))
        if len(labels) > 1:
            ends = [*(label.start() for label in labels[1:]), len(words)]
            ranges = [(label.end(), end) for label, end in zip(labels, ends, strict=True)]
            options, topic = _options_at(words, span.start, ranges), words[: labels[0].start()]
        elif _OR.within(words):
            options, topic = _either_or(words, span.start)
        else:
            continue
        # A sentence that only lists them answers the question before it.
        before = candidates[number - 1].of(text) if number else ""
        return options, before if not content(_topic(topic)) and _asks(before) else topic
    return (), ""


def _either_or(words: str, offset: int) -> tuple[tuple[Offer, ...], str]:
    """The first option is taken to be as long as the last, unless a verb or a colon shows where it begins."""
    ors = list(_OR.regex.finditer(words))
    right = words[ors[-1].end() :]
    purpose = re.search(r" (?:for|as|in|to) ", right)
    end = ors[-1].end() + (purpose.start() if purpose else len(right))
    left = words[: ors[0].start()]
    lead = list(re.finditer(r"[:：，] ?|用|\b(?:use|prefer|want|with|as|in|be|to|on|between) ", left))
    if lead:
        start = lead[-1].end()
    elif _INTRODUCES.opens(left) and ", " in left:
        start = left.index(", ") + 2
    elif len(left.partition(", ")[0].split()) <= _LONGEST_OPTION and not _INTRODUCES.opens(left):
        start = 0
    else:
        start = len(" ".join(left.split(" ")[: -len(words[ors[-1].end() : end].split())]))
    breaks = [each for each in _BETWEEN_OPTIONS.regex.finditer(words, start, end) if each.start() <= ors[-1].start()]
    ranges = zip([start, *(each.end() for each in breaks)], [*(each.start() for each in breaks), end], strict=True)
    return _options_at(words, offset, list(ranges)), f"{left[:start].strip()} {words[end:].strip()}"


def _options_at(words: str, offset: int, ranges: list[tuple[int, int]]) -> tuple[Offer, ...]:
    trimmed = [(start, re.sub(r"[,;]?(?: or| and)?\s*$", "", words[start:end][:_LONGEST])) for start, end in ranges]
    return tuple(Offer(Span(offset + start, offset + start + len(option)), option.strip()) for start, option in trimmed)


def _topic(lead_in: str) -> str:
    topic = _ASKING.removed_from(_LIST_TALK.removed_from(lead_in))
    if _ONLY_INTRODUCES.within(topic):
        return ""
    if _OPEN.opens(lead_in) and _asks(lead_in):
        return lead_in
    topic = re.sub(r"(?i)\b(?:do|would) you (?:prefer|want|like)\b|\bwe (?:could|can)\b", "", topic)
    return _ONLY_CHOOSES.removed_from(topic.strip(" *")).strip(" :：.。?？,*")


def _subject_of(lead_in: str) -> str:
    """As in "For caching I see three options:"."""
    subject = _ONLY_CHOOSES.removed_from(_ANNOUNCES_OPTIONS.removed_from(lead_in).strip(" *"))
    return subject if _ANNOUNCES_OPTIONS.within(lead_in) and content(subject) and not dangles(subject) else ""


def _subject_asked(question: str) -> str:
    """As in "Which task runner should we adopt?"."""
    found = _WHICH.regex.match(question)
    if found is None and _ASKS_HOW.opens(question) and not dangles(question):
        return question
    return found[found.lastindex or 0] if found else ""


def holds_a_choice(words: str) -> bool:
    return len(words.split()) <= 4 * _LONGEST_OPTION and _OR.within(words)
