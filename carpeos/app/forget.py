"""`forget`: work out what will go, and once the person agrees, write the tombstone and carry it out."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from urllib.parse import unquote

import attrs

from carpeos.app import sessions
from carpeos.app.author import Author
from carpeos.app.batches import batches
from carpeos.app.excerpt import excerpt
from carpeos.app.filters import place_named
from carpeos.app.lookup import find
from carpeos.app.reader_states import is_state_of_work
from carpeos.app.records import record_of
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.claim import Claim, ClaimWording
from carpeos.domain.erasure import Erasure, fingerprint, searchable
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import Observation, Wording
from carpeos.domain.policies.echoes import EchoFinder
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.project import place_key
from carpeos.domain.record import Record
from carpeos.domain.review import Guarding, Rewording
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.supersession import Supersession
from carpeos.domain.turn import Place
from carpeos.errors import InvalidInput, NotFound

_MIN_MATCH = 2
_LONGEST_ASSENT = 40
_UNACCEPTED = ("draft", "rejected")


@attrs.frozen(kw_only=True)
class ErasurePlan:
    """What `Memory.erase` will remove for good. Turns are shown in part."""

    memories: tuple[Record, ...]
    """Claims among them. One that was also said in a turn that stays is not, since it stays too."""
    turns: tuple[Record, ...]
    echoes: tuple[Record, ...]
    """Assistants' and tools' turns that repeat the words."""
    ids: tuple[str, ...]
    """Empty when an id was named that is erased already, so that a `forget` which was cut short can be repeated."""
    within: tuple[str, ...]
    matching: tuple[str, ...] = ()
    revived: tuple[Record, ...] = ()
    """Memories that will be in force again, because what replaced them goes."""
    mentions: tuple[Record, ...] = ()
    """The person's other turns on the same subject, which stay."""
    out_of_reach: tuple[str, ...] = ()
    """Where the text stays, such as in the name of a branch."""


@attrs.frozen(kw_only=True)
class _Target:
    takes_turn: Callable[[Evidence], bool] = lambda _: False
    takes_record: Callable[[ViewRow], bool] = lambda _: False
    echoes: EchoFinder | None = None
    text: str = ""
    ids: Collection[str] = ()
    is_by_text: bool = False


def plan(
    zone: Zone, reference: str | None, *, session: str | None, project: str | None, matching: str | None
) -> ErasurePlan:
    if sum(given is not None for given in (reference, session, project, matching)) != 1:
        raise InvalidInput("Name exactly one of: an id, a session, a project, or text to match.")
    if reference and reference.startswith(sessions.PREFIX):
        reference, session = None, reference
    within: set[str] = set()
    if reference is not None:
        found = find(zone, reference)
        if found.place is None:
            return ErasurePlan(memories=(), turns=(), echoes=(), ids=(), within=())
        target = _by_reference(zone, found, found.place)
    elif matching is not None:
        target = _by_text(zone, matching)
    elif session is not None:
        target = _by_session(zone, session)
    else:
        projects = zone.projects()
        places = set(projects.places_of(place_named(zone, project)))
        within = {place_key(place) for place in places}
        target = _Target(takes_turn=lambda turn: turn.place in places, takes_record=lambda each: each.place in places)
    with zone.store.locked():
        return _gather(zone, target, within, whole_sessions=session is not None)


def erase(zone: Zone, author: Author, planned: ErasurePlan) -> None:
    """Writes the tombstone. The pipeline carries it out."""
    tombstone = Erasure(**author.as_person(), ids=planned.ids, within=planned.within, matching=planned.matching)
    if planned.ids:
        zone.commit([tombstone])


def _by_reference(zone: Zone, found: ViewRow | Evidence, place: Place) -> _Target:
    record, view = record_of(zone, found), zone.view()
    if isinstance(found, ViewRow) and record.kind == "lesson":
        return _Target(takes_turn=lambda turn: turn.evidence_id in found.evidence_ids)
    if record.kind == "claim":
        return _Target(takes_record=lambda each: each.record.id == record.id)
    if isinstance(found, ViewRow):
        same = (found.scope_key, record.statement)
        twins = [each for each in view.rows if (each.scope_key, each.record.statement) == same]
        cited = {turn for each in twins if each.record.kind != "claim" for turn in each.evidence_ids}
    else:
        twins, cited = [], {found.evidence_id}
    places = None if record.scope == "personal" else view.projects.places_of(place)
    wordings = [record.statement, (record.source.proposal or record.source).quote]
    echoes = EchoFinder(wordings, record.said_at, places, _answers_to(zone, cited))
    named = {record.id, *(each.record.id for each in twins)}
    return _Target(
        takes_turn=lambda turn: turn.evidence_id == record.id,
        takes_record=lambda each: (
            each.record.id in named
            or (each.record.kind == "claim" and echoes.is_restated_by(each.record.statement, each.place))
        ),
        echoes=echoes,
        text=record.statement,
    )


