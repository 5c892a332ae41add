"""Sets each clause beside the others: repeats, reversals and near-duplicates."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter

import attrs

from carpeos.domain.clause import clauses_of
from carpeos.domain.disjoint_sets import DisjointSets
from carpeos.domain.events import When
from carpeos.domain.observation import Observation
from carpeos.domain.record import Record, Source, Status
from carpeos.domain.relation import Bearing
from carpeos.domain.review import Correction, Guarding, guard_set_by, labelled
from carpeos.domain.status.judgement import Judgement, Moment, is_said_in_private, judge_clause
from carpeos.domain.status.links import KEPT_BOTH, Link, links_among
from carpeos.domain.status.view import ViewRow
from carpeos.domain.turn import Place, Reach

_SAME_BREATH = timedelta(seconds=10)

Twins = list[Judgement]
"""The clauses that have one statement in one scope."""
Pair = tuple[Twins, Twins]


@attrs.define(eq=False)
class _Outcome:
    judgement: Judgement
    topic: str
    """Shared by all that say the same."""
    status: Status
    since: When
    """When it was first said, or first said again after the person had said otherwise."""
    successor: Judgement | None = None
    rivals: list[Judgement] = attrs.Factory(list)
    near_duplicate: bool = False
    waits_on: Place | None = None
    """The unmerged branch that it keeps to, because it would otherwise outdate a memory from elsewhere."""
    replaced_on: set[str] = attrs.Factory(set)


def memory_rows(moment: Moment) -> tuple[list[ViewRow], list[Link]]:
    said = (each for each in moment.ledger.of_type(Observation) if moment.has_passed(each.said_at))
    judgements = [judge_clause(clause, moment) for clause in clauses_of(said)]
    _spread_over_overlaps(judgements)
    links = links_among(judgements, moment)
    twins = _sharing(judgements, attrgetter("twin_key"))
    for alike in (*_sharing(judgements, attrgetter("first_twin_key")).values(), *twins.values()):
        if len(alike) > 1:
            _fall_together(alike)
    topics = _topics(twins, links)
    outcomes = {
        each: _Outcome(each, topics.find(each.clause.id), _own_status(each), each.occasions[0]) for each in judgements
    }
    pairs = _across_topics(links, twins, outcomes)
    _mark_reversals(outcomes, pairs["contradicts"], moment)
    _hold_near_duplicates(outcomes, pairs["resembles"])
    _mark_doubts(outcomes, pairs["unsure"])

    groups: dict[object, list[_Outcome]] = defaultdict(list)
    for outcome in sorted(outcomes.values(), key=lambda each: (each.since, each.judgement.clause.id)):
        groups[outcome.topic, outcome.status, outcome.successor].append(outcome)
    names = {
        an_id: group[0].judgement.clause.id
        for group in groups.values()
        for each in group
        for an_id in each.judgement.ids
    }
    return [_row(group, names, moment) for group in groups.values()], links


def _spread_over_overlaps(judgements: list[Judgement]) -> None:
    """A new policy that cuts a turn differently must not bring back a part of what the person struck out."""
    struck: dict[str, list[Judgement]] = defaultdict(list)
    for each in judgements:
        if each.retraction or (each.verdict == "reject" and each.reviewed):
            struck[each.winner.anchor].append(each)
    for each in judgements:
        for other in struck.get(each.winner.anchor, ()):
            if each.reviewed or each.retraction or not _came_later_and_overlaps(each, other):
                continue
            each.retraction = other.retraction
            if other.verdict == "reject":
                each.verdict = "reject"


def _came_later_and_overlaps(each: Judgement, other: Judgement) -> bool:
    first, others_first = each.clause.observations[0], other.clause.observations[0]
    return first.recorded_at > others_first.recorded_at and first.overlaps(others_first)


def _topics(twins: dict[str, Twins], links: list[Link]) -> DisjointSets:
    topics = DisjointSets()
    for alike in (each for each in twins.values() if len(each) > 1):
        confirmed = any(each.stands for each in alike)
        for each in alike:
            topics.join(alike[0].clause.id, each.clause.id)
            if confirmed and each.verdict == "hold" and not each.reviewed:
                each.verdict = "promote"
    for link in links:
        ends = (twins[each.twin_key] for each in (link.one, link.other))
        if link.verdict == "repeats" and all(any(each.verdict == "promote" for each in end) for end in ends):
            topics.join(link.one.clause.id, link.other.clause.id)
    return topics


def _across_topics(
    links: list[Link], twins: dict[str, Twins], outcomes: dict[Judgement, _Outcome]
) -> dict[Bearing, list[Pair]]:
    """What the person has kept side by side stays so, in whichever words it is said again."""
    between = [(frozenset((outcomes[link.one].topic, outcomes[link.other].topic)), link) for link in links]
    kept = {topics for topics, link in between if link.rank == KEPT_BOTH}
    pairs: dict[Bearing, list[Pair]] = defaultdict(list)
    for topics, link in between:
        if len(topics) > 1 and topics not in kept:
            pairs[link.verdict].append((twins[link.one.twin_key], twins[link.other.twin_key]))
    return pairs


def _sharing(judgements: Iterable[Judgement], key: Callable[[Judgement], str]) -> dict[str, Twins]:
    groups: dict[str, Twins] = defaultdict(list)
    for each in judgements:
        groups[key(each)].append(each)
    return groups


def _fall_together(twins: Twins) -> None:
    """The same words from another session fall with a retraction or a rejection that was made after them."""
    retractions = [each.retraction for each in twins if each.retraction]
    latest = max(retractions, key=lambda act: (act.when, act.id), default=None)
    rejected_at = max((each.reviewed for each in twins if each.verdict == "reject" and each.reviewed), default=None)
    for each in twins:
        if latest and not each.retraction and each.occasions[-1] <= latest.when:
            each.retraction = latest
        if rejected_at and not each.reviewed and each.occasions[-1] <= rejected_at:
            each.verdict = "reject"


def _own_status(judgement: Judgement) -> Status:
    if judgement.words is None:
        return "erased"
    if judgement.retraction:
        return "retracted"
    if judgement.has_expired and judgement.verdict != "reject":
        return "expired"
    return "active" if judgement.verdict == "promote" else "held" if judgement.verdict == "hold" else "rejected"


def _mark_reversals(outcomes: dict[Judgement, _Outcome], contradictions: list[Pair], moment: Moment) -> None:
    opposed: dict[str, set[str]] = defaultdict(set)
    for one, other in contradictions:
        first, second = outcomes[one[0]].topic, outcomes[other[0]].topic
        opposed[first].add(second)
        opposed[second].add(first)
    voices: dict[str, list[_Outcome]] = defaultdict(list)
    for outcome in outcomes.values():
        if outcome.topic in opposed and (outcome.status in ("active", "held") or outcome.judgement.overturns):
            voices[outcome.topic].append(outcome)
    sides = {topic: _unmerged_place(members, moment) for topic, members in voices.items()}
    aside = []
    for topic, members in voices.items():
        said_on = {each.judgement.words.place.branch for each in members if each.judgement.words}
        against = []
        for rival in opposed[topic]:
            standing, side = [each for each in voices.get(rival, ()) if each.judgement.overturns], sides.get(rival)
            if side and said_on != {side.branch}:
                aside += [(earlier, later, side) for earlier in members for later in standing]
            else:
                against += [each.judgement for each in standing]
        timeline = sorted(
            ((time, each) for each in against for time in each.occasions), key=lambda pair: (pair[0], pair[1].clause.id)
        )
        for outcome in members:
            if outcome.status != "rejected":
                _place_among(outcome, timeline)
    for earlier, later, side in aside:
        is_later = later.judgement.occasions[-1] > earlier.judgement.occasions[-1]
        if is_later and earlier.status == "active" and side.branch:
            earlier.replaced_on.add(side.branch)
            later.waits_on = side


def _unmerged_place(members: list[_Outcome], moment: Moment) -> Place | None:
    """Where a thing was said, if that was on one unmerged branch alone and the person has not said where it holds."""
    standing = [each.judgement for each in members if each.judgement.overturns]
    places = {each.words.place.branch: each.words.place for each in standing if each.words}
    if len(places) != 1 or None in places or any(each.is_placed or each.scope == "personal" for each in standing):
        return None
    (place,) = places.values()
    return place if moment.is_unmerged(place) else None


def _place_among(outcome: _Outcome, against: list[tuple[When, Judgement]]) -> None:
    occasions = outcome.judgement.occasions
    before = bisect_left(against, occasions[-1], key=lambda pair: pair[0])
    after = bisect_right(against, occasions[-1], key=lambda pair: pair[0])
    if after < len(against):
        outcome.status, outcome.successor = "outdated", against[after][1]
    elif outcome.judgement.stands:
        # Said at the very same moment: neither is the later word, so both stay and a person is shown the pair.
        outcome.rivals = [rival for _, rival in against[before:after]]
    if before:
        outcome.since = next(time for time in occasions if time > against[before - 1][0])


def _hold_near_duplicates(outcomes: dict[Judgement, _Outcome], pairs: list[Pair]) -> None:
    held = []
    for pair in pairs:
        if all(_active(twins, outcomes) for twins in pair):
            later = max(
                pair, key=lambda twins: min((each.occasions[0], each.clause.id) for each in twins if each.stands)
            )
            if not any(each.reviewed for each in later if each.stands):
                held += _active(later, outcomes)
    for outcome in held:
        outcome.status, outcome.near_duplicate = "held", True


def _mark_doubts(outcomes: dict[Judgement, _Outcome], pairs: list[Pair]) -> None:
    """Both stay, and a person is shown the pair."""
    for ones, others in ((_active(one, outcomes), _active(other, outcomes)) for one, other in pairs):
        if ones and others:
            ones[0].rivals.append(others[0].judgement)
            others[0].rivals.append(ones[0].judgement)


def _active(twins: Twins, outcomes: dict[Judgement, _Outcome]) -> list[_Outcome]:
    return [outcomes[each] for each in twins if outcomes[each].status == "active"]


def _row(group: list[_Outcome], names: dict[str, str], moment: Moment) -> ViewRow:
    first = group[0]
    lead, winner, words = first.judgement, first.judgement.winner, first.judgement.words
    members = [outcome.judgement for outcome in group]
    observations = [each for member in members for each in member.clause.observations]
    replacement = first.successor.clause.id if first.successor else lead.retraction and lead.retraction.replacement
    ends = [member.valid_until for member in members]
    waits_on = next((outcome.waits_on for outcome in group if outcome.waits_on), None)
    reach = attrs.evolve(lead.reach or Reach(), branch=waits_on.branch) if waits_on else lead.reach
    ids = tuple(an_id for member in members for an_id in member.ids)
    acts = moment.ledger.about(ids, Correction)
    private = labelled(acts, "private") if acts else None
    record = Record(
        id=lead.clause.id,
        kind=winner.kind,
        status=first.status,
        statement=words.statement if words else "",
        project=moment.projects.name_of(words.place) if words else None,
        said_at=first.since.shown,
        recorded_at=observations[0].recorded_at,
        source=_source(lead, first.since.shown),
        replaced_by=names.get(replacement, replacement) if replacement else None,
        scope=lead.scope,
        applies_to=reach if words else None,
        replaced_on=tuple(sorted(set.intersection(*(outcome.replaced_on for outcome in group)))),
        worded_by=winner.worded_by if lead.wording_id == winner.id else None,
        valid_until=max(filter(None, ends)) if all(ends) else None,
        triggers=words.triggers if words and lead.wording_id == winner.id else (),
        guard=guard_set_by(moment.ledger.about(ids, Guarding)) if words and acts else None,
        pinned=bool(acts and labelled(acts, "pinned")),
        private=any(is_said_in_private(each, moment.ledger) for each in observations) if private is None else private,
        confirmed_at=tuple(
            sorted(time.shown for member in members for time in _distinct(member.occasions) if time > first.since)
        ),
        conflicts_with=tuple(sorted({names[rival.clause.id] for outcome in group for rival in outcome.rivals})),
        policy=winner.policy,
        reasons=(*winner.reasons, "near_duplicate") if first.near_duplicate else winner.reasons,
        reviewed_at=max((member.reviewed.shown for member in members if member.reviewed), default=None),
        retracted_at=lead.retraction.recorded_at if lead.retraction else None,
        worktree=words.place.worktree if words else None,
        branch=words.place.branch if words else None,
    )
    return ViewRow(
        record=record,
        ids=ids,
        evidence_ids=tuple(dict.fromkeys(turn for each in observations for turn in (each.evidence_id, each.anchor))),
        place=words.place if words else None,
        project=lead.project,
        judgements=tuple(members),
        topic=first.topic,
        waits_on=waits_on,
    )


def _distinct(occasions: list[When]) -> list[When]:
    """A hook that gives no turn id and its transcript are two sightings of what was said once."""
    return [
        occasions[0],
        *(later for earlier, later in pairwise(occasions) if abs(later.shown - earlier.shown) > _SAME_BREATH),
    ]


def _source(judgement: Judgement, since: datetime) -> Source:
    if judgement.words is None:
        return Source(evidence_id=judgement.winner.evidence_id, speaker="human")
    source = judgement.words.source
    for each in judgement.clause.observations:
        if each.said_at == since and each.words and each.words.source.turn_id != source.turn_id:
            return attrs.evolve(each.words.source, speaker=source.speaker)
    return source
