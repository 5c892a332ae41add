"""Whether a later statement overturns an earlier one, or only says it again. In doubt, neither."""

from collections.abc import Collection

from carpeos.domain.policies.text import rivals
from carpeos.domain.policies.text.overlap import job_words, modifiers, overlap_of
from carpeos.domain.policies.text.quantities import BOUNDS, is_amount, is_label, is_version
from carpeos.domain.policies.text.stance import Force, Position, Stance
from carpeos.domain.policies.text.tokens import stem

_WHICH_ONES = frozenset(map(stem, ("old", "previous", "new", "other", "own")))
_MOST_OTHER_WORDS = 6


def handles(stance: Stance) -> set[frozenset[str]]:
    """Sets of words, one of which another statement must hold whole to be about the same thing."""
    found = set()
    for position in stance.positions:
        jobs = job_words(position.values)
        subject = [word for word in position.subject if word not in jobs | BOUNDS]
        if not subject:
            found |= {frozenset([family]) for family in position.values if not is_amount(family)}
            found.add(frozenset(position.subject))
            continue
        identity = frozenset(word for word in subject if word in position.places or is_label(word))
        # A statement that announces a change may word the rest anew.
        found.add(frozenset(subject) if position.force is Force.NONE else identity or frozenset(subject[:1]))
        if position.force > Force.NONE and position.names:
            found.add(frozenset(subject) - position.names)
        if position.force is Force.SWITCH and not any(map(is_label, subject[1:2])):
            found.add(frozenset(subject[:1]))
    return found - {frozenset()}


def overturns(later: Stance, earlier: Stance) -> bool:
    return any(
        _conflict(old, new) and not _is_in_passing(new, later)
        for old in earlier.positions
        if not any(_same(old, new) for new in later.positions)
        for new in later.positions
    )


def _is_in_passing(position: Position, stance: Stance) -> bool:
    """A clause of a long remark shares words with many a rule. It has to lead, name a choice or announce a switch."""
    elsewhere = {word for each in stance.positions for word in each.words} - set(position.words)
    is_plain = position.is_main or position.values or position.force is Force.SWITCH
    return len(elsewhere) > _MOST_OTHER_WORDS and not is_plain


def lifts(later: Stance, earlier: Stance) -> bool:
    """As `overturns`, but a permission ends only its very ban: "you can push now" leaves "never push secrets"."""
    permitted = [new for new in later.positions if new.permits]
    rest = Stance(tuple(new for new in later.positions if not new.permits), later.explanation)
    bans = [old for old in earlier.positions if old.against]
    is_lifted = bool(bans) and all(any(_is_same_act(old, new) for new in permitted) for old in bans)
    return is_lifted or overturns(rest, earlier)


def _is_same_act(old: Position, new: Position) -> bool:
    return _same_verb(old, new) and set(old.words) ^ set(new.words) <= job_words([*old.values, *new.values])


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
    same_shade = (old.shades <= new.shades or new.shades <= old.shades) and not (old.shades ^ new.shades) & _WHICH_ONES
    return same_shade and _same_verb(old, new) and _ordered(old) == _ordered(new)


def _ordered(position: Position) -> list[str]:
    """Word order can carry a direction ("A calls B"); where the place is said does not."""
    jobs = (
        job_words(filter(rivals.is_exclusive, position.values)) if len(position.values) <= len(position.chosen) else ()
    )
    if list(position.values) == ["branch"]:
        jobs = job_words(position.values)  # "The main branch" is main.
    subject = [word for word in position.subject if word not in jobs]
    return [word for word in subject if word not in position.places] + sorted(position.places.intersection(subject))


def _same_verb(old: Position, new: Position) -> bool:
    return not old.verbs or not new.verbs or bool(old.verbs & new.verbs)


def _conflict(old: Position, new: Position) -> bool:
    force = new.force
    if old.sequence and new.sequence and old.sequence != new.sequence and not old.values:
        return False
    if _only_mentions(old, new):
        return False
    if old.against != new.against:
        return _is_flipped(old, new, force)
    shared_families = old.values.keys() & new.values.keys()
    disputed = [family for family in shared_families if not old.values[family] & new.values[family]]
    if disputed and (not old.against or _are_limits(disputed)):
        return _is_outbid(old, new, disputed, force)
    if old.against or shared_families or force is Force.NONE:
        return False
    return _is_renamed(old, new) or (force is Force.SWITCH and _is_reassigned(old, new))


def _only_mentions(old: Position, new: Position) -> bool:
    """A switch of tools retires the choice. "Run npm test before you commit" is about committing, and stays."""
    families = [family for family in old.values.keys() & new.values.keys() if not is_amount(family)]
    if not families or new.sequence:
        return False
    tools = {value for family in families for value in old.values[family]}
    is_a_step = old.is_conditional or (bool(old.sequence) and old.words[0] not in tools)
    if is_a_step and set(new.subject).isdisjoint(old.subject):
        return True
    own = set(old.subject) - job_words([*old.values, *new.values]) - set(new.words)
    sets_a_limit = any(map(is_amount, old.values.keys() - new.values.keys()))
    if tools <= old.mentioned and (sets_a_limit or (own and own == set(old.subject))):
        return True
    is_said_first = old.words[0] in own and old.words[0] not in old.places
    has_its_own_subject = bool(old.sequence) or (is_said_first and (old.against or tools <= old.places))
    return bool(own) and has_its_own_subject and any(map(rivals.is_exclusive, families))


