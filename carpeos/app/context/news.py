"""What the person is told about memories that were kept or ended without their asking."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from carpeos.app.context.brief import visible
from carpeos.app.undoing import Reversal
from carpeos.domain.record import IN_FORCE, Record, local_day, safeguards_of
from carpeos.domain.secrets import mask_announced
from carpeos.domain.shortening import shortened_line
from carpeos.domain.turn import Reach

_RECENT = timedelta(days=7)
_MOST = 20
_LONGEST = 120


def news_of(
    in_force: Iterable[Record], replaced: Iterable[Record], reversals: Iterable[Reversal], now: datetime
) -> dict[str, str]:
    """A sentence for each, by id, newest first. An import of old sessions is no news."""
    predecessors = defaultdict(list)
    for record in replaced:
        predecessors[record.replaced_by].append(record)
    ended = {each.record: [row.record for row in each.ended] for each in reversals}
    predecessors.update({record.id: rules for record, rules in ended.items()})
    unasked = (each for each in (*in_force, *ended) if not each.reviewed_at and now - each.said_at < _RECENT)
    newest = sorted(unasked, key=lambda record: (record.said_at, record.id), reverse=True)[:_MOST]
    return {record.id: _sentence(record, predecessors[record.id]) for record in newest}


def _sentence(record: Record, replaced: list[Record]) -> str:
    reach = record.applies_to or Reach()
    earlier = max(replaced, key=lambda each: len(safeguards_of(each)), default=None)
    said, is_kept = _quoted(record.statement), record.status in IN_FORCE
    parts = (
        f"ended {_quoted(earlier.statement)}" if earlier and not is_kept else f"kept {said}",
        "for all projects" if record.scope == "personal" else None,
        reach.branch and f"on branch {_cut(reach.branch)}",
        reach.path and f"in {_cut(reach.path)}",
        f"until {local_day(record.valid_until)}" if record.valid_until else None,
        f"in place of {_quoted(earlier.statement)}" if earlier and is_kept else None,
        None if is_kept else f"because you said {said}",
        f"(which lifts {lifted})" if earlier and (lifted := safeguards_of(earlier)) else None,
    )
    return " ".join(filter(None, parts))


def _quoted(statement: str) -> str:
    return f"“{_cut(mask_announced(statement)).rstrip('.。')}”"


def _cut(text: str) -> str:
    return visible(shortened_line(text, _LONGEST))
