"""The text that agents are told. A memory is one line of it, and can neither start another nor close the tag.

The recall hook imports this, so it imports the standard library only.
"""

import time
from _collections_abc import Iterable, Sequence
from itertools import islice

# Codex cuts the middle out of more than 10,000 bytes.
MAX_BYTES = 9_500
_LONGEST_STATEMENT = 500
_ITEMS_TRIED = 400
_SHORT_ID_DIGITS = 8
DEFAULT_CHARACTERS = 5500
"""Room for about fifty short rules."""
PINNED = 2
"""The weight of a pin. A rule that agents are known to miss has 1, and any other 0."""
_JOINERS = "\u200c\u200d\ufe0f"
_TAG = "carpeos-memory"

_BRIEF_OPENING = "The user's earlier words, recalled by CarpeOS. Follow them unless the user now says otherwise."
_REMINDER_OPENING = "The user's earlier words that may bear on this prompt, recalled by CarpeOS."
_REQUEST = "When the user settles something lasting, call memory_propose_claim with their exact words as `quote`."
_HEADINGS = {"constraint": "Constraints:", "preference": "Preferences:", "decision": "Decisions:"}
_OTHER_HEADING = "Also:"

Limits = tuple[str | None, str | None, Sequence[str]]
"""The one branch and the one folder that a rule is for, and the branches on which it is replaced."""
Placing = tuple[int, Limits | None, int, Sequence[str]]
"""An item's number, limits, weight and bearings: all that it takes to order it for a session."""


class Item:
    """One memory. `said_at` is when it was last said, in epoch seconds; `remark` qualifies whose words they are."""

    def __init__(
        self,
        id: str,
        kind: str,
        said_at: float,
        statement: str,
        remark: str,
        session: str | None,
        limits: Limits | None = None,
        weight: int = 0,
        bearings: Sequence[str] = (),
    ) -> None:
        self.id = id
        self.kind = kind
        self.said_at = said_at
        self.statement = statement
        self.remark = remark
        self.session = session
        self.limits = limits
        self.weight = weight
        self.bearings = bearings


def applies(limits: Limits | None, current_branch: str | None, folder: str | None) -> bool:
    """Whether a rule holds in a session. One at the root works in every folder."""
    branch, path, replaced_on = limits or (None, None, ())
    here, there = f"{folder or ''}/".lstrip("/"), f"{path or ''}/".lstrip("/")
    is_on_its_branch = branch in (None, current_branch) and current_branch not in replaced_on
    return is_on_its_branch and (here.startswith(there) or there.startswith(here))


def placings_of(items: Iterable[Item]) -> list[Placing]:
    numbered = ((number, each.limits, each.weight, each.bearings) for number, each in enumerate(items))
    return [each for each in numbered if any(each[1:])]


def order_for(count: int, placings: Iterable[Placing], branch: str | None, folder: str | None) -> list[int]:
    """The numbers of the items that hold in a session. Among equals, what bears on its branch or folder leads."""
    ranks = dict.fromkeys(range(count), (0, False))
    for number, limits, weight, bearings in placings:
        if applies(limits, branch, folder):
            is_near = branch in bearings or any(folder and applies((None, each, ()), None, folder) for each in bearings)
            ranks[number] = (weight, is_near)
        else:
            del ranks[number]
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


class Told:
    """A text to inject, empty when there is nothing to say, and the ids of the memories in it."""

    def __init__(self, text: str = "", ids: Iterable[str] = ()) -> None:
        self.text = text
        self.ids = list(ids)


def brief_of(items: Iterable[Item], total: int, characters: int, *, with_request: bool = True) -> Told:
    """As many of the `total` memories as fit in `characters`, counting all the text. Only pins may overrun it."""
    frame = wrapped([_BRIEF_OPENING, *_HEADINGS.values(), _OTHER_HEADING, _left_out(total), _REQUEST])
    shown = _fitting(islice(items, _ITEMS_TRIED), characters - len(frame), MAX_BYTES - len(frame))
    if not shown or not characters:
        return Told()
    lines = [_BRIEF_OPENING]
    for heading in (*_HEADINGS.values(), _OTHER_HEADING):
        section = [item for item in shown if _HEADINGS.get(item.kind, _OTHER_HEADING) == heading]
        if section:
            lines += [heading, *map(_line, sorted(section, key=lambda item: -item.said_at))]
    if len(shown) < total:
        lines.append(_left_out(total - len(shown)))
    return Told(wrapped([*lines, _REQUEST] if with_request else lines), (item.id for item in shown))


def reminder_of(items: Iterable[Item]) -> Told:
    room = MAX_BYTES - len(wrapped([_REMINDER_OPENING]))
    shown = _fitting(items, room, room)
    return Told(wrapped([_REMINDER_OPENING, *map(_line, shown)]), (item.id for item in shown)) if shown else Told()


def _fitting(items: Iterable[Item], characters: int, size: int) -> list[Item]:
    fitting = []
    for item in items:
        line = f"{_line(item)}\n"
        if (len(line) <= characters or item.weight == PINNED) and len(line.encode()) <= size:
            fitting.append(item)
            characters -= len(line)
            size -= len(line.encode())
    return fitting


def _line(item: Item) -> str:
    remarks = ", ".join(filter(None, (inert(item.remark), short_id(item.id))))
    return f"- {day_of(item.said_at)}: {inert(item.statement)} ({remarks})"


def day_of(seconds: float) -> str:
    from carpeos.domain.undated import UNDATED, is_undated  # Not before each tool call.

    return UNDATED if is_undated(seconds) else time.strftime("%Y-%m-%d", time.localtime(seconds))


def short_id(an_id: str) -> str:
    return an_id[: an_id.find("_") + 1 + _SHORT_ID_DIGITS]


def inert(statement: str, longest: int = _LONGEST_STATEMENT) -> str:
    text = " ".join(statement.split())
    if len(text) > longest:
        text = f"{text[:longest]}… [cut; memory_get has the rest]"
    # `List<T>` and `a < b` stay as they are; a closing tag, ours or the host's own, does not.
    first, *rest = visible(text).split("<")
    return first + "".join(("&lt;" if _opens_a_reserved_tag(part) else "<") + part for part in rest)


def visible(text: str) -> str:
    """Without the characters that a model reads and a person cannot see. Joiners stay in the scripts that need them."""
    if text.isascii() and text.isprintable():
        return text
    kept = [" "]
    for character in text:
        if character in _JOINERS or _is_filler(character):
            if character in _JOINERS and not kept[-1].isascii() and kept[-1] not in _JOINERS:
                kept.append(character)
        elif character.isprintable():
            kept.append(character)
    return "".join(kept[1:])


def _is_filler(character: str) -> bool:
    """Printable by Unicode's tables, and yet blank."""
    return character in "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0" or any(
        first <= character <= last
        for first, last in (("\ufe00", "\ufe0e"), ("\u180b", "\u180f"), ("\U000e0100", "\U000e01ef"))
    )


def _opens_a_reserved_tag(after_bracket: str) -> bool:
    return after_bracket.lstrip().lower().startswith(("/", _TAG, "system"))


def _left_out(count: int) -> str:
    return f"{count} more left out; memory_search finds them."


def wrapped(lines: list[str]) -> str:
    return "\n".join([f"<{_TAG}>", *lines, f"</{_TAG}>"])