def _by_session(zone: Zone, reference: str) -> _Target:
    """The host's id has to be whole, since `s1` may be meant and gone while `s12` is there. Ours may be cut short."""
    ours = sessions.named(zone, reference) if reference.startswith(sessions.PREFIX) else {}
    if len(ours) > 1 and reference not in ours.values():
        raise InvalidInput(f"That id fits several sessions: {', '.join(sorted(ours)[:5])}. Give one of these.")
    return _Target(
        takes_turn=lambda turn: turn.session in ours or bool(turn.words and turn.words.session_id == reference)
    )


def _by_text(zone: Zone, matching: str) -> _Target:
    wanted = searchable(matching)
    if len(wanted) < _MIN_MATCH:
        raise InvalidInput(f"The text to match needs at least {_MIN_MATCH} characters.")
    return _Target(
        takes_turn=lambda turn: _holds(turn.text, wanted),
        takes_record=lambda each: _holds(each.record.statement, wanted),
        text=wanted,
        ids=_worded_with(zone, wanted),
        is_by_text=True,
    )


def _answers_to(zone: Zone, cited: Collection[str]) -> set[str]:
    """What the assistant said after these turns, up to the person's next."""
    catalog, answers = zone.catalog(), set()
    for at, turn in zone.turns([at for each in cited for at in catalog.sightings_of(each)]).items():
        session = catalog.session(turn.session)
        pages = batches(session[session.index(at) + 1 :], 100)
        for later in (each for page in pages for each in zone.turns(page).values()):
            if later.speaker == "human" and later.evidence_id != turn.evidence_id:
                break
            answers.add(later.evidence_id)
    return answers


def _gather(zone: Zone, target: _Target, within: set[str], *, whole_sessions: bool) -> ErasurePlan:
    view, ledger = zone.view(), zone.ledger()
    named = [each for each in view.rows if each.place and target.takes_record(each)]
    ids = {an_id for each in named for an_id in each.ids}
    cited, approvals = _turns_behind(zone, set() if within else ids)
    turns: list[Evidence] = []
    parts: list[Evidence] = []
    summaries: list[Evidence] = []
    labels: set[str] = set()
    for _, turn in zone.log.events():
        if not isinstance(turn, Evidence) or turn.words is None or ledger.tombstones.covers(turn):
            continue
        is_approval = turn.evidence_id in approvals
        if turn.evidence_id in cited or target.takes_turn(turn) or (is_approval and len(turn.text) > _LONGEST_ASSENT):
            ids.update(turn.ids_to_erase)
            if whole_sessions and turn.session:
                within.add(turn.session)
        elif is_approval and not _is_cited_by_others(view, turn, ids):
            # Every "yes" of a session has one evidence id, so erasing by that would take all the later ones too.
            ids.add(turn.id)
        else:
            parts += [_in_part(turn, target.text)] if turn.aliases else []
            summaries += [turn] if is_state_of_work(turn) else []
            labels.update(_labels_holding(turn, target.text) if target.is_by_text else ())
            if target.echoes:
                target.echoes.consider(turn, is_cited=_is_cited_by_others(view, turn, ids))
            continue
        turns.append(_in_part(turn, target.text))
    # A prompt and the paste in it are one message, and go together.
    siblings = [turn for turn in parts if not ids.isdisjoint(turn.aliases)]
    turns += siblings
    ids.update(an_id for turn in siblings for an_id in turn.about)
    echoes = target.echoes.echoes() if target.echoes else []
    # The reader's summary of a session may put any of its turns in other words.
    touched = {turn.session for turn in (*turns, *echoes)}
    echoes += [turn for turn in summaries if turn.session in touched]
    ids.update(an_id for turn in echoes for an_id in turn.ids_to_erase)
    ids.update(_notes_holding(zone, target.text), target.ids, _drafts_echoing(view, target.echoes))
    ids.update(_derived_from(ledger, ids))
    advice = "forgetting their session or project erases those"
    staying = tuple(f"the name of a {kind}, on turns that do not say it: {advice}" for kind in sorted(labels))
    if not ids:
        hint = f"It is in {'; '.join(staying)}." if staying else "It may be forgotten already."
        raise NotFound(f"Nothing that was said in this zone matches. {hint}")
    said_elsewhere = target.echoes.said_by_the_person if target.echoes else []
    mentions = [_in_part(turn, target.text) for turn in said_elsewhere if ids.isdisjoint(turn.ids_to_erase)]
    return ErasurePlan(
        memories=tuple(each.record for each in view.rows if each.place and ids.issuperset(each.ids)),
        turns=_records_of(zone, turns),
        echoes=_records_of(zone, [_in_part(turn, target.text) for turn in echoes]),
        ids=tuple(sorted(ids)),
        within=tuple(sorted(within)),
        matching=(fingerprint(target.text),) if target.is_by_text else (),
        revived=_revived(view, ids),
        mentions=_records_of(zone, mentions),
        out_of_reach=staying,
    )


