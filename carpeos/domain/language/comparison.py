"""Whether a later statement overturns an earlier one, or only says it again. In doubt, neither."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise

import attrs

from carpeos.domain.language import rivals
from carpeos.domain.language.stance import Force, Position, Stance
from carpeos.domain.language.tokens import content


@attrs.frozen
class _Overlap:
    """How the subjects of two positions compare, once the words that are at issue are set aside."""

    shared: frozenset[str]
    only_earlier: frozenset[str]
    only_later: frozenset[str]
    earlier_is_narrower: bool
    later_is_narrower: bool
    differ_in_one_slot: bool

    @property
    def is_exact(self) -> bool:
        return not self.only_earlier and not self.only_later


def overturns(later: Stance, earlier: Stance) -> bool:
    return any(
        _conflict(old, new, later.force)
        for old in earlier.positions
        if not any(_same(old, new) for new in later.positions)
        for new in later.positions
    )


def restates(later: Stance, earlier: Stance) -> bool:
    """The same positions, give or take a rival that goes without saying ("pnpm, not npm")."""
    old, new = _essentials(earlier), _essentials(later)
    return bool(new) and len(old) == len(new) and all(any(_same(a, b) for a in old) for b in new)


def _essentials(stance: Stance) -> list[Position]:
    wanted = {family for position in stance.positions if not position.against for family in position.values}
    return [p for p in stance.positions if not (p.against and p.words[0] in p.chosen and wanted & p.values.keys())]


def _same(old: Position, new: Position) -> bool:
    if (old.against, old.permits, old.values, old.sequence) != (new.against, new.permits, new.values, new.sequence):
        return False
    jobs = job_words(family for family in old.values if rivals.is_exclusive(family))
    return _same_verb(old, new) and [w for w in _ordered(old) if w not in jobs] == [
        w for w in _ordered(new) if w not in jobs
    ]


def _ordered(position: Position) -> list[str]:
    """Word order can carry a direction ("A calls B"); where the place is said does not."""
    subject = position.subject
    return [word for word in subject if word not in position.places] + sorted(position.places.intersection(subject))


def _same_verb(old: Position, new: Position) -> bool:
    return not old.verbs or not new.verbs or bool(old.verbs & new.verbs)


def _conflict(old: Position, new: Position, force: Force) -> bool:
    if old.sequence and new.sequence and old.sequence != new.sequence and not old.values:
        return False
    if old.against != new.against:
        return _is_flipped(old, new, force)
    shared_families = old.values.keys() & new.values.keys()
    disputed = [family for family in shared_families if not old.values[family] & new.values[family]]
    if disputed and (not old.against or _are_limits(disputed)):
        return _is_outbid(old, new, disputed, force)
    return not old.against and not shared_families and force is Force.SWITCH and _is_reassigned(old, new)


def _are_limits(families: Collection[str]) -> bool:
    """ "Never more than 80" and "never more than 100" disagree, though both are bans."""
    return all(family[0] == "#" for family in families)


def _is_outbid(old: Position, new: Position, disputed: list[str], force: Force) -> bool:
    """Another choice or number for the same job."""
    if len(disputed) > 1 and force < Force.CHANGE and not _share_a_member(old, disputed):
        return False
    exclusive = any(rivals.is_exclusive(family) or family[0] == "@" for family in disputed)
    at_issue = {value for family in disputed for side in (old, new) for value in side.values[family]}
    numbers = {v for side in (old, new) for family, values in side.values.items() if family[0] in "#@" for v in values}
    jobs = job_words({*disputed, *(f for f in old.values.keys() & new.values.keys() if rivals.is_exclusive(f))})
    overlap = _overlap(old, new, at_issue | numbers, jobs, only_places_narrow=exclusive)
    if not overlap.shared and not exclusive:
        needs_a_subject = _are_limits(disputed) or rivals.CONVENTIONS.issuperset(disputed)
        same_job = bool(jobs.intersection(old.words, new.words))
        if (needs_a_subject and not same_job) or (force < Force.CHANGE and disputed == ["language"]):
            return overlap.is_exact and force is Force.SWITCH
    return _same_verb(old, new) and _reaches(overlap, force)


def _share_a_member(position: Position, families: list[str]) -> bool:
    return bool(set.intersection(*(position.values[family] for family in families)))


def _is_flipped(old: Position, new: Position, force: Force) -> bool:
    """One bans what the other asks for."""
    ban, wish = (old, new) if old.against else (new, old)
    head = ban.words[0]
    if head not in wish.words or not _same_verb(old, new) or (ban.verbs and not wish.verbs and force < Force.CHANGE):
        return False
    names_it = ban.replaced or head in ban.chosen
    families = [family for family, values in ban.values.items() if head in values]
    if ban is old and ban.replaced and not families and force < Force.CHANGE:
        return False
    exclusive = any(map(rivals.is_exclusive, families))
    overlap = _overlap(old, new, {head}, job_words(families), only_places_narrow=exclusive or ban.replaced)
    if names_it and ban is new and not rivals.CONVENTIONS.intersection(families):
        force = max(force, Force.CHANGE)
    if overlap.is_exact:
        return True
    if ban is old and overlap.only_earlier and not new.permits and force < Force.CHANGE:
        return False  # Asking for the general thing does not lift a ban on one form of it.
    return force > Force.NONE and _reaches(overlap, force, anchors=1 + ban.replaced)


def _is_reassigned(old: Position, new: Position) -> bool:
    """After "change of plan", the same subject is given something else, which no list of rivals knows."""
    shared = set(old.subject) & set(new.subject)
    rest = [set(side.words) - shared for side in (old, new)]
    if not shared or not all(rest) or not _same_verb(old, new) or max(map(len, rest)) > len(shared) + 1:
        return False
    if all(_modifiers(side.words, shared) - shared - side.chosen for side in (old, new)) and not shared <= old.places:
        return False
    return all(side.subject[0] in shared or shared & side.places for side in (old, new)) and not (
        shared.isdisjoint(old.places) and all(side.subject[0] not in shared for side in (old, new))
    )


def _reaches(overlap: _Overlap, force: Force, anchors: int = 0) -> bool:
    """Whether the later position covers the ground of the earlier, rather than other ground or a corner of it."""
    if overlap.later_is_narrower:
        return force >= Force.CHANGE and bool(overlap.shared) and not overlap.only_earlier
    if overlap.only_earlier and overlap.only_later:
        enough = len(overlap.shared) + anchors >= (1 if force >= Force.CHANGE else 2)
        return force > Force.NONE and (enough or not overlap.earlier_is_narrower) and not overlap.differ_in_one_slot
    return force > Force.NONE or not overlap.earlier_is_narrower


def _overlap(
    old: Position, new: Position, at_issue: set[str], jobs: frozenset[str], *, only_places_narrow: bool
) -> _Overlap:
    earlier, later = (frozenset(side.words) - at_issue - jobs for side in (old, new))
    shared = earlier & later
    common = set(old.words) & set(new.words)

    def narrows(position: Position, extra: frozenset[str]) -> bool:
        if not shared and not only_places_narrow:
            return bool(extra)
        return bool(extra & (position.places | _modifiers(position.words, common - at_issue)))

    slots = [
        {a for a, b in pairwise(side.words) if a in common and b in extra}
        for side, extra in ((old, earlier - later), (new, later - earlier))
    ]
    return _Overlap(
        shared,
        earlier - later,
        later - earlier,
        narrows(old, earlier - later),
        narrows(new, later - earlier),
        bool(slots[0] & slots[1]),
    )


def _modifiers(words: Sequence[str], heads: Collection[str]) -> set[str]:
    return {word for word, following in pairwise(words) if following in heads}


def job_words(families: Iterable[str]) -> frozenset[str]:
    """The words that only name what the families are for, as "package manager" does for npm and pnpm."""
    return frozenset().union(*map(_job_words, families))


@cache
def _job_words(family: str) -> frozenset[str]:
    return frozenset(token.form for token in content(rivals.job_words(family)))
