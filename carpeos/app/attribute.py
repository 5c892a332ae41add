"""Finds the words that do not count as the person's say, pasted or taken back, or that are private."""

from collections.abc import Iterable
from datetime import timedelta

from carpeos.app.author import Author
from carpeos.app.batches import batches
from carpeos.app.bookmarks import Bookmarks
from carpeos.app.zone import Zone
from carpeos.domain import ids
from carpeos.domain.attribution import Attribution
from carpeos.domain.candidate import Policy, Span
from carpeos.domain.claim import Claim
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import Observation
from carpeos.domain.policies.authorship import AUTHORSHIP, borrowed_in
from carpeos.domain.policies.discretion import private_in

_PAGE = 500
_TAKING_BACK = Policy("taking_back_v1", 101)
_TURNS_LOOKED_BACK = 40
_LONGEST_SECOND_THOUGHT = timedelta(hours=1)


def attributions_for(turn: Evidence, ledger: Ledger, author: Author) -> list[Attribution]:
    """A new one for the turn's text, unless there is nothing to say of it or a policy as high has judged it."""
    earlier = [each for each in ledger.attributions_of(turn.evidence_id) if each.sighting_id is None]
    if any(each.rank >= AUTHORSHIP.rank for each in earlier):
        return []
    found, private = borrowed_in(turn.text), private_in(turn.text)

    def normalised(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(ids.normalised_span(turn.text, span) for span in spans)

    attribution = Attribution(
        **author.as_policy(),
        evidence_id=turn.evidence_id,
        foreign=normalised(found.foreign if found else ()),
        doubtful=normalised(found.doubtful if found else ()),
        private=normalised(private),
        reason=found.reason if found else "private",
        policy=AUTHORSHIP.name,
        rank=AUTHORSHIP.rank,
    )
    return [attribution] if found or private else []


def withdrawals_for(turn: Evidence, zone: Zone, author: Author) -> list[Attribution]:
    """For a prompt such as "scratch that": one that takes back the person's prompt before it."""
    catalog = zone.catalog()
    session, own = catalog.prompts_in(turn.session), zone.turns(catalog.sightings_of(turn.evidence_id))
    at = next((at for at, each in own.items() if each.id == turn.id), None)
    before = zone.turns(session[: session.index(at)][-_TURNS_LOOKED_BACK:] if at in session else []).values()
    typed = [each for each in before if each.speaker == "human" and each.evidence_id != turn.evidence_id]
    if not typed or turn.said_at - typed[-1].said_at > _LONGEST_SECOND_THOUGHT:
        return []
    last = typed[-1]
    # A hook and its transcript may each have given a sighting of it.
    sightings = {each.sighting_id for each in typed if each.evidence_id == last.evidence_id}
    sightings -= {each.sighting_id or "" for each in zone.ledger().attributions_of(last.evidence_id)}
    return [
        Attribution(
            **author.as_policy(),
            evidence_id=last.evidence_id,
            sighting_id=sighting,
            speaker="human",
            reason="taken_back",
            policy=_TAKING_BACK.name,
            rank=_TAKING_BACK.rank,
        )
        for sighting in sorted(sightings)
    ]


def attribute(zone: Zone, author: Author) -> None:
    """Formation does this as it goes, so what is left was formed by an earlier release, stated or pointed at."""
    with zone.store.locked():
        bookmarks, ledger, views = Bookmarks(zone, f"attributed-{AUTHORSHIP.name}"), zone.ledger(), zone.views()
        cited = {each: _cited_in(views.events_in([each])) for each in bookmarks.behind}
        waiting = {turn for each, turns in cited.items() for turn in turns - bookmarks.notes(each)}
        for page in batches(sorted(waiting), _PAGE):
            catalog = zone.catalog()
            turns = zone.turns([at for an_id in page for at in catalog.sightings_of(an_id)[:1]]).values()
            zone.commit([each for turn in turns for each in attributions_for(turn, ledger, author)])
            waiting.difference_update(turn.evidence_id for turn in turns)
        # A turn that has yet to arrive is looked for again.
        bookmarks.advance({each: turns for each, turns in cited.items() if turns.isdisjoint(waiting)})


def _cited_in(events: list[Event]) -> set[str]:
    cited = {each.evidence_id for each in events if isinstance(each, Observation) and each.words}
    claims = (each for each in events if isinstance(each, Claim))
    return cited | {turn for each in claims if each.words and (turn := each.words.source.evidence_id)}
