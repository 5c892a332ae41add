"""The one place that derives status. Nothing is stored as "active" or "accepted"; it follows from the set of events.

For a memory, the first rule that applies decides:

1. erased     a tombstone covers it, or its words are gone.
2. retracted  a person's Supersession names it or the same words, is not restored, and it was not said again since.
3. rejected   a person's review, or else the highest-ranking policy, rejects it, or the words are not theirs.
4. expired    the end that the person gave it has passed.
5. outdated   a promoted memory that applies in the same place and was said later contradicts it. One that was said
              only on an unmerged branch replaces it on that branch, and holds nowhere else until the merge.
6. held       that policy holds it, it reads like a paste or a script, or it nearly duplicates an earlier active memory.
7. active     otherwise.

Repeats with one status are a single record, named after the first. For a claim, after rules 1 and 2: a draft until a
person decides, and conflicted when their decisions disagree or it contradicts something else in force.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache

from carpeos.domain.ledger import Ledger
from carpeos.domain.project import Projects
from carpeos.domain.status.claims import with_claims
from carpeos.domain.status.judgement import Moment
from carpeos.domain.status.memories import memory_rows
from carpeos.domain.status.view import View
from carpeos.domain.turn import Place


def derive(
    ledger: Ledger,
    *,
    as_of: datetime | None = None,
    projects: Projects | None = None,
    now: datetime | None = None,
    is_unmerged: Callable[[Place], bool] = lambda _: False,
) -> View:
    """With `as_of`, what was said, accepted or retracted later is left out. Erasure holds at every time.

    `projects` are by default those of the ledger's own places.
    """
    projects = projects or Projects(ledger.places)
    moment = Moment(ledger, projects, as_of, as_of or now, cache(is_unmerged))
    memories, links = memory_rows(moment)
    return View(with_claims(moment, memories), projects, links)
