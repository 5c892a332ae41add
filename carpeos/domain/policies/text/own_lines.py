"""Which lines of a turn the person wrote themselves, as opposed to code, logs and pasted passages."""

import re
from collections.abc import Iterator

from carpeos.domain.candidate import Span
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations, blanked, quotations
from carpeos.domain.regexes import lazy_regex

_LINE = lazy_regex(r"[^\r\n]+")
_PARAGRAPH_BREAK = lazy_regex(r"\n[ \t\r]*\n")
_BLOCK_OPENER = lazy_regex(r'```|~~~|"""|<!--|/\*(?=[\s*])|<([A-Za-z][\w-]{1,40})(?: [^<>\n]{0,200})?>')
_BLOCK_CLOSERS = {"<!--": "-->", "/*": "*/"}
_BULLET = lazy_regex(
    r"[ \t]*(?:(?:[-*+•–]|\d{1,2}[.)]|\(?[a-zA-Z1-9]\)|#{1,6})[ \t]+(?:\[[ xX]\][ \t]+)?|[・●]|\d{1,2}[、）])?"
    r"(?:\[Image #\d+\][ \t]*)*"
)
_LINE_SAMPLE = 400
_LEAD_IN_REACH = 120

_MACHINE_LINE = Pattern(
    r"[>|│┃╭╰├└⎿⏺✓✔✗✘×❯➜]|\$ |PS [A-Z]:|//|@@ |(?:old|new|before|after): |\+\+\+ |--- \S|diff --git"
    r"|\[(?:image|pasted|request interrupted)",
    r"\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|\[?\d\d:\d\d:\d\d|\[\d\d?:\d\d(?: ?[ap]m)?\]|\d+ *[|│→]",
    r"(?-i:\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|TRACE|FAIL|FAILED|PASS|CRITICAL|NOTICE)\b)|(?-i:E {2,})",
    r"(?:uncaught |unhandled )?[\w.]{0,60}(?:error|exception|warning)(?: ?\[[\w-]+\]| [a-z]{1,3}\d+)?:",
    r"(?:fatal|panic|hint|remote|caused by|usage|stderr|stdout|deprecated|deprecation):|npm (?:err|warn|notice)",
    r"traceback \(|file \"|at \S+ \(|at \S+:\d|[\w./\\-]+\.\w{1,4}:\d+[:\s]|\d+:\d+ +(?:error|warning)",
    r"\[[\w:./-]{2,30}\] |[\w.-]+@[\w.-]+[: ]\S* ?[$%#] |(?:from|to|cc|subject|dom path|html element):",
    r"(?-i:(?:const|let|var) \w+ ?[=:]|(?:def|func|fn|function) \w+\(|class \w+[:(]|from [\w.]+ import |#include)",
    r"""(?-i:import [\w.]+$|import .{1,80} from ['"])|[\w.\[\]]+ ?[-+:]?= ?\S+$|"[\w-]+": |</?\w+[^<>]*>$""",
)
_CODE_ENDING = lazy_regex(r"(?:[{}\[(]|[)\]}'\"];|=>|\),)$")
_SYMBOL = lazy_regex(r"[{}\[\]<>=;|\\$^&()]")
_LETTERS = lazy_regex(r"[^\W\d_]")

