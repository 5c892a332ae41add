"""How the subjects of two positions compare: the same ground, other ground, or one a corner of the other."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise

import attrs

from carpeos.domain.policies.text import rivals
from carpeos.domain.policies.text.quantities import is_label
from carpeos.domain.policies.text.stance import Force, Position
from carpeos.domain.policies.text.tokens import content

_START = "^"


@attrs.frozen
class Surplus:
    """What one position says and the other does not."""

    words: frozenset[str]
    narrows: bool
    """Whether it limits the position ("audit logs"), or is only other wording."""
    only_says_where: bool
    follows: frozenset[str]
    """The common words that it comes straight after."""


@attrs.frozen
class Overlap:
    shared: frozenset[str]
    earlier: Surplus
    later: Surplus

    @property
    def is_exact(self) -> bool:
        return not self.earlier.words and not self.later.words

    def later_covers_earlier(self, force: Force, *, anchors: int = 0) -> bool:
        """The plainer the change, the looser the wording may be. `anchors` counts matches that were set aside."""
        if self.later.narrows:
            return False  # An exception, however plainly it is announced.
        if self.earlier.words and self.later.words:
            enough = len(self.shared) + anchors >= (1 if force >= Force.CHANGE else 2)
            fill_one_slot = bool(self.earlier.follows & self.later.follows)
            return force > Force.NONE and (enough or not self.earlier.narrows) and not fill_one_slot
        return force > Force.NONE or not self.earlier.narrows


def overlap_of(
    old: Position, new: Position, *, at_issue: set[str], jobs: frozenset[str], only_places_narrow: bool
) -> Overlap:
    """Compares the words other than those at issue and those that name their job."""
    earlier, later = (frozenset(side.words) - at_issue - jobs for side in (old, new))
    shared, common = earlier & later, set(old.words) & set(new.words)

    def surplus(position: Position, words: frozenset[str]) -> Surplus:
        row = [word for word in position.words if not (word in at_issue and is_label(word))]
        limiting = position.places | modifiers(row, common - at_issue)
        narrows = any(word in limiting or is_label(word) or not (shared or only_places_narrow) for word in words)
        slots = (first for first, second in pairwise([_START, *row]) if second in words)
        return Surplus(words, narrows, words <= position.places, frozenset(slots) & {_START, *common})

    return Overlap(shared, surplus(old, earlier - later), surplus(new, later - earlier))


def modifiers(words: Sequence[str], heads: Collection[str]) -> set[str]:
    return {word for word, following in pairwise(words) if following in heads}


def job_words(families: Iterable[str]) -> frozenset[str]:
    """The words that only name what the families are for, as "package manager" does for npm and pnpm."""
    return frozenset().union(*map(_job_words, families))


@cache
def _job_words(family: str) -> frozenset[str]:
    return frozenset(token.form for token in content(rivals.job_words(family)))
