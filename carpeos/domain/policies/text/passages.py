"""From a few words to the passage that says the whole thing, and no more than that."""

from bisect import bisect_left
from collections.abc import Sequence

import attrs

from carpeos.domain.candidate import Span
from carpeos.domain.policies.text import asides, mood
from carpeos.domain.policies.text.assent import reply_in
from carpeos.domain.policies.text.cues import CHANGED, NEGATION, is_marked_as_lasting
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations, quotations
from carpeos.domain.policies.text.references import dangles
from carpeos.domain.policies.text.sentences import clauses, sentences
from carpeos.domain.policies.text.tokens import content

LONGEST_SENTENCE = 700
_LONGEST_LIST = 30
_FRAME_REACH = 3

_POINTS_BACK = Pattern(
    r"«(?:that|it|them|those|these)(?:'s)?»|«this»(?! (?:repo|project|codebase|app))|«(?:eso|esto|das|ça|это|так)»",
    r"それ|これ(?!から)|そう|그거|그건|그렇게|이렇게|这样|那样|这个",
)
_OPENS_POINTING_BACK = Pattern(
    r"(?:it|that)(?:'?s| is| was| will| should| must| stays| goes)»|(?:they|those)(?:'re| are)»|this is»"
)
_SUBORDINATE = Pattern(r"(?:if|when|whenever|before|after|unless|once|since|because|for|in|on|as|given|from|going)»")
_ABOUT_US = Pattern(r"«(?:here|this (?:repo|project)|from now on)»")
_LEANS_ON_THE_LAST = Pattern(r"(?:but|because|so|then|or|not|which)»")


@attrs.frozen(kw_only=True)
class Passage:
    span: Span
    core: str
    """The clauses that were pointed at, with the heading that they stand under."""
    heading: str = ""
    """The line that introduces the list which the span is an item of, unless the span includes it."""
    doubt: str | None = None
    """The reason code for why the passage settles nothing."""


class Reading:
    """One turn, divided once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.sentences = sentences(text)
        self._ends = [sentence.end for sentence in self.sentences]

    def touched(self, span: Span) -> range:
        """The numbers of the person's own sentences that the span reaches into."""
        first = last = bisect_left(self._ends, span.start + 1)
        while last < len(self.sentences) and self.sentences[last].start < span.end:
            last += 1
        return range(first, last)

    def passage(self, number: int, pointed: Span) -> Passage:
        """The sentence less its asides, with whatever else it takes to understand it."""
        sentence = self.sentences[number]
        if sentence.end - sentence.start > LONGEST_SENTENCE:
            return Passage(span=sentence, core="", doubt="too_long")
        span = standing_part(self.text, sentence)
        span = span if span.overlaps(pointed) else sentence
        words, heading = span.of(self.text), self.heading(number)
        above = heading.of(self.text) if heading else ""
        doubt = self._quoted(sentence, pointed) or self._doubt(number, words, above)
        if heading and NEGATION.within(above):
            span, above = Span(heading.start, span.end), ""
        elif antecedent := self._antecedent(number, span):
            span = Span(antecedent.start, span.end)
            # "Never do that" rules on a question before it; "ok" leaves it a question.
            doubt = doubt or (None if is_marked_as_lasting(words) else mood.doubt_about(antecedent.of(self.text)))
        if asides.QUALIFICATION.opens(following := self._words(number + 1)) and self._joins(number):
            span = Span(span.start, self.sentences[number + 1].end)
            doubt = doubt or mood.doubt_about(following)
        return Passage(span=span, core=f"{above} {words}".strip(), heading=above, doubt=doubt)

    def heading(self, number: int) -> Span | None:
        """The line ending in a colon that the sentence is listed under."""
        for earlier in range(number - 1, max(number - _LONGEST_LIST, 0) - 1, -1):
            gap = self.text[self.sentences[earlier].end : self.sentences[earlier + 1].start]
            is_heading = self.text[self.sentences[earlier].end - 1] in ":："
            if len(gap) > 16 or (gap.count("\n") > 1 and not gap.strip() and not is_heading):
                return None
            if is_heading:
                return self.sentences[earlier] if self._words(earlier) else None
        return None

    def _words(self, number: int) -> str:
        sentence = self.sentences[number] if 0 <= number < len(self.sentences) else Span(0, 0)
        return sentence.of(self.text) if sentence.end - sentence.start <= LONGEST_SENTENCE else ""

    def _joins(self, number: int) -> bool:
        """Whether only space parts this sentence from the next."""
        return not self.text[self.sentences[number].end : self.sentences[number + 1].start].strip()

    def _quoted(self, sentence: Span, pointed: Span) -> str | None:
        start, end = pointed.start - sentence.start, pointed.end - sentence.start
        words = sentence.of(self.text)
        inside = (quoted for quoted in quotations(words) if quoted.start <= start and end <= quoted.end)
        return "not_own_words" if any(words[quoted.start] != "`" for quoted in inside) else None

    def _doubt(self, number: int, words: str, heading: str) -> str | None:
        if doubt := mood.doubt_about(asides.without_fillers(words)) or (heading and mood.doubt_about(heading)):
            return doubt
        following = self._words(number + 1)
        if mood.WITHDRAWAL.within(following):
            return "withdrawn"
        if mood.TEMPORARY.within(following) and not content(mood.TEMPORARY.removed_from(following)):
            return "one_turn"
        frame = [blank_quotations(self._words(earlier)) for earlier in range(number - _FRAME_REACH, number)]
        if any(mood.SUPPOSING.opens(sentence) for sentence in frame):
            return "hypothetical"
        return "reported" if mood.ELSEWHERE.within(frame[-1]) and not _ABOUT_US.within(words) else None

    def _antecedent(self, number: int, span: Span) -> Span | None:
        """The sentence before, when these words cannot stand without it."""
        skipped, earlier = self.text[self.sentences[number].start : span.start], self._words(number - 1)
        if not earlier or not self._joins(number - 1) or (skipped and not asides.FILLER.covers(skipped)):
            return None
        return self.sentences[number - 1] if content(earlier) and _is_dangling(span.of(self.text)) else None


