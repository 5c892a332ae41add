"""A project's compiled rules, and what the agent and the person are told when a call goes against one."""

from _collections_abc import Iterator, Sequence

from carpeos import quick_json
from carpeos.app.context.brief import Item, day_of, inert, short_id, wrapped
from carpeos.domain.shortening import shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from carpeos.app.context.guard.acts import Act

_MOST_SHOWN = 5
_LONGEST_NOTICE = 100
_ONCE = (
    "Do it the way that the rule asks. If the rule does not apply to this call, or the user has since asked for it, "
    "make the same call again and it will not be stopped."
)
_FINAL = (
    "The user has made this refusal final, so do not repeat the call or reach its effect another way. "
    "If it has to be done, tell them."
)
_REMINDED = "If the rule applies to this call, tell the user, and keep to the rule from here on."
_LONGEST_SOURCE = 40


class Breach:
    """A rule that a call goes against. `who` said it, where that is not the user."""

    def __init__(self, item: Item, who: str | None, *, is_final: bool) -> None:
        self.item = item
        self.who = who
        self.is_final = is_final


class Rulebook:
    """A header line, then a rule a line: its needles, a tab, and the rule with its bans."""

    def __init__(self, content: bytes) -> None:
        first, _, self._rules = content.decode().partition("\n")
        self.header = quick_json.loads(first)

    @property
    def is_empty(self) -> bool:
        return not self._rules

    def may_ban(self, actions: set[str], text: str) -> bool:
        """Whether a rule on one of these actions has a needle in the text. Most calls on a file stop here."""
        return any(actions.intersection(ban[0]) for *_, bans in self._rows_for(text) for _, ban in bans)

    def broken_by(self, acts: "Sequence[Act]") -> Iterator[Breach]:
        from carpeos.app.context.guard.matching import is_banned, is_within, text_of

        for fields, who, scope, bans in self._rows_for(text_of(acts)) if acts else ():
            item = Item(*fields)
            denials = [
                deny
                for deny, ban in bans
                for act in acts
                if is_banned(act, *ban) and is_within(act, item.limits, is_personal=scope == "personal")
            ]
            if denials:
                yield Breach(item, who, is_final=any(denials))

    def _rows_for(self, text: str) -> "Iterator[Any]":
        for line in self._rules.split("\n") if self._rules else ():
            needles, _, row = line.partition("\t")
            if any(map(text.__contains__, needles.split(" "))):
                yield quick_json.loads(row)


def reason_for(breaches: Sequence[Breach], *, is_refused: bool) -> str:
    """For the agent."""
    opening = "CarpeOS stopped this call before it ran. It goes" if is_refused else "CarpeOS: this call went"
    closing = _FINAL if any(each.is_final for each in breaches) else _ONCE if is_refused else _REMINDED
    rules = "a standing rule" if len(breaches) == 1 else "standing rules"
    return wrapped([f"{opening} against {rules}:", *map(_line, breaches[:_MOST_SHOWN]), closing])


def short_reason_for(breaches: Sequence[Breach], room: int) -> str:
    """A refusal for a host that cuts a longer one. The rule gives way, so that the agent still learns what to do."""
    opening = f"CarpeOS stopped this call. Rule from {inert(breaches[0].who or 'the user')[:_LONGEST_SOURCE]}: "
    closing = " Only the user can lift it." if breaches[0].is_final else " If it does not apply here, repeat the call."
    statement, left = inert(breaches[0].item.statement), room - len(opening) - len(closing)
    return opening + shortened(statement, left) + closing


def notice_for(breaches: Sequence[Breach], *, is_refused: bool) -> str:
    """For the person."""
    first = breaches[0]
    shown = shortened(inert(first.item.statement), _LONGEST_NOTICE)
    done = "refused a call" if first.is_final else "stopped a call once" if is_refused else "noticed a call"
    return f'CarpeOS {done} for the rule "{shown}" (`carpeos guard {short_id(first.item.id)}`).'


def _line(breach: Breach) -> str:
    item = breach.item
    remarks = ", ".join(filter(None, (inert(item.remark), short_id(item.id))))
    return f"- From {inert(breach.who or 'the user')}, {day_of(item.said_at)}: {inert(item.statement)} ({remarks})"
