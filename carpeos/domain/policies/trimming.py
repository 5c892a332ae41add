"""How much of a turn a reader is sent. Lengths are in UTF-8 bytes, which track tokens across languages."""

from collections.abc import Collection

from carpeos.domain.candidate import Exchange, Span
from carpeos.domain.policies.authorship import borrowed_in
from carpeos.domain.policies.text.assent import reply_in
from carpeos.domain.policies.text.sentences import sentences
from carpeos.domain.secrets import mask_secrets

GAP = "[…]"
_TYPED, _LIKE_A_PASTE, _SENTENCE = 3000, 300, 1500
_REPLY_START, _REPLY_END, _QUESTION_END = 200, 600, 1400
_SHORT_ANSWER = 40


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def own_words(text: str, keeping: Collection[Span] = ()) -> str:
    """The person's sentences, without code, logs and pastes. Of a long turn, its two ends and whatever is `keeping`."""
    borrowed = borrowed_in(text)
    foreign, doubtful = (borrowed.foreign, borrowed.doubtful) if borrowed else ((), ())
    own = [each for each in sentences(text) if not any(map(each.overlaps, foreign))]
    unsure = [each for each in own if any(map(each.overlaps, doubtful))]
    typed = sorted({*own} - {*unsure})
    start = _first(text, typed, _TYPED * 2 // 3)
    kept = {*start, *_first(text, typed[len(start) :][::-1], _TYPED // 3), *_first(text, unsure, _LIKE_A_PASTE)}
    kept.update(each for each in own if any(map(each.overlaps, keeping)))
    parts, end = [], 0
    for sentence in sorted(kept):
        parts += [_between(text[end : sentence.start]), _ends(sentence.of(text), _SENTENCE * 2 // 3, _SENTENCE // 3)]
        end = sentence.end
    # Turns that were stored by an earlier release were masked less well.
    return mask_secrets("".join([*parts, _between(text[end:])]).strip()) if kept else ""


def what_is_answered(exchange: Exchange) -> str:
    """The two ends of the assistant's turn, and more of it where the person may be answering it."""
    reply = " ".join(mask_secrets(exchange.previous or "").split())
    is_asked = any(mark in reply[-_REPLY_END:] for mark in "?？")
    answer = reply_in(exchange.text)
    is_answered = is_asked or size_of(exchange.text) < _SHORT_ANSWER or bool(answer and answer.agreement)
    return _ends(reply, _REPLY_START, _QUESTION_END if is_answered else _REPLY_END)


def closing_of(reply: str) -> str:
    """What is left to do is most often at the end."""
    return _ends(" ".join(mask_secrets(reply).split()), _REPLY_START, _QUESTION_END)


def _first(text: str, spans: list[Span], room: int) -> list[Span]:
    for count, span in enumerate(spans):
        if (room := room - min(size_of(span.of(text)), _SENTENCE)) < 0:
            return spans[:count]
    return spans


def _between(skipped: str) -> str:
    """Space and a list's numbers stay, since an answer may go by them."""
    is_layout = len(skipped.strip()) <= 4 and not any(map(str.isalpha, skipped))
    if not is_layout:
        return f" {GAP} "
    return "\n" + skipped.rpartition("\n")[2][-6:] if "\n" in skipped else skipped[-6:]


def _ends(text: str, start: int, end: int) -> str:
    raw = text.encode(errors="replace")
    if len(raw) <= start + end:
        return text
    return f"{raw[:start].decode(errors='ignore')} {GAP} {raw[-end:].decode(errors='ignore')}"
