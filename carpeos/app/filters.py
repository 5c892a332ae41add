"""Which records a read may return."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from typing import TypedDict, get_args

import attrs

from carpeos.app.context.brief import applies
from carpeos.app.context.selector import limits_of
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Kind
from carpeos.domain.project import PERSONAL
from carpeos.domain.record import IN_FORCE, Record, RecordKind, Status
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Place
from carpeos.errors import InvalidInput

KINDS: tuple[str, ...] = (*get_args(Kind), "claim", "evidence", "lesson")
STATUSES: tuple[str, ...] = get_args(Status)


class Filters(TypedDict, total=False):
    """By default a read sees the current project, plus what the person has stated for all their work."""

    project: str | None
    """A name such as `acme/shop` or `shop`, or a path."""
    all_projects: bool
    kind: RecordKind | None
    worktree: str | None
    """A linked worktree's folder, or its name."""
    branch: str | None
    since: datetime | None
    until: datetime | None
    """Both are inclusive, and go by when a thing was said."""
    recorded_since: datetime | None
    recorded_until: datetime | None
    as_of: datetime | None
    """As things stood then."""


def read_time(text: str, *, end_of_day: bool = False) -> datetime:
    """ISO 8601, in local time unless it has an offset. A bare date is the start of that day, or its end."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if end_of_day and len(text.strip()) <= len("2026-03-02"):
            moment = datetime.combine(moment, datetime.max.time())
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput("Write a time as 2026-03-02, 2026-03-02T09:00 or, in UTC, 2026-03-02T09:00Z.") from None


def statuses_for(*, held: bool = False, outdated: bool = False) -> frozenset[Status]:
    unsettled: tuple[Status, ...] = ("held", "draft", "conflicted", "unverified") if held else ()
    return IN_FORCE.union(unsettled, ("outdated", "expired") if outdated else ())


def place_named(zone: Zone, project: str | None) -> Place:
    """A name that no project has yet stands for a new, empty one."""
    if project is None:
        return zone.here
    projects = zone.projects()
    matches = projects.named(project)
    if len(matches) > 1:
        choices = ", ".join(sorted(place.remote or place.path for place in matches))
        raise InvalidInput(f"Several projects go by that name: {choices}. Give one of these.")
    return (
        attrs.evolve(matches[0], branch=None, folder=None, package=None)
        if matches
        else zone.locate(Place(path=project))
    )


class ReadFilter:
    def __init__(self, zone: Zone, filters: Filters, *, in_any_part: bool = False) -> None:
        _check(filters)
        # A read that names a project or a branch is not about the folder and the branch that it is made from.
        self._in_any_part = in_any_part or bool(filters.get("project") or filters.get("branch"))
        self.filters, self._zone = filters, zone
        self.projects = zone.projects()
        self._now = filters.get("as_of") or zone.clock()
        everywhere = filters.get("all_projects")
        self.place = None if everywhere else place_named(zone, filters.get("project"))
        self._project = self.projects.key_of(self.place) if self.place else None
        self.withheld = zone.withheld(zone.ledger().places)

    @cached_property
    def view(self) -> View:
        return self._zone.view_from(self.place, self.filters.get("as_of"))

    def rows(self, statuses: Collection[str] | None = None) -> list[ViewRow]:
        """Newest first. What is accepted counts as in force only within its valid time."""
        return self._admitted(self.view.rows, statuses)

    def next_change(self) -> datetime | None:
        """When the clock alone next bears on these rows. The end of one that is outdated may bring back another."""
        rows = self.rows()
        ends = (each.valid_until for row in rows for each in row.judgements if not each.has_expired)
        limits = (time for row in rows for time in (row.record.valid_from, row.record.valid_until))
        return min([*filter(None, ends), *(time for time in limits if time and time >= self._now)], default=None)

    def file_lines(self, statuses: Collection[str] | None = None) -> list[ViewRow]:
        """A rule file is known only as it is now."""
        return [] if self.filters.get("as_of") else self._admitted(self._zone.file_lines(self.place), statuses)

    def _admitted(self, rows: list[ViewRow], statuses: Collection[str] | None) -> list[ViewRow]:
        return [
            each
            for each in rows
            if (statuses is None or (each.record.status in statuses and self._is_valid(each.record)))
            and (each.scope_key == PERSONAL or self._is_here(each.project))
            and each.place not in self.withheld
            and (statuses is None or self._reaches(each.record))
            and self.admits(each.record)
        ]

    def admits(self, record: Record) -> bool:
        """Everything but status and project."""
        filters = self.filters
        return (
            filters.get("kind") in (None, record.kind)
            and any(
                _within(time, filters.get("since"), filters.get("until"))
                for time in (record.said_at, *record.confirmed_at)
            )
            and _within(record.recorded_at, filters.get("recorded_since"), filters.get("recorded_until"))
            and self._has_facets(record.worktree, record.branch)
        )

    def admits_place(self, place: Place) -> bool:
        is_here = self._is_here(self.projects.key_of(place))
        return is_here and place not in self.withheld and self._has_facets(place.worktree, place.branch)

    def _reaches(self, record: Record) -> bool:
        return (
            self.place is None or self._in_any_part or applies(limits_of(record), self.place.branch, self.place.folder)
        )

    def _is_here(self, project: str | None) -> bool:
        return self._project is None or (project is not None and self.projects.are_nested(self._project, project))

    def _has_facets(self, worktree: str | None, branch: str | None) -> bool:
        wanted = self.filters.get("worktree")
        if wanted and not (worktree and (worktree == wanted or worktree.replace("\\", "/").endswith(f"/{wanted}"))):
            return False
        return self.filters.get("branch") in (None, branch)

    def _is_valid(self, record: Record) -> bool:
        if record.status != "accepted":
            return True
        start, end = self.filters.get("since"), self.filters.get("until")
        return _within(end or start or self._now, record.valid_from, None) and _within(
            start or end or self._now, None, record.valid_until
        )


def _within(time: datetime, start: datetime | None, end: datetime | None) -> bool:
    return (start is None or start <= time) and (end is None or time <= end)


def _check(filters: Filters) -> None:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"Unknown filter: {', '.join(sorted(unknown))}")
    if filters.get("kind") not in (None, *KINDS):
        raise InvalidInput(f"A kind is one of {', '.join(KINDS)}.")
    for name, value in filters.items():
        if isinstance(value, datetime) and value.tzinfo is None:
            raise InvalidInput(f"`{name}` needs a time zone, such as tzinfo=UTC.")
    said = (filters.get("since"), filters.get("until"))
    for start, end in (said, (filters.get("recorded_since"), filters.get("recorded_until"))):
        if start and end and end < start:
            raise InvalidInput("The time range ends before it starts.")
