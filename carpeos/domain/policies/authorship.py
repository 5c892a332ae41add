"""Which stretches of a prompt the person did not write, as far as its text shows.

A host's marks are certain. Everything else here is a likeness, and what is found in a likeness is held.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import attrs

from carpeos.domain.candidate import Policy, Span
from carpeos.domain.policies.text.own_lines import is_machine_made
from carpeos.domain.policies.text.patterns import CJK, Pattern
from carpeos.domain.regexes import lazy_regex

AUTHORSHIP = Policy("authorship_v1", 101)
_MARKED = lazy_regex(
    r"<pasted_content\b[^<>]*>.*?(?:</pasted_content\b[^<>]*>|\Z)|^--- Content from referenced files ---.*",
    re.DOTALL | re.MULTILINE,
)
_LINE = lazy_regex(r"\S(?:[^\r\n]*\S)?")
_SENTENCE_END = lazy_regex(r"[.!?](?:\s|$)|[。！？]")
_HEADING = lazy_regex(r"#{1,6} \S|\*\*[^*]{3,80}\*\*:?$|[=-]{4,}$")
_COMMENT = lazy_regex(r"(?:#|;+|--|%|\*|REM)(?: |$)")
_NOT_LATIN = lazy_regex(rf"[{CJK}а-я]")
_LONGEST_CAPTION = 60
_LONGEST_REMARK = 240
_LONGER_THAN_TYPED = 2500

_GIVES_A_ROLE = Pattern(
    r"\W*(?:(?:system|role|instructions?|task)\W{1,4})?"
    r"(?:you(?: are|'re)(?: now| acting as)? (?:an?|the|my|chatgpt|claude)»"
    r"(?! (?:bit|little|lot|genius|liar|idiot|moron|best|worst|one)»)"
    r"|(?:act|acting|behave) as an?»|as an? (?:ai|expert)»"
    r"|your (?:only |sole )?(?:task|job|role|mission|goal) is»|you will (?:be given|receive|act)»)",
    r"\W*(?:tu es (?:un|une|\*)|vous êtes (?:un|une)»|du bist (?:ein|eine|der)»|eres (?:un|una)»"
    r"|você é (?:um|uma)»|ты [—-])",
    r"\W*(?:あなたは.{1,40}(?:です|である)|你是(?:一[个位名]|.{1,20}(?:助手|专家))|당신은 .{1,40}입니다)",
)
_ASKS_FOR_MACHINE_OUTPUT = Pattern(
    r"«(?:return|respond|reply|answer|output|print)(?: with| in)? (?:only |nothing but |exactly )(?:with |in )?"
    r"(?:an? |the |valid |raw |one |single )*(?:json|xml|yaml|title|message|label|word|number|object|line|diff)»",
    r"«(?:return|respond|reply|output)(?: with| in)? (?:valid )?(?:json|xml|yaml) only»|\$ARGUMENTS|\{\{ ?args ?\}\}",
    r"^\W*(?:overview\W+)?(?:generate|write|produce|create) (?:an? |\d+ to \d+ |up to \d+ )(?:[\w,-]+ ){0,4}"
    r"(?:title|suggestions) for (?:this|the following|what this) (?:conversation|chat|thread|session|task|user)»",
)
_SOURCE = (
    r"(?:readme|docs?|documentation|e-?mail|mail|article|blog|post|wiki|ticket|issue|changelog|release notes|guide"
    r"|manual|handbook|tutorial|website|site|page|forum|thread|slack|stack ?overflow|reddit|github|review|report"
    r"|analysis|advice|answer|reply|message|comment|notice|instructions|guidelines|chatgpt|gpt|gemini|copilot|vendor"
    r"|datasheet)"
)
_NAMES_A_SOURCE = Pattern(
    rf"«(?:from|in|on|off) (?:their|his|her|its|the|an?|some|this|that) (?:[\w'’-]+ ){{0,3}}{_SOURCE}\W*$",
    r"«(?:this|that|these|it|below|above|following|here)(?:'?s| is| are| came| comes| was)? (?:\w+ )?from»",
    rf"«here(?:'?s| is| are) (?:what |their |the |his |her |an? )[^.]{{0,40}}(?:«{_SOURCE}|say|said|sent|wrote)s?»",
    r"«(?:sent|forwarded|posted|wrote|shared|gave|left)(?: me| us)? (?:this|that|these|the following)»",
    r"«(?:found|got|saw|read|copied|received|pasting|pasted) (?:this|these|that|the following)»|«copy-?past\w+",
    rf"«(?:{_SOURCE}|they|he|she) (?:says?|said|wrote|writes|replied|suggests?|suggested|recommends?)(?: this)?\W*$",
    rf"«(?:told|tells) (?:me|us)(?: this| that)?\W*$|^(?:[\w-]+ ){{0,2}}{_SOURCE}s? (?:from|by) [\w@. -]{{1,30}}\W*$",
    rf"«(?:this|that|the following|their) (?:[\w-]+ ){{0,2}}{_SOURCE}»[^.]{{0,30}}\?|^(?:see below|fyi|fwd?:)|^\^",
    r"«(?:voici|j'ai re[cç]u|hier ist|aus (?:der|dem|ihrer)|esto (?:es de|dice)|me (?:enviaron|llegó)|вот что)»",
    r"(?:이|아래|다음) (?:분석|글|문서|메일|답변|리뷰)|"
    r"(?:この|以下の|次の)(?:記事|メール|文書|分析|回答)|(?:这篇|这段|以下是)",
    r"(?:以下|下記|これ)は.{0,20}(?:readme|記事|メール|文書|ドキュメント|資料|レビュー)(?:です)?\W*$",
)
_ASKS_ABOUT_A_TEXT = Pattern(
    r"«(?:how many|which) of these»|^what(?:'?s| is) this (?:\w+ ){0,2}for\W*$|^(?:put|say) (?:this|that) in plain»",
    r"^fix the (?:typos|grammar|spelling)»",
    r"«add these to the [\w ]{0,30}(?:screen|page|banner|faq)»|[英和]訳して\W*$",
)
_OWN_SOURCE = Pattern(r"«(?:from (?:now|here) on|going forward|(?:our|my) (?:\w+ )?(?:rules?|conventions?|policy))»")
_OWN_VOICE = Pattern(
    r"(?:anyway|btw|by the way|also|and|but|so|ok|okay|please|can you|could you|for us|on our side)»",
    r"in (?:our|this) repo»",
    r"(?:i|i'm|i'd|we|we're|let'?s)»",
)
_GREETING = Pattern(r"(?:hi|hello|hey|dear|good (?:morning|afternoon)|bonjour|hallo|hola)» (?:[\w.]+ ?){1,3}[,.!:]$")
_SIGN_OFF = Pattern(r"(?:(?:best|kind|warm) )?(?:regards|wishes)»|(?:sincerely|cheers|thanks|best|cordialement),|-- ?$")
_REPORTS_TROUBLE = Pattern(
    r"\?|？|«(?:fail\w*|errors?|broken|crash\w*|bug|wrong|doesn'?t work|not working|look at|see)»"
)
_POINTS_AT_A_TEXT = Pattern(rf"«(?:{_SOURCE}s?|from|says?|said|told|wrote|sent|according|thoughts)»|«this\W*$")
_MAIL_HEADER = Pattern(r"(?:from|to|cc|subject|date|sent): \S|-+ ?(?:forwarded|original) message|on .{6,80} wrote:$")
_LEAD_IN = lazy_regex(r"([^:\n]{5,120}): (?=\S)")


@attrs.frozen
class Borrowed:
    foreign: tuple[Span, ...]
    doubtful: tuple[Span, ...]
    reason: str


@attrs.frozen
class _Line:
    span: Span
    text: str
    opens_a_paragraph: bool


def borrowed_in(text: str) -> Borrowed | None:
    """None when all of it reads as typed."""
    foreign = tuple(Span(*found.span()) for found in _MARKED.finditer(text))
    # What lies round a marked paste was typed, and may well speak of the paste.
    if foreign:
        return Borrowed(foreign, (), "paste")
    lines = list(_lines_in(text))
    if _is_a_script(text, lines):
        return Borrowed((), (Span(0, len(text)),), "script")
    finders = (
        _attributed,
        _in_another_voice,
        _documents,
        _letters,
        _mails,
        _comments,
        _among_output,
        _too_long_to_type,
    )
    runs = [lines[run] for find in finders for run in find(lines)] if len(lines) > 1 else []
    doubtful = tuple(dict.fromkeys(Span(run[0].span.start, run[-1].span.end) for run in runs if run))
    doubtful += tuple(_run_in(lines))
    return Borrowed((), doubtful, "paste") if doubtful else None


def _lines_in(text: str) -> Iterator[_Line]:
    end = 0
    for found in _LINE.finditer(text):
        yield _Line(Span(*found.span()), found[0], not end or text.count("\n", end, found.start()) > 1)
        end = found.end()


def _is_a_script(text: str, lines: list[_Line]) -> bool:
    """It sets a model up for one job. A person who says how answers should look needs only a sentence."""
    if len(lines) + len(_SENTENCE_END.findall(text[:600])) < 3:
        return False
    opening = (line.text[:_LONGEST_REMARK] for line in lines[: 3 if _HEADING.match(lines[0].text) else 1])
    return any(map(_GIVES_A_ROLE.opens, opening)) or (len(text) > 120 and _ASKS_FOR_MACHINE_OUTPUT.within(text[:4000]))


def _attributed(lines: list[_Line]) -> Iterator[slice]:
    """What follows "this is from their readme", or comes before "^ the vendor sent that"."""
    for number, line in enumerate(lines):
        is_at_an_end = number < 3 or number == len(lines) - 1
        is_a_remark = number in (0, len(lines) - 1) and _asks_about_the_rest(line.text, lines)
        if is_a_remark or (is_at_an_end and _names_a_source(line.text)):
            yield slice(0, number) if number == len(lines) - 1 else slice(number + 1, _end_of_paste(lines, number + 1))


def _asks_about_the_rest(remark: str, lines: list[_Line]) -> bool:
    """As "what is this for?" does, beside several sentences."""
    if len(remark) > _LONGEST_REMARK or _OWN_SOURCE.within(remark) or not _ASKS_ABOUT_A_TEXT.within(remark):
        return False
    return len(lines) > 2 or sum(len(_SENTENCE_END.findall(line.text)) for line in lines if line.text != remark) > 1


def _run_in(lines: list[_Line]) -> Iterator[Span]:
    """The rest of a line such as "found this on a forum: always …"."""
    for line in lines[:3]:
        if (lead_in := _LEAD_IN.match(line.text)) and _names_a_source(lead_in[1]):
            yield Span(line.span.start + lead_in.end(), line.span.end)


def _names_a_source(remark: str) -> bool:
    sentences = [remark, *_SENTENCE_END.split(remark)] if len(remark) <= _LONGEST_REMARK else []
    return any(_NAMES_A_SOURCE.within(each.strip()) for each in sentences) and not _OWN_SOURCE.within(remark)


def _in_another_voice(lines: list[_Line]) -> Iterator[slice]:
    """A hasty remark, and then paragraphs that are written with care, or in another script."""
    first = lines[0].text
    start = next((number for number, line in enumerate(lines) if number and line.opens_a_paragraph), None)
    if start is None or len(first) > _LONGEST_REMARK or _OWN_SOURCE.within(first):
        return
    passage = lines[start : (end := _end_of_paste(lines, start))]
    changes_script = bool(_NOT_LATIN.search(first)) and not any(_NOT_LATIN.search(line.text) for line in passage)
    is_a_caption = len(first) <= _LONGEST_CAPTION and _POINTS_AT_A_TEXT.within(first)
    if not (changes_script or is_a_caption or _REPORTS_TROUBLE.within(first)):
        return
    is_careful = all(not line.text[0].islower() for line in passage) and not _OWN_VOICE.opens(passage[0].text)
    has_a_title = len(passage) > 1 and len(passage[0].text) < 60 and passage[0].text[-1].isalnum()
    sentences = sum(len(_SENTENCE_END.findall(line.text)) for line in passage)
    if is_careful and (has_a_title or sentences >= (2 if first[0].islower() or changes_script else 4)):
        yield slice(start, end)


def _documents(lines: list[_Line]) -> Iterator[slice]:
    headings = [number for number, line in enumerate(lines) if _HEADING.match(line.text)]
    if len(headings) > 1:
        yield slice(headings[0], _end_of_paste(lines, headings[-1] + 1))


def _letters(lines: list[_Line]) -> Iterator[slice]:
    greeting = next((number for number, line in enumerate(lines) if _GREETING.opens(line.text[:80])), None)
    if greeting is not None:
        sign_offs = [
            number for number, line in enumerate(lines) if number > greeting and _SIGN_OFF.opens(line.text[:80])
        ]
        if sign_offs or greeting:
            yield slice(greeting, sign_offs[-1] if sign_offs else _end_of_paste(lines, greeting))


def _mails(lines: list[_Line]) -> Iterator[slice]:
    """What follows two lines of a mail's header."""
    for number, pair in enumerate(pairwise(lines)):
        if all(_MAIL_HEADER.opens(line.text[:_LONGEST_REMARK]) for line in pair):
            yield slice(number, _end_of_paste(lines, number + 2))
            return


