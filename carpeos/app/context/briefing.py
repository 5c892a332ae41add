"""All that one project's sessions are told, as memory now stands."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property

import attrs

from carpeos.app import check, lessons
from carpeos.app.context import selector
from carpeos.app.context.brief import Item, brief_of, order_for, placings_of
from carpeos.app.context.file_lines import marked, with_file_lines
from carpeos.app.context.guard.tally import TALLY, tally_in
from carpeos.app.context.handoff import HandOff, with_handoff
from carpeos.app.context.handoffs import HandOffs
from carpeos.app.context.news import news_of
from carpeos.app.filters import ReadFilter, place_named
from carpeos.app.undoing import newest_in, reversals_in
from carpeos.app.zone import Zone
from carpeos.domain.lesson import Lesson
from carpeos.domain.record import IN_FORCE, Record
from carpeos.domain.status.view import ViewRow
from carpeos.domain.turn import Place
from carpeos.ports import Routing


@attrs.frozen(slots=False)
class Briefing:
    """Its parts are for any branch and folder, and hold nothing from a folder that is excluded."""

    _zone: Zone
    _routing: Routing | None
    _project: str | None

    @cached_property
    def records(self) -> list[Record]:
        """What is in force, the most important first."""
        return selector.select((row.record for row in self._rows if row.record.status in IN_FORCE), self._guarded)

    def items(self) -> list[Item]:
        return [selector.item_of(record, self._guarded) for record in self.records]

    def news(self) -> dict[str, str]:
        """What was lately kept or ended without the person's asking: a sentence for each memory, by id."""
        replaced = (row.record for row in self._rows if row.record.status == "outdated")
        reversals = reversals_in(self._filter)
        excluded = self._excluded(row for each in reversals for row in (each.row, *each.ended))
        shown = (each for each in reversals if excluded.isdisjoint(row.place for row in (each.row, *each.ended)))
        return news_of(self.records, replaced, shown, self._zone.clock())

    def newest(self) -> Record | None:
        """What `carpeos undo` would take back."""
        return newest_in(self._filter)

    def unmerged(self) -> set[Place]:
        """The branches whose merge will change what is in force."""
        return {row.waits_on for row in self._filter.rows() if row.waits_on}

    def holds_until(self) -> datetime | None:
        """When something next expires, or begins to be valid."""
        return self._filter.next_change()

    def lessons(self) -> list[Lesson]:
        """Those that agents are reminded of, the newest first."""
        return lessons.to_remind_of(self._zone, self._project, self._routing)

    def handoffs(self) -> Sequence[HandOff]:
        """Those that a session's start chooses from, the newest first."""
        with self._zone.store.locked():
            return self._handoffs().recent()

    def last_handoff(self, branch: str | None = None, *, all_projects: bool = False) -> HandOff | None:
        """At any age. By default on this branch, or for another project on any."""
        zone, key_of = self._zone, self._zone.projects().key_of
        is_elsewhere = all_projects or key_of(self._place) != key_of(zone.here)
        with zone.store.locked():
            handoffs = self._handoffs(all_projects=all_projects)
            return handoffs.last(branch or zone.here.branch, on_any_branch=is_elsewhere and not branch)

    def text(self, characters: int, *, bounds_all: bool) -> str:
        """The brief for this branch and folder. Unless it `bounds_all`, the hand-off has a budget of its own."""
        place = self._place
        if self._routing and self._routing.is_silent(place):
            return ""
        items = self.items()
        told = [items[at] for at in order_for(len(items), placings_of(items), place.branch, place.folder)]
        found = check.inspect(self._zone, self.records, self._project, thorough=False)
        own = brief_of(marked(told, found.marks), len(told), characters)
        rules = with_file_lines(own, found.lines, place.folder, characters).text
        last = self.last_handoff() if characters else None
        whole = with_handoff(rules, last.in_brief(self._zone.clock().timestamp()) if last else "")
        return rules if bounds_all and len(whole) > characters else whole

    @property
    def _place(self) -> Place:
        return place_named(self._zone, self._project)

    @cached_property
    def _guarded(self) -> set[str]:
        return set(tally_in(self._zone.cache.load(TALLY)))

    @cached_property
    def _filter(self) -> ReadFilter:
        return ReadFilter(self._zone, {"project": self._project}, in_any_part=True)

    @cached_property
    def _rows(self) -> list[ViewRow]:
        rows = self._filter.rows({*IN_FORCE, "outdated"})
        excluded = self._excluded(rows)
        return [row for row in rows if row.place not in excluded]

    def _excluded(self, rows: Iterable[ViewRow]) -> frozenset[Place]:
        places = {row.place for row in rows if row.place}
        return self._routing.excluded(places) if self._routing and places else frozenset()

    def _handoffs(self, *, all_projects: bool = False) -> HandOffs:
        return HandOffs(self._zone, {"project": self._project, "all_projects": all_projects}, self._routing)
