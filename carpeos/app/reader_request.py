"""What one call to a reader holds. It depends on the history alone: no id, path or present time is in it."""

from collections.abc import Collection, Iterable
from itertools import groupby

import attrs

from carpeos.app.form import Prompt, clauses_in, prompts_by_position
from carpeos.app.reader_states import closing_reply
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Exchange, Policy, Span
from carpeos.domain.excerpt import Excerpt, ShownMemory, ShownTurn
from carpeos.domain.policies import gate
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.policies.trimming import GAP, closing_of, own_words, size_of, what_is_answered
from carpeos.domain.secrets import mask_secrets
from carpeos.domain.status.view import ViewRow
from carpeos.domain.turn import Excluded

MOST_PROMPTS = 50
_MOST_BYTES = 60_000
_EARLIER_PROMPTS, _TURNS_LOOKED_BACK = 3, 40
_FEWEST_MEMORIES, _MOST_MEMORIES, _MOST_TENTATIVE = 30, 100, 30


@attrs.frozen
class Stretch:
    """Unread prompts of one session, in order."""

    positions: list[int]
    is_whole: bool


@attrs.define
class RequestTurn:
    shown: ShownTurn
    prompt: Prompt
    excerpt: int
    sightings: dict[int, Prompt]
    """By position. A prompt that was sent twice, or seen by a hook and in its transcript, is shown once."""


@attrs.define
class Request:
    turns: list[RequestTurn] = attrs.Factory(list)
    blank: dict[int, Prompt | None] = attrs.Factory(dict)
    """Turns that hold no word of the person's, and so are read without being sent."""
    memories: dict[str, ViewRow] = attrs.Factory(dict)

    @property
    def positions(self) -> list[int]:
        return [*self.blank, *(at for turn in self.turns for at in turn.sightings)]

    @property
    def has_words(self) -> bool:
        return any(turn.shown.is_new for turn in self.turns)

    @property
    def excerpts(self) -> list[Excerpt]:
        return [tuple(turn.shown for turn in run) for _, run in groupby(self.turns, key=lambda turn: turn.excerpt)]

    @property
    def shown_memories(self) -> list[ShownMemory]:
        return [
            ShownMemory(
                label=label,
                statement=mask_secrets(row.record.statement),
                day=row.record.said_at.astimezone().date(),
                reach=row.record.applies_to,
                is_tentative=row.record.status == "held",
            )
            for label, row in self.memories.items()
        ]


def shown_turn(number: int, exchange: Exchange, keeping: Collection[Span] = ()) -> ShownTurn:
    return ShownTurn(
        number=number,
        person=own_words(exchange.text, keeping),
        assistant=what_is_answered(exchange),
        day=exchange.said_at.date() if exchange.said_at else None,
        branch=exchange.place.branch if exchange.place else None,
        folder=exchange.place.folder if exchange.place else None,
    )


def request_for(zone: Zone, stretches: Iterable[Stretch], project: str, policy: Policy, excluded: Excluded) -> Request:
    """As many of the stretches as fit."""
    request = Request()
    for number, stretch in enumerate(stretches):
        # A session is better read in one piece by the next call, unless that would leave this one half empty.
        if not stretch.is_whole and len(request.turns) > MOST_PROMPTS * 3 // 4:
            break
        if not _add(request, zone, number, stretch.positions, excluded):
            break
    for turn in request.turns:
        replies = (closing_reply(zone, at, each.turn, excluded) for at, each in turn.sightings.items())
        if reply := next(filter(None, replies), None):
            turn.shown = attrs.evolve(turn.shown, closing=closing_of(reply.text))
    if request.has_words:
        request.memories = _nearest_memories(zone, request, project, policy, excluded)
    return request


def _add(request: Request, zone: Zone, excerpt: int, positions: list[int], excluded: Excluded) -> bool:
    """Returns whether there was room for all."""
    prompts, turns = _sendable(zone, positions, excluded), request.turns
    for at in positions:
        if (prompt := prompts.get(at)) is None:
            request.blank[at] = None
            continue
        is_opening = not turns or turns[-1].excerpt != excerpt
        if not is_opening and _is_said_again(turns[-1].prompt, prompt):
            turns[-1].sightings[at] = prompt
            continue
        shown = shown_turn(0, prompt.exchange, _promoted_in(zone, prompt))
        if not shown.person or _is_rewound(zone, prompt):
            request.blank[at] = prompt
            continue
        if sum(size_of(turn.shown.person + turn.shown.assistant) for turn in turns) > _MOST_BYTES:
            return False
        for earlier in _before(zone, at, prompt, excluded) if is_opening else ():
            glimpse = shown_turn(len(turns) + 1, earlier.exchange)
            glimpse = attrs.evolve(glimpse, person=glimpse.person[:600] or GAP, assistant="", is_new=False)
            turns.append(RequestTurn(glimpse, earlier, excerpt, {}))
        turns.append(RequestTurn(attrs.evolve(shown, number=len(turns) + 1), prompt, excerpt, {at: prompt}))
    return True