_DOCUMENT = (
    r"(?:blog|post|article|e-?mail|message|thread|readme|docs?|documentation|guide|guidelines|comment|review|feedback"
    r"|ticket|issue|text|paragraph|passage|excerpt|snippet|transcript|tweet|page|changelog|notes|reply|response|answer"
    r"|draft|prompt|letter|sentence|policy|spec|wiki|handbook|manual|copy)"
)
_REWORKING = (
    r"«(?:summari[sz]e|summary of|translate|proofread|rephrase|reword|paraphrase|critique|fact-?check|tl;?dr"
    r"|(?:fix|check) the (?:grammar|spelling|typos)"
    r"|(?:draft|write) an? (?:\w+ )?(?:reply|response|answer|no) to(?= th(?:is|ese|at)»)"
    r"|res[uú]m[ea](?:me)?|trad[uú](?:c[ei](?:me)?|z|is)|résume|übersetze?|переведи)»"
    r"|要約|翻訳|訳して|요약|번역|总结|翻译"
)
_WORKS_ON_A_TEXT = Pattern(
    rf"(?:{_REWORKING})[^.]{{0,30}}«(?:this|these|that|the following|below|above)»|«(?:the|text|everything) above»",
    rf"«(?:this|these|that|following) (?:\w+ ){{0,2}}(?:{_DOCUMENT}|chat|advice|quote)s?»[^.]{{0,40}}"
    r"(?:\?|«(?:into|below)»)",
    r"«what do you (?:think|make) of (?:this|these|the following)»"
    r"|«(?:thoughts on|is) (?:this|that)(?: good)? (?:advice|true|right)»",
    r"(?:以下|次|この|これ(?!から)|上記).{0,12}(?:要約|翻訳|訳して)|(?:다음|아래|이|위) .{0,12}(?:요약|번역)"
    r"|(?:总结|翻译).{0,4}(?:下面|以下|这|上面)",
)
_DOCUMENT_LEAD_IN = Pattern(
    _REWORKING,
    r"«(?:rewrite|review|explain|improve|polish|edit|shorten|read|look at|check out|mean|interpret|reply to"
    r"|respond to)»[^:]{0,20}«(?:this|these|following)»",
    r"«(?:this|these)»[^:]{0,20}«(?:mean|from)»|«(?:example|sample|placeholder|for instance)»"
    r"|«(?:add|insert|print|display|use|with) (?:this|the following) (?:\w+ )?"
    r"(?:text|line|sentence|copy|message|string)",
    r"«(?:says?|said|wrote|writes|reads|replied|sent(?: me| us)?|posted|suggest(?:s|ed)|told me|claims|states)»"
    r"(?: this| the following)?\W*$",
    r"«(?:here(?:'?s| is| are)|this is|this|from|pasted?|pasting|found|read|got|their|his"
    rf"|her)»[^:]{{0,40}}«{_DOCUMENT}»",
    r"^(?!(?:i|we) )\S+ commented»|^reviewer \d|«(?:headline|tagline|slogan):|(?:文案|文言)(?:改成|改为)[:：]",
    r"«(?:according to|copied from|pasted|quote|forwarded|fwd|what do you (?:think|make) of)»",
    r"«(?:dice|dit|schreibt|пишет)»|記事|書いてあ|文章|写道",
)
_OUTPUT_LEAD_IN = Pattern(
    r"«(?:errors?|warnings?|logs?|output|trace|traceback|exception|console|terminal|stdout|stderr|prints?|printed)»"
    r"(?: \w+){0,2}\W*$",
    r"«(?:getting|got|get|seeing|see|shows?|fails with|failed with|complains)(?: this| these| the following)?\W*$",
    r"(?:エラー|ログ|에러|오류|로그|报错|错误|日志)[^:：]{0,12}[:：]$",
)
_OWN_LEAD_IN = Pattern(
    r"«(?:i|we)(?:'ve| have)? (?:just |already )?(?:said|say|wrote|told you)»",
    r"«(?:rules?|conventions?|decisions?|policy|preferences?) (?:for|here|from now|going)»"
    r"|«(?:our|my|new) (?:\w+ )?(?:rules?|policy)»",
    r"^(?:for|about|on|regarding|re) |«(?:from now on|from here on|going forward|always|never)»",
)
_COLON = lazy_regex(r":(?![!#-~])|：")
_SENTENCE_BREAK = lazy_regex(r"[.!?]\s|[。！？]")
_BACK_TO_CHAT = Pattern(r"\s*(?:anyway|btw|by the way|for us|on our side|ok|okay|so|please|can you|fix)»")


def own_lines(text: str) -> list[Span]:
    """The stretches of the text, none longer than a line, that the person wrote. List markers are left out."""
    visible = text
    for find in (_blocks, _quoted_passages, _introduced_passages, _worked_on_passage):
        # Line breaks, so that what was around a passage does not join up.
        visible = blanked(visible, find(visible), "\n")
    return [span for line in _LINE.finditer(visible) for span in _prose_in(line)]


def _blocks(text: str) -> Iterator[Span]:
    """Fences, comments and tagged blocks. A fence that is never closed runs to the end."""
    closed_tags = set(re.findall(r"</([\w-]{2,41})>", text))
    position = 0
    while opener := _BLOCK_OPENER.search(text, position):
        position, tag = opener.end(), opener[1]
        if tag and tag not in closed_tags:
            continue
        closer = f"</{tag}>" if tag else _BLOCK_CLOSERS.get(opener[0], opener[0])
        found = text.find(closer, position)
        if tag and found < 0:
            closed_tags.discard(tag)
            continue
        end = len(text) if found < 0 else found + len(closer)
        if not _is_inline(text, opener.start(), end):
            yield Span(opener.start(), end)
        position = end


