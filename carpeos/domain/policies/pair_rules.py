"""The offline relation judge: a later statement may contradict, repeat or resemble an earlier one.

Two statements are compared only when one holds every word of a handle of the other, which an inverted index finds
without trying all pairs.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from carpeos.domain.candidate import Policy
from carpeos.domain.policies.text.complaints import without_complaints
from carpeos.domain.policies.text.limits import without_the_end
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quantities import with_quantities
from carpeos.domain.policies.text.reversal import handles, lifts, overturns, restates
from carpeos.domain.policies.text.stance import Force, Stance, stance_of
from carpeos.domain.policies.text.tokens import Token, mentioning, tokens
from carpeos.domain.policies.text.turnabouts import is_a_permission, plainly
from carpeos.domain.relation import Bearing

_LONGEST = 1000
"""Past this many characters a text is a document, which no one remark overturns."""
_ANOTHER_RULE = Pattern(r"(?:,? and|;) (?=(?:always|never|don'?t|do not)»)")


class PairRules:
    policy = Policy("pair_rules_v2", 102)

    def shortlist(self, statements: Sequence[str], fresh: Collection[str]) -> list[tuple[str, str]]:
        texts = {text for text in statements if len(text) <= _LONGEST}
        new = texts.intersection(fresh)
        wanted = {key for text in new for key in _read(text)[1]}
        read = {text: _read(text) for text in (*new, *mentioning(texts - new, wanted))}
        stances, keys = ({text: each[0] for text, each in read.items()}, {text: each[1] for text, each in read.items()})
        return sorted(_comparable(stances, keys, new))

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Bearing]:
        permissions = set(filter(is_a_permission, {later for _, later in pairs}))
        return [_bearing(earlier, later, only_permits=later in permissions) for earlier, later in pairs]


@lru_cache(maxsize=2048)
def _read(text: str) -> tuple[Stance, set[str]]:
    """Its stance, and its keys in the index."""
    row = list(with_quantities(tokens(plainly(without_the_end(text)))))
    return stance_of(row), _keys(row)


def _keys(row: Iterable[Token]) -> set[str]:
    return {key for token in row if token.role in ("word", "choice", "shift") for key in (token.form, *token.families)}


def _comparable(stances: Mapping[str, Stance], keys: Mapping[str, set[str]], new: set[str]) -> set[tuple[str, str]]:
    among_all = _index(keys)
    among_new = _index({text: keys[text] for text in new})
    pairs = set()
    for text, stance in stances.items():
        index = among_all if text in new else among_new
        for handle in handles(stance):
            holders = set.intersection(*sorted((index[key] for key in handle), key=len))
            pairs |= {(min(text, other), max(text, other)) for other in holders if other != text}
    return pairs


def _index(keys: Mapping[str, set[str]]) -> defaultdict[str, set[str]]:
    index = defaultdict(set)
    for text, found in keys.items():
        for key in found:
            index[key].add(text)
    return index


def _bearing(earlier: str, later: str, *, only_permits: bool) -> Bearing:
    old, new = _read(earlier)[0], _read(later)[0]
    if restates(new, old):
        if any(position.force is Force.SWITCH for position in new.positions):
            return "unrelated"  # "Back to npm" follows a change, so it has to stand as a memory of its own.
        return "repeats" if new.explanation <= old.explanation else "resembles"
    ends = lifts if only_permits else overturns
    if not ends(_demand(later), _demand(earlier)):
        return "unrelated"
    return "unsure" if _leaves_a_rule_standing(earlier, _demand(later), ends) else "contradicts"


def _leaves_a_rule_standing(earlier: str, later: Stance, ends: Callable[[Stance, Stance], bool]) -> bool:
    """To outdate "use npm and never push to main" for its first half would lose the second."""
    rules = [_demand(each) for each in _ANOTHER_RULE.regex.split(earlier)]
    ended = {key for each in rules if ends(later, each) for key in _about(each)}
    return bool(ended) and any(_about(each) and ended.isdisjoint(_about(each)) for each in rules)


@lru_cache(maxsize=2048)
def _demand(text: str) -> Stance:
    return _read(without_complaints(text))[0]


def _about(stance: Stance) -> set[str]:
    return {key for position in stance.positions for key in (*position.words, *position.values)}
