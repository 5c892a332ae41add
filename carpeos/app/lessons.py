"""Lessons as records: which a read may return, and which bear on a query."""

from collections.abc import Collection, Iterator

import attrs

from carpeos.app.filters import Filters, ReadFilter
from carpeos.app.projections.lessons import current_lessons
from carpeos.app.retired import repeatable_part
from carpeos.app.zone import Zone
from carpeos.domain.erasure import Erasure
from carpeos.domain.lesson import NOTE, Lesson
from carpeos.domain.policies.error_messages import Message, likeness, messages_in
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.record import Record
from carpeos.domain.review import Correction
from carpeos.domain.status.judgement import Moment
from carpeos.domain.status.view import ViewRow
from carpeos.ports import Routing

_LEAST_SHARE = 0.5
# Any lesson answers to these.
_GENERAL = "how did we fix fixed solve solved error errors fail fails failed failing failure before last time again"


def lesson_rows(zone: Zone, filters: Filters) -> Iterator[tuple[Lesson, ViewRow]]:
    """Newest first, whatever their status. A lesson stays in the project that it was learned in."""
    read_filter, as_of = ReadFilter(zone, filters), filters.get("as_of")
    ledger, projects = zone.ledger(), read_filter.projects
    moment = Moment(ledger=ledger, projects=projects, as_of=as_of)
    lessons = current_lessons(zone, [*filter(read_filter.admits_place, ledger.places)])
    withheld = zone.withheld({place for each in lessons for place in each.places})
    for learned in lessons:
        place = learned.places[0]
        if not read_filter.admits_place(place) or not withheld.isdisjoint(learned.places):
            continue
        lesson = _repeatable(zone, learned)
        retraction = moment.retraction(ledger.about([lesson.evidence_id], Correction))
        record = Record(
            id=lesson.id,
            kind="lesson",
            status="retracted" if retraction else "unverified",
            statement=lesson.statement,
            project=projects.name_of(place),
            said_at=lesson.said_at,
            recorded_at=lesson.recorded_at,
            source=lesson.source,
            retracted_at=retraction.recorded_at if retraction else None,
            worktree=place.worktree,
            branch=place.branch,
        )
        if read_filter.admits(record) and moment.has_passed(lesson.fixed_at):
            ids, cited = (lesson.evidence_id,), lesson.evidence_ids
            row = ViewRow(record=record, ids=ids, evidence_ids=cited, place=place, project=projects.key_of(place))
            yield lesson, row


def _repeatable(zone: Zone, lesson: Lesson) -> Lesson:
    """The assistant may have explained its fix by a rule that is private, or no longer holds."""
    deeds, _, note = lesson.statement.partition(NOTE)
    note = note and repeatable_part(zone, note, lesson.evidence_id, lesson.places[0])
    return attrs.evolve(lesson, statement=f"{deeds}{NOTE}{note}" if note else deeds)


def listed(zone: Zone, filters: Filters, statuses: Collection[str] | None) -> list[Record]:
    return [row.record for _, row in lesson_rows(zone, filters) if statuses is None or row.record.status in statuses]


def _standing(zone: Zone, filters: Filters) -> list[tuple[Lesson, Record]]:
    return [(lesson, row.record) for lesson, row in lesson_rows(zone, filters) if row.record.status == "unverified"]


def to_remind_of(zone: Zone, project: str | None, routing: Routing | None) -> list[Lesson]:
    """A host's transcript still has what was forgotten, so a lesson from before an erasure names no edit to quote."""
    found = [lesson for lesson, _ in _standing(zone, {"project": project})]
    excluded = routing.excluded({place for each in found for place in each.places}) if routing and found else ()
    erasures = [each.recorded_at for each in zone.ledger().of_type(Erasure)]
    return [
        attrs.evolve(lesson, edited=()) if erasures and lesson.said_at <= max(erasures) else lesson
        for lesson in found
        if not any(place in excluded for place in lesson.places)
    ]


def matching(zone: Zone, query: str, filters: Filters) -> list[Record]:
    """Those whose error the query quotes, or that have at least half of its words."""
    if not (standing := _standing(zone, filters)):
        return []
    errors, wanted = messages_in(query), _words(query) - _words(_GENERAL)
    found = []
    for lesson, record in standing:
        share = len(wanted & _words("\n".join([lesson.statement, *lesson.errors]))) / (len(wanted) or 1)
        is_quoted = likeness(errors, [Message(line) for line in lesson.errors]) > 0
        if is_quoted or share >= _LEAST_SHARE:
            found.append(attrs.evolve(record, score=(is_quoted + share) / 2))
    return found


def _words(text: str) -> set[str]:
    """The parts of a path or a dotted name count one by one."""
    return {token.form for token in content(text.translate(str.maketrans("/.:=`", "     ")))}