def _turns_behind(zone: Zone, ids: set[str]) -> tuple[set[str], set[str]]:
    """The turns that these observations quote, and those in which the person only approved what they quote."""
    observations = [each for each in zone.ledger().about(ids, Observation) if each.observation_id in ids]
    quoted = {each.anchor for each in observations}
    return quoted, {each.evidence_id for each in observations} - quoted


def _is_cited_by_others(view: View, turn: Evidence, going: set[str]) -> bool:
    return any(each.place and going.isdisjoint(each.ids) for each in view.citing(turn.evidence_id))


def _drafts_echoing(view: View, echoes: EchoFinder | None) -> list[str]:
    """A claim that the person has not accepted is the agent's words, like a turn of its own."""
    drafts = (each for each in view.rows if each.record.kind == "claim" and each.record.status in _UNACCEPTED)
    return [each.record.id for each in drafts if echoes and echoes.is_named_by(each.record.statement, each.place)]


def _in_part(turn: Evidence, around: str) -> Evidence:
    """A plan for a whole project would otherwise hold all of its text."""
    return attrs.evolve(turn, words=turn.words and attrs.evolve(turn.words, text=excerpt(turn.text, around)))


def _records_of(zone: Zone, turns: list[Evidence]) -> tuple[Record, ...]:
    return tuple(record_of(zone, turn) for turn in {each.evidence_id: each for each in turns}.values())


def _derived_from(ledger: Ledger, ids: set[str]) -> set[str]:
    """The observations formed from these turns, and the claims that rest on any of them."""
    derived, newest = set[str](), ids
    while newest:
        events = [each for each in ledger.about(newest, Event) if isinstance(each, Observation | Claim)]
        newest = {event.about[0] for event in events} - derived
        derived |= newest
    return derived


def _worded_with(zone: Zone, text: str) -> list[str]:
    """Also by wordings that are not shown: another policy's, or the one before a person's rewording."""
    stated: list[Observation | Claim] = [*zone.ledger().of_type(Observation), *zone.ledger().of_type(Claim)]
    return [
        each.about[0] for each in stated if each.words and any(_holds(field, text) for field in _free_text(each.words))
    ]


def _free_text(words: Wording | ClaimWording) -> Iterator[str]:
    yield from (words.statement, words.source.quote, (words.source.proposal or words.source).quote)
    if isinstance(words, ClaimWording):
        yield from (words.subject or "", *(unquote(each.ref_id) for each in words.external))
    else:
        yield from (each.glob for each in words.triggers)


def _labels_holding(turn: Evidence, text: str) -> Iterator[str]:
    """To erase every turn that merely lies on such a branch, or in such a folder, would take far too much."""
    if words := turn.words:
        place = words.place
        named = {
            "branch": (place.branch,),
            "folder": (place.path, place.worktree),
            "repository": (place.remote,),
            "session": (words.session_id,),
            "speaker": (words.name, words.provider),
        }
        yield from (kind for kind, labels in named.items() if any(_is_in_label(text, each) for each in labels if each))


@lru_cache(maxsize=4096)
def _is_in_label(text: str, label: str) -> bool:
    """A label spells "Project Falcon" as project-falcon."""
    wanted, spelt = ("".join(filter(str.isalnum, searchable(each))) for each in (text, label))
    return bool(wanted) and wanted in spelt


def _revived(view: View, going: set[str]) -> tuple[Record, ...]:
    staying = [
        row for row in view.rows if not going.issuperset(row.ids) and any(each.stands for each in row.judgements)
    ]
    revived = []
    for row in staying:
        if row.record.status == "outdated" and going.issuperset(view.by_id[row.record.replaced_by or ""].ids):
            later = (
                each for each in staying if each.scope_key == row.scope_key and each.record.said_at > row.record.said_at
            )
            pairs = [(row.record.statement, each.record.statement) for each in later]
            if "contradicts" not in PairRules().compare(pairs) and (row.record.statement,) * 2 not in pairs:
                revived.append(row.record)
    return tuple(revived)


def _notes_holding(zone: Zone, text: str) -> list[str]:
    return [event.id for event in zone.ledger().events.values() if any(_holds(note, text) for note in _notes_in(event))]


def _notes_in(event: Event) -> list[str]:
    if isinstance(event, Guarding) and event.words:
        return [trigger.glob for trigger in event.words.triggers]
    return (
        [event.words.text] if isinstance(event, Supersession | Rewording | AcceptanceDecision) and event.words else []
    )


def _holds(text: str, wanted: str) -> bool:
    return bool(wanted) and searchable(wanted) in searchable(text)