def standing_part(text: str, sentence: Span) -> Span:
    """The sentence without fillers and one-off tasks at its ends. What could qualify the rest is kept."""
    parts = clauses(text, sentence)
    while len(parts) > 1 and _is_leading_aside(parts[0].of(text), text[parts[1].start : sentence.end]):
        del parts[0]
    while len(parts) > 1 and _is_trailing_filler(parts[-1].of(text)):
        del parts[-1]
    parts = parts[: _first_trailing_errand(text, parts)]
    return Span(parts[0].start, parts[-1].end) if parts else sentence


def says_nothing(words: str) -> bool:
    """Whether, alone, the words are about nothing: "never do that again", "option 2", "I changed my mind"."""
    reply = reply_in(words)
    if reply and reply.agreement and not reply.rest:
        return True
    if CHANGED.within(words) and not content(CHANGED.removed_from(words)):
        return True
    return not content(words) and (len(words.split()) < 3 or _POINTS_BACK.within(words))


def _is_dangling(words: str) -> bool:
    words = asides.without_fillers(words)
    if asides.QUALIFICATION.opens(words) or _OPENS_POINTING_BACK.opens(words):
        return True
    return says_nothing(words) or (len(content(words)) <= 1 and _POINTS_BACK.within(words))


def _is_leading_aside(clause: str, rest: str) -> bool:
    if asides.FILLER.covers(clause):
        return True
    is_errand = asides.ERRAND.opens(asides.without_fillers(clause)) and not _bears_on_the_rest(clause)
    is_a_rule = is_errand and is_marked_as_lasting(rest) and not _LEANS_ON_THE_LAST.opens(rest)
    return is_a_rule and not _is_dangling(rest) and not dangles(rest)


def _is_trailing_filler(clause: str) -> bool:
    """A closing "ok?" only asks to be heard, but "right?" asks whether it is so, and "no" may deny it."""
    return asides.FILLER.covers(clause) and not clause.lower().startswith(("right", "n", "y", "wait"))


def _first_trailing_errand(text: str, parts: Sequence[Span]) -> int:
    for number in range(1, len(parts)):
        kept, rest = text[parts[0].start : parts[number - 1].end], text[parts[number].start : parts[-1].end]
        is_unfinished = number == 1 and _SUBORDINATE.opens(kept)
        if not is_unfinished and _is_errand(kept, rest) and content(kept) and not is_marked_as_lasting(rest):
            return number
    return len(parts)


def _is_errand(kept: str, rest: str) -> bool:
    if asides.CHANGE_OF_SUBJECT.opens(rest):
        return not asides.CONDITION.within(rest)
    if mood.INTERROGATIVE.opens(rest):
        return is_marked_as_lasting(kept) and not mood.is_question(kept)
    if not asides.ERRAND.opens(rest):
        return False
    # After a ban, an order may be what to do in its place: "never edit the output, fix the generator".
    is_remedy = NEGATION.within(kept) and not asides.DEICTIC.within(rest)
    is_step = asides.CONDITION.within(kept.replace("instead", "")) or _bears_on_the_rest(rest)
    return not is_remedy and not is_step and not _continues_an_order(kept, rest)


def _continues_an_order(kept: str, rest: str) -> bool:
    return rest.lower().startswith(("and", "then")) and "always" in kept.lower() and not asides.DEICTIC.within(rest)


def _bears_on_the_rest(clause: str) -> bool:
    return is_marked_as_lasting(clause) or asides.CONDITION.within(clause) or NEGATION.within(clause)
