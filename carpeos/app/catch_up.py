"""The one pipeline from a capture to a ready brief: erase, ingest, read, relate, index, prepare.

Every read runs a bounded share of it, with the rules alone, so nobody has to run a command between saying a thing
and finding it. The end of a turn, an import and `agentic run` run all of it.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING

import attrs

from carpeos.app.attribute import attribute
from carpeos.app.author import Author
from carpeos.app.form import Formed, Former
from carpeos.app.ingest import Recorder
from carpeos.app.projections import search_index
from carpeos.app.purge import PurgeWaits, finish_erasures
from carpeos.app.relate import relate
from carpeos.app.retell import Reteller
from carpeos.app.withdrawals import follow_withdrawals
from carpeos.app.zone import Zone
from carpeos.codec import VOCABULARY
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.ids import derive_id
from carpeos.domain.policies.authorship import AUTHORSHIP
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.retelling import RETOLD, SameInstruction
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.domain.turn import Excluded
from carpeos.ports import Extractor, Head, Progress, Readers, RelationJudge, SearchIndex

if TYPE_CHECKING:
    from carpeos.app.reader import SessionReading

Stage = Callable[[str], AbstractContextManager[Progress | None]]
"""Given the name of a policy that is about to read, or `index`, takes that stage's progress."""

_RULES_FOR_PAIRS = (PairRules(), SameInstruction())
# A release with other events or policies has more to do on the same log.
_POLICIES = (DEFAULT_RULES.policy, RETOLD, AUTHORSHIP, *(each.policy for each in _RULES_FOR_PAIRS))
_SETTLED = derive_id("settled", VOCABULARY, *(each.name for each in _POLICIES))
_CAPTURES_PER_READ = 1000
_TURNS_PER_READ = 2000
_RETOLD_PER_READ = 200


def unreported(_: str) -> AbstractContextManager[None]:
    return nullcontext()


@attrs.define(kw_only=True, eq=False)
class Pipeline:
    zone: Zone
    author: Author
    index: SearchIndex
    recorder: Recorder
    former: Former
    excluded: Excluded
    judge: RelationJudge | None
    after_erasure: Callable[[], None]
    after_withdrawal: Callable[[], None]
    prepare: Callable[[], None]
    _is_erasing: bool = False
    _retold_at: Head | None = None

    @property
    def sessions(self) -> "SessionReading":
        from carpeos.app.reader import SessionReading

        return SessionReading(self.zone, self.author, self.former, self.excluded)

    def before_a_read(self) -> int:
        """Returns how many captures and turns still wait."""
        zone = self.zone
        if not self.recorder.waiting() and zone.cache.load(_SETTLED) == zone.log.head().stamp.encode():
            return 0
        is_purged = False
        with suppress(PurgeWaits):
            self.erase()
            is_purged = not self._is_erasing
        # Outside the lock, so that the store has closed its file before a capture leaves the spool.
        left = self.recorder.take_captures(_CAPTURES_PER_READ)
        with zone.store.locked():
            left += self.former.form(DEFAULT_RULES, limit=_TURNS_PER_READ).pending
            self.relate()
            self._retell(unless_more_than=_RETOLD_PER_READ)
            zone.save()
            if is_purged and not left:
                zone.cache.save(_SETTLED, zone.log.head().stamp.encode())
        return left

    def settle(self) -> None:
        """As before a read, with no capture left waiting and no erased words left in the log."""
        self.erase()
        self.recorder.take_captures()
        self.before_a_read()

    def run(self, extractors: Sequence[Extractor], *, limit: int | None, index: bool, stage: Stage) -> list[Formed]:
        with suppress(PurgeWaits):
            self.erase()
        runs = []
        for extractor in extractors:
            with stage(extractor.policy.name) as progress:
                runs.append(self.read(extractor, limit=limit, progress=progress))
            # After each, since the next session may start before a slower extractor is done.
            self.before_a_read()
            self.prepare()
        if index:
            with stage("index") as progress:
                search_index.update_everything(self.zone, self.index, progress)
        return runs

    def erase(self) -> None:
        # What follows an erasure reads memory, and so comes back here.
        if not self._is_erasing:
            self._is_erasing = True
            try:
                finish_erasures(self.zone, self.index, self.after_erasure)
                # An agent withdraws nothing, and is not shown all that an export holds.
                if self.author.principal.kind != "agent":
                    follow_withdrawals(self.zone, self.after_withdrawal)
            finally:
                self._is_erasing = False

    def read(
        self,
        extractor: Extractor,
        *,
        positions: Sequence[int] | None = None,
        limit: int | None = None,
        materialize: bool = True,
        after: Sequence[Formed] = (),
        progress: Progress | None = None,
    ) -> Formed:
        self.recorder.take_captures()
        try:
            formed = self.former.form(
                extractor, positions=positions, limit=limit, materialize=materialize, after=after, progress=progress
            )
        finally:
            self.relate()
        if materialize:
            self._retell()
        if self.judge and materialize:
            # Without the lock, since this one may be a model.
            relate(self.zone, self.author, *_RULES_FOR_PAIRS, self.judge)
        return formed

    def read_sessions(
        self,
        readers: Readers,
        *,
        is_over: Callable[[Evidence], bool],
        limit: int | None,
        materialize: bool,
        after: Sequence[Formed],
        progress: Progress | None,
    ) -> Formed:
        # So that nothing which was forgotten, on this device or another, is sent.
        with suppress(PurgeWaits):
            self.erase()
        self.recorder.take_captures()

        def store(events: Sequence[Event]) -> None:
            self.zone.commit(events)
            self.relate()

        formed = self.sessions.read(readers, is_over, limit, store if materialize else None, after, progress)
        if materialize:
            self.before_a_read()
            self.prepare()
        return formed

    def relate(self, *, everything: bool = False) -> int:
        """By the rules. Returns how many verdicts were recorded."""
        with self.zone.store.locked():
            attribute(self.zone, self.author)
            return relate(self.zone, self.author, *_RULES_FOR_PAIRS, everything=everything)

    def _retell(self, *, unless_more_than: int | None = None) -> None:
        if (head := self.zone.log.head()) != self._retold_at:
            Reteller(self.zone, self.author, self.former.mode, self.relate).run(unless_more_than=unless_more_than)
            self._retold_at = head if unless_more_than is None else None
