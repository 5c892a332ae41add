"""Writes a session's hand-off from its turns and tool records. It takes no model."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

import attrs

from carpeos.app.context.brief import inert
from carpeos.app.context.handoff import HandOff
from carpeos.app.reader_states import FINISHED, is_state_of_work
from carpeos.app.retired import standing_sentences, without_retired
from carpeos.app.sessions import is_a_request, summary_of
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence
from carpeos.domain.policies import loose_ends, work_state
from carpeos.domain.policies.discretion import has_any, private_in, private_names
from carpeos.domain.policies.failures import reads_as_failure
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.record import IN_FORCE
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.secrets import mask_announced
from carpeos.domain.shortening import shortened_line
from carpeos.domain.tool_record import Command, Edit, ToolRecord, tool_record_in

_ROOM = 1020
"""What the opening line leaves of a hand-off's length."""
_ROOM_FOR_THE_REPLY = 550
_TITLE_LENGTH = 110
_LONGEST_READ = 6000
_EXCHANGES_LOOKED_BACK = 4
_PROMPTS_OF_A_CHAT, _PROMPTS_FOR_A_SUBJECT = 2, 6
_FAREWELL, _ASIDE = 60, 200
"""The lengths of replies that say goodbye, and that leave the work as it stood."""
_SHORTEST_STATEMENT, _GAP = 100, 3
_NAME = lazy_regex(r"(?<!^)\b[A-Z][a-zà-ÿ]{2,}\b")
_MEMORY_ID = lazy_regex(r"\(?\b(?:obs|claim)_[0-9a-f]{6,}\)?")


@attrs.define(slots=False, eq=False)
class _Exchange:
    """A prompt and what followed it, less all that may not be repeated. Most are never read, so each part is lazy."""

    zone: Zone
    prompt: Evidence | None
    private_names: set[str]
    """Those of the whole session."""
    turns: list[Evidence] = attrs.Factory(list)

    @cached_property
    def request(self) -> str:
        if self.prompt is None:
            return ""
        said = (span.of(self.prompt.text) for span in standing_sentences(self.zone, self.prompt))
        return self.repeatable("\n".join(said), self.prompt)

    @cached_property
    def work(self) -> list[tuple[ToolRecord, Evidence]]:
        return [(record, turn) for turn in self.turns if (record := tool_record_in(turn))]

    @cached_property
    def statements(self) -> list[str]:
        """Of the assistant's last words."""
        last = next((turn for turn in reversed(self.turns) if turn.speaker == "assistant"), None)
        return loose_ends.statements_of(self.repeatable(last.text[-_LONGEST_READ:], last)) if last else []

    @property
    def is_answered(self) -> bool:
        spoken = [turn for turn in self.turns if turn.speaker == "assistant" or tool_record_in(turn)]
        return bool(spoken) and spoken[-1].speaker == "assistant" and not spoken[-1].text.endswith(":")

    @property
    def has_edits(self) -> bool:
        return any(isinstance(record, Edit) for record, _ in self.work)

    @property
    def has_loose_ends(self) -> bool:
        return any(map(loose_ends.tells_what_is_left, self.statements))

    @property
    def claims_to_be_finished(self) -> bool:
        return loose_ends.claims_to_be_finished(self.statements)

    @property
    def awaits_a_decision(self) -> bool:
        after_work = bool(self.work) or self.claims_to_be_finished
        return loose_ends.asks_for_a_decision(self.statements, after_work=after_work)

    @property
    def is_a_question(self) -> bool:
        return self.request.endswith(("?", "？")) or not is_a_request(self.request)

    def repeatable(self, text: str, turn: Evidence) -> str:
        """Without what is retracted, outdated or private. The answer to a confidence is as private as it is."""
        if self._private and self.prompt and self._private[0] == self.prompt.text:
            return ""
        text = without_retired(self.zone, text[:_LONGEST_READ], turn)
        names = self.private_names | {name for remark in self._private for name in _NAME.findall(f" {remark}")}
        lines = (line for line in text.splitlines() if not has_any(names, line))
        return _MEMORY_ID.sub("", mask_announced("\n".join(lines))).strip()

    @cached_property
    def _private(self) -> list[str]:
        text = self.prompt.text if self.prompt else ""
        return [span.of(text) for span in private_in(text)]


def handoff_of(zone: Zone, turns: Sequence[Evidence]) -> HandOff | None:
    """None for a session in which nobody typed."""
    session = summary_of(zone, turns)
    if session is None or session.scripted or not any(turn.speaker == "human" for turn in turns):
        return None
    spoken = [turn for turn in turns if not is_state_of_work(turn)]
    account = _Account(list(_exchanges(zone, spoken)), _summary_in(zone, turns))
    return HandOff(
        session.id,
        session.session_id,
        session.provider,
        session.branch,
        session.ended_at.timestamp(),
        account.state,
        _shown(account.first_request, _TITLE_LENGTH),
        account.lines(),
    )