def _is_inline(text: str, start: int, end: int) -> bool:
    """A short piece of markup in the middle of a sentence, such as "never use <b>bold</b> here"."""
    return end - start < 40 and "\n" not in text[start:end] and text[max(start - 2, 0) : start].strip().isalpha()


def _quoted_passages(text: str) -> Iterator[Span]:
    """Quotations that stand by themselves or span lines. A quoted name stays part of its sentence."""
    for quoted in quotations(text):
        inner = text[quoted.start + 1 : quoted.end - 1]
        before = text[max(quoted.start - 8, 0) : quoted.start].rstrip(" \t")
        after = text[quoted.end : quoted.end + 8].lstrip(" \t.")
        apart = before[-1:] in ("", "\n", ":", "：")
        wordy = inner.count(" ") >= 3 or (len(inner) >= 10 and not inner.isascii())
        whole = after[:1] in ("", "\r", "\n") or inner[-1:] in ".!?。"
        spans_lines = "\n" in inner and (apart or text[quoted.start] in "“«「『")
        if spans_lines or (apart and wordy and whole and text[quoted.start] != "`"):
            yield quoted


def _introduced_passages(text: str) -> Iterator[Span]:
    """What follows "Summarise this post:" or "I get this error:"."""
    position = 0
    while colon := _COLON.search(text, position):
        before = text[max(colon.start() - _LEAD_IN_REACH, position) : colon.end()].rpartition("\n")[2]
        lead_in, position = _SENTENCE_BREAK.split(before)[-1].strip(), colon.end()
        is_document = _DOCUMENT_LEAD_IN.within(lead_in)
        if (is_document or _OUTPUT_LEAD_IN.within(lead_in)) and not _OWN_LEAD_IN.within(lead_in):
            position = _passage_end(text, position, is_document=is_document)
            yield Span(colon.end(), position)


def _worked_on_passage(text: str) -> Iterator[Span]:
    """The rest of a turn whose first or last line asks, with no colon, to have "this" summarised or judged."""
    body, start = text.strip(), len(text) - len(text.lstrip())
    first, last = body.partition("\n")[0].rstrip(), body.rpartition("\n")[2]
    if "\n" not in body or "\n" * 8 in body:
        return  # One line, or the passage was marked off and is blanked already.
    if len(first) < _LEAD_IN_REACH and _WORKS_ON_A_TEXT.within(first):
        yield Span(start + len(first), _passage_end(text, start + len(first), is_document=True))
    elif len(last) < _LEAD_IN_REACH and _WORKS_ON_A_TEXT.within(last):
        yield Span(start, start + len(body) - len(last))


def _passage_end(text: str, start: int, *, is_document: bool) -> int:
    """Output ends with its paragraph; a document goes on until the person is plainly talking again."""
    if text.startswith("\n" * 8, start + text.startswith(" ", start)):
        return start  # What was introduced is a block or a quotation, and is blanked already.
    while start < len(text) and text[start].isspace():
        start += 1
    for gap in _PARAGRAPH_BREAK.finditer(text, start):
        if not is_document or _BACK_TO_CHAT.opens(text[gap.end() : gap.end() + 40]):
            return gap.start()
    return len(text)


def _prose_in(line: re.Match[str]) -> Iterator[Span]:
    bullet = _BULLET.match(line[0])
    marker = bullet[0] if bullet else ""
    words = line[0][len(marker) :].rstrip()
    is_indented = not marker.strip() and len(marker.expandtabs(4)) >= 4 and line.start() > 0
    if words and not is_indented and not is_machine_made(words):
        start = line.start() + len(marker)
        yield Span(start, start + len(words))


def is_machine_made(line: str) -> bool:
    if _MACHINE_LINE.opens(line[:_LINE_SAMPLE]):
        return True
    bare = blank_quotations(line[:_LINE_SAMPLE])
    letters = len(_LETTERS.findall(bare))
    if not letters:
        return len(line) > 4
    return bool(_CODE_ENDING.search(line[-2:])) or len(_SYMBOL.findall(bare)) > 4 + letters / 8
