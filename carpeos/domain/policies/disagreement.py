"""Which lines of a rule file plainly disagree with what a person said.

The relation judge compares two things that were each said as a rule. A file also describes, lists and mentions, so a
pair counts only where the line itself names the rival, or asks for the very thing that is banned.
"""

from collections.abc import Collection, Iterator

from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.text import rivals
from carpeos.domain.policies.text.overlap import job_words
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quantities import is_amount, with_quantities
from carpeos.domain.policies.text.sentences import sentences
from carpeos.domain.policies.text.stance import Position, stance_of
from carpeos.domain.policies.text.tokens import tokens

_MOST_CLAUSES = 4
_MOST_OTHER_WORDS = 3
# "An npm package" is installed with pnpm too, and "Python 3.11+" allows 3.12.
_NO_CHOICE = Pattern(
    r"«[\w.]+ (?:packages|modules|registry)»|[\d.]+(?:\+|/[\d.]+| or (?:later|newer|higher|above))"
    r"|^(?:minimum|min|supported|tested (?:on|with))»\W.*"
)


def disagreements(demands: Collection[str], statements: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each demand of a file, with a statement that it contradicts."""
    wholes: dict[str, list[str]] = {}
    for demand in demands if statements else ():
        for span in sentences(demand):
            wholes.setdefault(_NO_CHOICE.removed_from(span.of(demand)), []).append(demand)
    judge = PairRules()
    near = judge.shortlist([*statements, *wholes], statements) if wholes else ()
    pairs = [each for pair in near for each in (pair, pair[::-1]) if each[0] in wholes and each[1] in statements]
    # Nothing tells which came first, so either may be the one that announces a change.
    verdicts = zip(pairs, judge.compare(pairs), judge.compare([pair[::-1] for pair in pairs]), strict=True)
    for (sentence, statement), *both in verdicts:
        if {"contradicts", "unsure"}.intersection(both) and _is_plain(_positions(sentence), _positions(statement)):
            yield from ((demand, statement) for demand in wholes[sentence])


def _positions(text: str) -> tuple[Position, ...]:
    return stance_of(list(with_quantities(tokens(text)))).positions


def _is_plain(written: tuple[Position, ...], said: tuple[Position, ...]) -> bool:
    return len(written) <= _MOST_CLAUSES and any(_clash(one, other) for one in written for other in said)


def _clash(written: Position, said: Position) -> bool:
    jobs = job_words([*written.values, *said.values])
    others = set(written.subject) - set(said.words) - jobs
    if len(others) > _MOST_OTHER_WORDS:
        return False
    if written.against != said.against:
        ban, wish = (written, said) if written.against else (said, written)
        # "Never use any in TypeScript" does not ban TypeScript.
        banned = set(ban.words) - ban.places
        return bool(banned) and banned - jobs <= set(wish.words) and not banned.isdisjoint(wish.words)
    disputed = [
        each for each in written.values.keys() & said.values.keys() if not written.values[each] & said.values[each]
    ]
    if disputed:
        # "Spaces" and "20" are everyday words, and count only where the rest is alike.
        is_named = (
            not (is_amount(each) or each in rivals.CONVENTIONS or written.values[each] <= rivals.EVERYDAY)
            for each in disputed
        )
        return len(others) <= 1 or any(is_named)
    is_renamed = len(others) == 1 and len(set(said.words) - set(written.words)) == 1
    return is_renamed and not written.against and bool(written.names and said.names)