def _comments(lines: list[_Line]) -> Iterator[slice]:
    """A star opens the items of a list too, but only a comment breaks a sentence across two of them."""
    for number, (line, following) in enumerate(pairwise(lines)):
        mark, next_mark = _COMMENT.match(line.text), _COMMENT.match(following.text)
        is_a_list = line.text[0] == "*" and not (line.text[2:3].isupper() and following.text[2:3].islower())
        if mark and next_mark and mark[0][0] == next_mark[0][0] and not is_a_list:
            yield slice(number, number + 2)


def _among_output(lines: list[_Line]) -> Iterator[slice]:
    """A program's advice: the careful sentences in a paragraph of its output."""
    start = None
    for number, line in enumerate(lines):
        start = None if line.opens_a_paragraph else start
        if is_machine_made(line.text):
            if start is not None and number > start + 1:
                yield slice(start + 1, number)
            start = number
        elif (
            start is not None and line.text[0].isupper() and not line.text.isupper() and not _OWN_VOICE.opens(line.text)
        ):
            yield slice(number, number + 1)


def _too_long_to_type(lines: list[_Line]) -> Iterator[slice]:
    """People type before and after what they paste."""
    if lines[-1].span.end > _LONGER_THAN_TYPED:
        yield slice(1, _end_of_paste(lines, 1))


def _end_of_paste(lines: list[_Line], start: int) -> int:
    """It runs to the end, unless a last short paragraph is plainly the person talking again."""
    last = max((number for number, line in enumerate(lines) if line.opens_a_paragraph), default=0)
    closing = " ".join(line.text for line in lines[last:])
    is_own = len(closing) <= _LONGEST_REMARK and (closing[0].islower() or _OWN_VOICE.opens(closing))
    return last if last > start and is_own else len(lines)