def _sendable(zone: Zone, positions: list[int], excluded: Excluded) -> dict[int, Prompt]:
    """A session may move between folders, and a folder may be excluded while a long history is being read."""
    prompts = prompts_by_position(zone, positions)
    turns = (turn for each in prompts.values() for turn in (each.turn, each.previous) if turn)
    barred = excluded({turn.place for turn in turns if turn.place})
    return {
        at: attrs.evolve(each, previous=None) if each.previous and each.previous.place in barred else each
        for at, each in prompts.items()
        if each.turn.place not in barred
    }


def _before(zone: Zone, at: int, prompt: Prompt, excluded: Excluded) -> list[Prompt]:
    session = zone.catalog().prompts_in(prompt.turn.session)
    earlier = _sendable(zone, session[: session.index(at)][-_TURNS_LOOKED_BACK:] if at in session else [], excluded)
    distinct = {each.turn.evidence_id: each for each in earlier.values() if not _is_rewound(zone, each)}
    distinct.pop(prompt.turn.evidence_id, None)
    return [*distinct.values()][-_EARLIER_PROMPTS:]


def _is_said_again(last: Prompt, prompt: Prompt) -> bool:
    return last.turn.text == prompt.turn.text and prompt.previous in (None, last.previous)


def _is_rewound(zone: Zone, prompt: Prompt) -> bool:
    attributions = zone.ledger().attributions_of(prompt.turn.evidence_id)
    return any((each.sighting_id, each.reason) == (prompt.turn.sighting_id, "rewound") for each in attributions)


def _promoted_in(zone: Zone, prompt: Prompt) -> list[Span]:
    """These are shown however long the turn is, since the reader's silence about them takes them out of force."""
    winners = (clause.winner for clause in clauses_in(zone, prompt))
    quotes = (each.words.source.quote for each in winners if each.words and each.verdict == "promote")
    return [span for quote in quotes if (span := gate.locate(prompt.turn.text, quote))]


def _nearest_memories(
    zone: Zone, request: Request, project: str, policy: Policy, excluded: Excluded
) -> dict[str, ViewRow]:
    """Those in force, and those that the reader itself was not sure of.

    What a lower policy has found in turns that the reader has yet to word for itself is left out.
    """
    view, catalog = zone.view(), zone.catalog()
    new = [turn.prompt.turn for turn in request.turns if turn.shown.is_new]
    start, asked = min(turn.said_at for turn in new), {turn.evidence_id for turn in new}

    def is_settled(row: ViewRow) -> bool:
        winner = row.judgements[0].winner
        is_ahead = winner.said_at >= start or winner.evidence_id in asked
        is_final = winner.rank >= policy.rank or policy in catalog.readers_of(winner.sighting_id)
        return is_final or not is_ahead or (row.record.reviewed_at is not None and winner.evidence_id not in asked)

    def is_tentative(row: ViewRow) -> bool:
        winner = row.judgements[0].winner
        is_doubted = "unsure" in winner.reasons and "one_feature" not in winner.reasons
        return row.record.status == "held" and winner.rank == policy.rank and is_doubted

    rows = [
        row
        for row in view.rows
        if row.judgements and (is_settled(row) if row.record.status == "active" else is_tentative(row))
        if row.record.scope == "personal" or view.projects.are_nested(row.project or "", project)
    ]
    barred = excluded({row.place for row in rows if row.place})
    rows = sorted((row for row in rows if row.place not in barred), key=_as_said)
    said = [{token.form for token in content(turn.shown.person)} for turn in request.turns]

    def nearness(row: ViewRow) -> float:
        words = {token.form for token in content(row.record.statement)}
        return max(len(words & each) / (len(words | each) + 1) for each in said)

    def nearest(status: str, most: int) -> list[ViewRow]:
        alike = [row for row in rows if row.record.status == status]
        return alike if len(alike) <= most else sorted(alike, key=nearness)[-most:]

    shown = nearest("active", min(_FEWEST_MEMORIES + 2 * len(new), _MOST_MEMORIES)) + nearest("held", _MOST_TENTATIVE)
    return {f"m{number}": row for number, row in enumerate(sorted(shown, key=_as_said), 1)}


def _as_said(row: ViewRow) -> tuple[object, ...]:
    return (row.record.said_at, row.judgements[0].winner.span, row.record.statement)