def _summary_in(zone: Zone, turns: Sequence[Evidence]) -> str:
    """The reader's, unless the session has gone on. Its words are its own, so nothing can be taken out of them."""
    summary = next(filter(is_state_of_work, reversed(turns)), None)
    if summary is None or summary.recorded_at < turns[-1].said_at or zone.catalog().erased_in(summary.session):
        return ""
    cited = (row.record for turn in turns for row in zone.citing(turn.evidence_id))
    if any(each.private or each.status not in (*IN_FORCE, "held", "draft") for each in cited):
        return ""
    return _MEMORY_ID.sub("", without_retired(zone, summary.text, summary))


def _exchanges(zone: Zone, turns: Sequence[Evidence]) -> Iterator[_Exchange]:
    names = private_names(turn.text[:_LONGEST_READ] for turn in turns if turn.speaker == "human")
    exchange = _Exchange(zone, None, names)
    for turn in turns:
        if turn.speaker == "human":
            yield from [exchange] if exchange.prompt or exchange.turns else []
            exchange = _Exchange(zone, turn, names)
        else:
            exchange.turns.append(turn)
    yield exchange


class _Account:
    def __init__(self, exchanges: list[_Exchange], summary: str) -> None:
        self._exchanges, self._summary = exchanges, summary
        self._records = [record for each in exchanges for record, _ in each.work]
        self._closing = _closing(exchanges)
        after = exchanges[exchanges.index(self._closing) + 1 :]
        self._put_off = next((each.request for each in reversed(after) if loose_ends.puts_work_off(each.request)), "")
        last = exchanges[-1]
        self._is_cut_short = not last.is_answered and bool(last.work or (self._records and is_a_request(last.request)))
        steps = work_state.open_steps(self._records)
        # Agents often leave the last box unticked.
        self._steps = (
            [] if self._closing.claims_to_be_finished and all(step.state == "begun" for step in steps) else steps
        )
        self._failing = self._still_failing()

    @cached_property
    def first_request(self) -> str:
        return _subject(self._exchanges)

    @property
    def state(self) -> str:
        exchanges, closing = self._exchanges, self._closing
        has_edits = any(each.has_edits for each in exchanges)
        is_short = len(exchanges) <= _PROMPTS_OF_A_CHAT
        if is_short and not (has_edits or self._steps or self._failing) and all(e.is_a_question for e in exchanges):
            return "trivial"
        if self._summary and not self._failing:
            return "finished" if self._summary.startswith(FINISHED) else "unfinished"
        awaits_a_decision = (self._records or not is_short) and closing.awaits_a_decision
        is_left_open = closing.has_loose_ends or awaits_a_decision or self._put_off
        if self._failing or self._steps or self._is_cut_short or is_left_open:
            return "unfinished"
        return "finished" if self._records or closing.claims_to_be_finished else "trivial"

    def lines(self) -> list[str]:
        """The facts shrink until the assistant's last words have their room."""
        said = [self._summary] if self._summary else self._closing.statements
        label = "Where it stands, in a model's words" if self._summary else "Assistant said"
        for scale in (2, 1.5, 1, 0.8):
            facts = self._facts(scale)
            room = _ROOM - len("\n".join([*facts, f"{label}: "]))
            if room >= min(len(" ".join(said)) + _GAP, _ROOM_FOR_THE_REPLY):
                break
        return [*facts, *_line(label, _most_telling(said, room), room)]

    def _facts(self, scale: float) -> list[str]:
        def scaled(length: int) -> int:
            return int(length * scale)

        asked = self._exchanges[: None if self._is_cut_short else self._exchanges.index(self._closing) + 1]
        latest = next((e.request for e in reversed(asked) if len(e.request.split()) > 2 or len(e.request) > 12), "")
        latest = latest if self._is_cut_short else self._put_off or latest
        steps = (f"{step.title}{' (begun)' * (step.state == 'begun')}" for step in self._steps)
        paths = [path for path in work_state.edited_paths(self._records) if self._repeatable(path) == path]
        return [
            *_line("User asked", self.first_request, scaled(150)),
            *_line("Last asked", latest if latest != self.first_request else "", scaled(100)),
            *_line("Edited", _paths_in(paths, scaled(130)), scaled(160)),
            *_line("Still failing", self._failure(scaled(170)), scaled(190)),
            *_line("Open steps", _listed([*filter(None, map(self._repeatable, steps))], scaled(300)), scaled(330)),
            *(["It stopped in the middle of a turn."] if self._is_cut_short else []),
        ]

    def _still_failing(self) -> list[Command]:
        """Of the latest work only. An earlier failure was most likely mended under another command."""
        lately = [each for each in self._exchanges if any(isinstance(record, Command) for record, _ in each.work)]
        records = [record for each in lately[-2:] for record, _ in each.work]
        checks = [each for each in records if isinstance(each, Command) and work_state.is_a_check(each)]
        has_passed = bool(checks) and not checks[-1].failed and not self._closing.has_loose_ends
        return [each for each in work_state.still_failing(records) if not (has_passed and each in checks)]

    def _failure(self, room: int) -> str:
        if not self._failing:
            return ""
        failure = self._failing[0]
        since = self._records[len(self._records) - self._records[::-1].index(failure) :]
        remark = " (edited since)" if any(isinstance(each, Edit) for each in since) else ""
        command = _ends(work_state.without_plumbing(self._repeatable(failure.command)), room // 2)
        lines = self._repeatable(failure.output).splitlines()
        output = " ".join(sorted(lines, key=lambda line: line.isalpha() or not reads_as_failure(failure.command, line)))
        return f"`{command}`{remark}: {output}".removesuffix(": ") if command else ""

    def _repeatable(self, text: str) -> str:
        """For a part of a tool record, by the rules of the exchange that gave it."""
        words = text.removesuffix(" (begun)").split("\n")[0][:60]
        sources = ((each, turn) for each in self._exchanges for _, turn in each.work if words in turn.text)
        return next((each.repeatable(text, turn) for each, turn in sources), "")


def _closing(exchanges: list[_Exchange]) -> _Exchange:
    """The exchange that tells where the work stands. "Thanks" and "commit it" may follow it."""
    answered = [each for each in exchanges[-_EXCHANGES_LOOKED_BACK:] if each.statements]
    for each in reversed(answered):
        length = len(" ".join(each.statements))
        is_open = each.has_loose_ends or each.awaits_a_decision
        is_farewell = not each.work and length < _FAREWELL and each is not answered[0]
        if each.has_edits or each.claims_to_be_finished or (is_open and not is_farewell) or length > _ASIDE:
            return each
    return answered[-1] if answered else exchanges[-1]


def _subject(exchanges: Sequence[_Exchange]) -> str:
    """The first request, unless that was a question which the rest of the session has nothing to do with."""
    requests = [each for each in exchanges[:_PROMPTS_FOR_A_SUBJECT] if is_a_request(each.request[:400])]
    for each, following in pairwise(requests):
        later = " ".join(other.request for other in exchanges[exchanges.index(following) :][:_PROMPTS_FOR_A_SUBJECT])
        if each.work or not each.is_a_question or _terms_of(each.request) & _terms_of(later):
            return each.request
    return requests[-1].request if requests else ""


def _terms_of(text: str) -> set[str]:
    return {token.form for token in content(text)}


def _most_telling(statements: list[str], room: int) -> str:
    """What is needed, shortened if it must be, and then as much of the reply's end as fits."""
    weights = loose_ends.weights_of(statements)
    needed = [each for each, weight in zip(statements, weights, strict=True) if weight >= loose_ends.NEEDED]
    longest = max(_longest_for(needed, room), _SHORTEST_STATEMENT)
    chosen: dict[int, str] = {}
    for at in sorted(range(len(statements)), key=lambda at: (weights[at], at), reverse=True):
        statement = shortened_line(statements[at], longest)
        if len(statement) + _GAP > room and chosen:
            break
        chosen[at], room = statement, room - len(statement) - _GAP
    return " ".join(f"{'' if at - 1 in chosen or not at else '… '}{chosen[at]}" for at in sorted(chosen))


def _paths_in(paths: list[str], room: int) -> str:
    """The latest that fit, with a folder named once for all its files."""
    for count in range(min(len(paths), 12), 0, -1):
        named = []
        for folder, files in groupby(sorted(paths[:count], key=posixpath.split), key=posixpath.dirname):
            names = [posixpath.basename(each) for each in files]
            named += [f"{folder}/{{{', '.join(names)}}}"] if folder and len(names) > 2 else _within(folder, names)
        if len(text := ", ".join(named)) <= room or count == 1:
            return text + (f" and {len(paths) - count} more" if count < len(paths) else "")
    return ""


def _within(folder: str, names: list[str]) -> list[str]:
    return [posixpath.join(folder, name) for name in names]


def _listed(items: list[str], room: int) -> str:
    """Each is shortened before any is left out."""
    shown = items[: max(room // 40, 1)]
    more = [f"{len(items) - len(shown)} more"] if len(shown) < len(items) else []
    return "; ".join([*(shortened_line(each, _longest_for(shown, room)) for each in shown), *more])


def _longest_for(items: list[str], room: int) -> int:
    """The length to which the longer ones must be cut for all to fit."""
    return next((n for n in range(room, 0, -5) if sum(min(len(each), n) + _GAP for each in items) <= room), 0)


def _line(label: str, text: str, room: int) -> list[str]:
    return [f"{label}: {shown}"] if (shown := _shown(text, room)) else []


def _shown(text: str, room: int) -> str:
    return shortened_line(inert(text, len(text)), room)


def _ends(command: str, room: int) -> str:
    """A long command names its program first, and its target last."""
    return command if len(command) <= room else f"{command[: room // 4]}…{command[room // 4 - room + 1 :]}"
