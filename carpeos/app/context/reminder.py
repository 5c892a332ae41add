"""Picks the few memories that a prompt is clearly about. It goes by words alone: a model takes too long to load."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from carpeos.app.context.brief import Item

_MOST = 3
# People put the request before or after what they paste.
_PROMPT_ENDS = 1500
_EVERYDAY_WEIGHT = 0.25
# In units of one rare word. Less than two of them have to make up much of both texts.
_SOME_EVIDENCE, _CLOSE = 0.6, 0.33
_MUCH_EVIDENCE, _NEAR = 1.6, 0.2
# So usual in prompts and rules that sharing one says little about sharing a subject.
EVERYDAY_WORDS = """
actually add agent agree already always another answer any anything app application approach ask avoid back bad base
best better bit break bug build call case change check choose claude clean code codebase codex come command commit
complete continue correct create current data decide decision default delete different directory done edit end ensure
error even ever every everything example exist explain fail feature file find fine finish first fix folder follow
forward function get give go good great happen hello help hey hi idea implement implementation include instead issue
keep know last later leave let like line list little look lot main make many maybe mean message method mind move must
name need never new next nothing number okay old one only open option output page part pass people place plan point
possible prefer problem proceed project put question read ready really reason remember remove repo repository
result review right rule run say see seem service set show simple since something start step still stop stuff sure
system take task tell test text thank thing think time today tool try two type understand update use user value
version want way well without work write wrong yeah yes yet
"""

Weights = dict[str, float]
Terms = Callable[[str], Weights]
"""Splits a text into weighted search terms."""


def relevant(prompt: str, items: Iterable[Item], is_known: Callable[[Item], bool], terms: Terms) -> list[Item]:
    """Best first, and usually none. What the prompt itself says is never handed back."""
    if len(prompt) > 2 * _PROMPT_ENDS:
        prompt = f"{prompt[:_PROMPT_ENDS]}\n{prompt[-_PROMPT_ENDS:]}"
    memories = [(item, terms(item.statement)) for item in items]
    weigh = _weigher([found for _, found in memories], everyday=terms(EVERYDAY_WORDS))
    asked, said = weigh(terms(prompt)), _folded(prompt)
    scored = [
        (_score(asked, weigh(found)), item)
        for item, found in memories
        if not asked.keys().isdisjoint(found) and not is_known(item) and _folded(item.statement) not in said
    ]
    return [item for score, item in sorted(scored, key=lambda each: -each[0])[:_MOST] if score]


def _weigher(memories: list[Weights], everyday: Weights) -> Callable[[Weights], Weights]:
    """A term counts less the more memories have it, and little if it is an everyday word."""
    holders = Counter(term for found in memories for term in found)
    scale = math.log(len(memories) + 100)

    def telling(term: str) -> float:
        rarity = 1 - math.log(holders[term] or 1) / scale
        return rarity * _EVERYDAY_WEIGHT if term in everyday or (len(term) < 3 and term.isdigit()) else rarity

    return lambda found: {term: weight * telling(term) for term, weight in found.items()}


def _score(asked: Weights, memory: Weights) -> float:
    """The cosine of the two, or 0 where they share too little."""
    shared = [(asked[term], weight) for term, weight in memory.items() if term in asked]
    evidence = sum(one * other for one, other in shared)
    cosine = evidence / (math.hypot(*asked.values()) * math.hypot(*memory.values()))
    is_clear = (evidence >= _SOME_EVIDENCE and cosine >= _CLOSE) or (evidence >= _MUCH_EVIDENCE and cosine >= _NEAR)
    return cosine if is_clear else 0.0


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!。")
