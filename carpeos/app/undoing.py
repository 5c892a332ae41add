"""The words that last changed what is in force, which `carpeos undo` takes back."""

import attrs

from carpeos.app.filters import ReadFilter
from carpeos.domain.record import Record
from carpeos.domain.status.view import View, ViewRow


@attrs.frozen
class Reversal:
    """Words that ended a rule and are no memory themselves, such as "You can push to main now"."""

    row: ViewRow
    ended: list[ViewRow]

    @property
    def record(self) -> Record:
        """As it was last said, since the rule may have been brought back in between."""
        return attrs.evolve(self.row.record, id=self.row.ids[-1], said_at=self.row.record.last_said_at)


def reversals_in(read_filter: ReadFilter) -> list[Reversal]:
    unkept = (row for row in read_filter.rows({"rejected", "held"}) if any(each.overturns for each in row.judgements))
    return [Reversal(row, ended) for row in unkept if (ended := _ended_by(row, read_filter.view))]


def newest_in(read_filter: ReadFilter) -> Record | None:
    """Of what was said in that very project. A personal memory from another is left to that one."""
    said = [(row, row.record) for row in read_filter.rows({"active"})]
    said += [(each.row, each.record) for each in reversals_in(read_filter)]
    own = (record for row, record in said if row.place and read_filter.admits_place(row.place))
    return max(own, key=lambda record: (record.said_at, record.id), default=None)


def _ended_by(row: ViewRow, view: View) -> list[ViewRow]:
    if row.waits_on is None:
        return [each for each in view.rows if each.record.replaced_by == row.record.id]
    # Until the branch is merged, the rule is active and does not name what replaces it there.
    pairs = ([view.by_id[end.clause.id] for end in (each.one, each.other)] for each in view.links)
    linked = {each.topic for pair in pairs if row.topic in (end.topic for end in pair) for each in pair}
    return [each for each in view.rows if each.topic in linked and row.waits_on.branch in each.record.replaced_on]