def _are_limits(families: Collection[str]) -> bool:
    """Two limits can disagree even when both are bans: "never more than 80", "never more than 100"."""
    return all(map(is_amount, families))


def _is_outbid(old: Position, new: Position, disputed: list[str], force: Force) -> bool:
    """Another choice or number for the same job."""
    is_one_dispute = bool(set.intersection(*(old.values[family] for family in disputed)))
    if not is_one_dispute and force < Force.CHANGE:
        return False  # "Postgres with Python" and "MySQL with Java" are about two things.
    exclusive = any(rivals.is_exclusive(family) or is_version(family) for family in disputed)
    at_issue = {
        value
        for side in (old, new)
        for family, values in side.values.items()
        for value in values
        if family in disputed or is_amount(family) or is_version(family)
    }
    bounds = [BOUNDS.intersection(side.words) for side in (old, new)]
    if not all(bounds):
        at_issue.update(*bounds)  # A "line length" is a "maximum line length".
    jobs = job_words([*disputed, *filter(rivals.is_exclusive, old.values.keys() & new.values.keys())])
    overlap = overlap_of(old, new, at_issue=at_issue, jobs=jobs, only_places_narrow=exclusive)
    if not overlap.shared and not exclusive and not jobs.intersection(old.words, new.words):
        is_vague = _are_limits(disputed) or rivals.CONVENTIONS.issuperset(disputed)
        if is_vague or (force < Force.CHANGE and disputed == ["language"]):
            return overlap.is_exact and force is Force.SWITCH
    # With no subject in common, "npm publish runs in CI" only mentions npm.
    only_mentions = not overlap.earlier.only_says_where or (force is Force.NONE and not overlap.later.only_says_where)
    if not overlap.shared and (only_mentions or (new.names_the_old and not exclusive and not overlap.is_exact)):
        return False
    return _same_verb(old, new) and overlap.later_covers_earlier(force)


def _is_flipped(old: Position, new: Position, force: Force) -> bool:
    """One bans what the other asks for."""
    ban, wish = (old, new) if old.against else (new, old)
    head = ban.words[0]
    if head not in wish.words or not _same_verb(old, new) or (ban.verbs and not wish.verbs and force < Force.CHANGE):
        return False
    families = [family for family, values in ban.values.items() if head in values]
    is_outright = ban.replaced or (any(map(rivals.is_exclusive, families)) and not ban.subject)
    overlap = overlap_of(old, new, at_issue={head}, jobs=job_words(families), only_places_narrow=is_outright)
    is_named = head in ban.names or (bool(families) and rivals.CONVENTIONS.isdisjoint(families))
    if ban is new and is_named:
        force = max(force, Force.CHANGE)  # Naming the old choice is as plain as saying "no longer".
    if not overlap.shared and not is_named and not families:
        # One common word is little to go on, and in a side clause ("..., tell me") it is nothing.
        is_lone = overlap.is_exact or (ban is new and not overlap.later.words and overlap.earlier.only_says_where)
        return is_lone and old.is_main and (force >= Force.CHANGE or (new.is_main and overlap.is_exact))
    if overlap.is_exact:
        return True
    if new.permits and new.words[0] in overlap.later.words and not overlap.earlier.words:
        return False  # "Hotfixes may go out on Fridays" is an exception.
    if ban is old and overlap.earlier.words and not new.permits and force < Force.CHANGE:
        return False  # Asking for the general thing does not lift a ban on one form of it.
    return force > Force.NONE and overlap.later_covers_earlier(force, anchors=1 + ban.replaced)


def _is_renamed(old: Position, new: Position) -> bool:
    """The same sentence but for one name, which no list of rivals knows: "use Leaflet for the maps"."""
    before, after = set(old.words) - set(new.words), set(new.words) - set(old.words)
    if not before or not after or before == set(old.words) or (before <= old.chosen and after <= new.chosen):
        return False
    jobs = job_words([*old.values, *new.values])
    return all(
        extra <= side.names | side.chosen | modifiers(side.words, jobs - extra) and extra - (side.places & side.names)
        for side, extra in ((old, before), (new, after))
    )


def _is_reassigned(old: Position, new: Position) -> bool:
    """After "change of plan", the same subject is given something else."""
    shared = set(old.subject) & set(new.subject)
    rests = [set(side.words) - shared for side in (old, new)]
    if (
        not shared
        or not old.is_main
        or not all(rests)
        or not _same_verb(old, new)
        or max(map(len, rests)) > len(shared) + 1
    ):
        return False
    if all(rest & side.chosen for rest, side in zip(rests, (old, new), strict=True)):
        return False  # Two known things that are no rivals.
    is_about_it = all(side.subject[0] in shared for side in (old, new)) or shared <= old.places & new.places
    return is_about_it and not any(word[0] == "#" for rest in rests for word in rest)
