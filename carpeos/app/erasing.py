"""`forget`: work out what will go, and once the person agrees, write the tombstone and carry it out."""

from collections.abc import Callable, Collection

import attrs

from carpeos.app.excerpt import excerpt
from carpeos.app.lookup import find, record_of
from carpeos.app.purging import finish_erasures
from carpeos.app.scope import place_named
from carpeos.app.zone import Zone
from carpeos.domain.claim import AcceptanceDecision, Claim
from carpeos.domain.correction import Rewording, Supersession
from carpeos.domain.echoes import EchoFinder
from carpeos.domain.erasure import Erasure
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.ids import normalise
from carpeos.domain.observation import Observation
from carpeos.domain.projects import place_key
from carpeos.domain.record import Record
from carpeos.domain.view import Standing
from carpeos.errors import InvalidInput, NotFound

_MIN_MATCH = 2


@attrs.frozen(kw_only=True)
class ErasurePlan:
    """What `Memory.erase` will remove for good. Turns are shown in part."""

    memories: tuple[Record, ...]
    """Claims among them."""
    turns: tuple[Record, ...]
    echoes: tuple[Record, ...]
    """Assistants' and tools' turns that repeat the words."""
    ids: tuple[str, ...]
    within: tuple[str, ...]


@attrs.frozen(kw_only=True)
class _Target:
    takes_turn: Callable[[Evidence], bool]
    takes_record: Callable[[Standing], bool] = lambda _: False
    echoes: EchoFinder | None = None
    text: str = ""


def plan(
    zone: Zone, reference: str | None, *, session: str | None, project: str | None, matching: str | None
) -> ErasurePlan:
    if sum(given is not None for given in (reference, session, project, matching)) != 1:
        raise InvalidInput("Name exactly one of: an id, a session, a project, or text to match.")
    within: set[str] = set()
    if reference is not None:
        target = _by_reference(zone, reference)
    elif matching is not None:
        target = _by_text(matching)
    elif session is not None:
        target = _Target(takes_turn=lambda turn: bool(turn.words and turn.words.session_id == session))
    else:
        projects = zone.view().projects
        places = set(projects.places_of(place_named(zone, project)))
        within = {place_key(place) for place in places}
        target = _Target(takes_turn=lambda turn: turn.place in places, takes_record=lambda each: each.place in places)
    with zone.store.locked():
        return _gather(zone, target, within, whole_sessions=session is not None)


def erase(zone: Zone, planned: ErasurePlan) -> None:
    zone.commit([Erasure(**zone.stamp_as_person(), ids=planned.ids, within=planned.within)])
    finish_erasures(zone)


def _by_reference(zone: Zone, reference: str) -> _Target:
    found, view = find(zone, reference), zone.view()
    record = record_of(zone, found)
    if found.place is None:
        raise NotFound(f"{record.id} has been erased already.")
    if record.kind == "claim":
        return _Target(takes_turn=lambda _: False, takes_record=lambda each: each.record.id == record.id)
    if isinstance(found, Standing):
        twins = [
            each for each in view.standings if (each.realm, each.record.statement) == (found.realm, record.statement)
        ]
        cited = {turn for each in twins if each.record.kind != "claim" for turn in each.evidence_ids}
    else:
        cited = {found.evidence_id}
    places = None if record.scope == "personal" else view.projects.places_of(found.place)
    echoes = EchoFinder([record.statement, record.source.quote], places, _answers_to(zone, cited))
    return _Target(
        takes_turn=lambda turn: turn.evidence_id in cited,
        takes_record=lambda each: each.record.kind == "claim" and echoes.repeats(each.record.statement, each.place),
        echoes=echoes,
        text=record.statement,
    )


def _by_text(matching: str) -> _Target:
    wanted = normalise(matching).casefold()
    if len(wanted) < _MIN_MATCH:
        raise InvalidInput(f"The text to match needs at least {_MIN_MATCH} characters.")
    return _Target(
        takes_turn=lambda turn: wanted in normalise(turn.text).casefold(),
        takes_record=lambda each: wanted in normalise(each.record.statement).casefold(),
        text=wanted,
    )


def _answers_to(zone: Zone, cited: Collection[str]) -> set[str]:
    """What the assistant said after these turns, up to the person's next."""
    catalog, answers = zone.catalog(), set()
    for at, turn in zone.turns([at for each in cited for at in catalog.sightings_of(each)]).items():
        session = catalog.session(turn.session)
        for later in zone.turns(session[session.index(at) + 1 :][:100]).values():
            if later.speaker == "human" and later.evidence_id != turn.evidence_id:
                break
            answers.add(later.evidence_id)
    return answers


def _gather(zone: Zone, target: _Target, within: set[str], *, whole_sessions: bool) -> ErasurePlan:
    view, tombstones = zone.view(), zone.ledger().tombstones
    named = [each for each in view.standings if each.place and target.takes_record(each)]
    cited = {turn for each in named if each.record.kind != "claim" and not within for turn in each.evidence_ids}
    turns: dict[str, Record] = {}
    echoes: dict[str, Record] = {}
    ids: set[str] = set()
    for _, turn in zone.log.events():
        if not isinstance(turn, Evidence) or turn.words is None or tombstones.covers(turn):
            continue
        taken = turn.evidence_id in cited or target.takes_turn(turn)
        if taken or (target.echoes and target.echoes.is_echo(turn, is_cited=bool(view.citing(turn.evidence_id)))):
            (turns if taken else echoes)[turn.evidence_id] = record_of(zone, turn, excerpt(turn.text, target.text))
            ids.update(turn.about)
            if whole_sessions and turn.session:
                within.add(turn.session)
    for each in named:
        ids.update(each.ids)
    ids.update(_derived_from(zone, ids), _notes_holding(zone, target.text))
    if not ids:
        raise NotFound("Nothing matches, so there is nothing to forget.")
    memories = [each.record for each in view.standings if each.place and not ids.isdisjoint(each.ids)]
    return ErasurePlan(
        memories=tuple(memories),
        turns=tuple(turns.values()),
        echoes=tuple(echoes.values()),
        ids=tuple(sorted(ids)),
        within=tuple(sorted(within)),
    )


def _derived_from(zone: Zone, ids: set[str]) -> set[str]:
    """The observations formed from these turns, and the claims that rest on any of them."""
    derived, newest = set[str](), ids
    while newest:
        events = [each for each in zone.ledger().about(newest, Event) if isinstance(each, Observation | Claim)]
        newest = {event.about[0] for event in events} - derived - ids
        derived |= newest
    return derived


def _notes_holding(zone: Zone, text: str) -> list[str]:
    return [
        event.id
        for event in zone.ledger().events.values()
        if text
        and isinstance(event, Supersession | Rewording | AcceptanceDecision)
        and event.words
        and text.casefold() in normalise(event.words.text).casefold()
    ]
