"""Weighs words, meaning and the surrounding conversation into one order.

Every signal is on an absolute scale, never rescaled per query. So a query that shares only a common word with the
store is ranked by meaning, and one that has a rare identifier in common is ranked by that. Weights are in cosines.
"""

import numpy as np

from carpeos_adapters.arrays import Floats, Rows, among, best
from carpeos_adapters.search.corpus import Subset
from carpeos_adapters.search.dates import date_closeness
from carpeos_adapters.search.lexical import score_words
from carpeos_adapters.search.relevance import related
from carpeos_adapters.search.semantic import Meaning
from carpeos_adapters.search.wording import rule_likeness

SEEDS = 150
# Of the strength squared: a question in other words shares a word or two with many turns by chance.
# It stops at 1, so that a log which repeats a word does not beat the rule about it.
WORDS = 0.35
# Stands in for the cosine of a document that has no vector yet.
WORDS_AS_MEANING = 0.7
# What lasts gains a fixed amount and a share of its closeness, so that it does not crowd in on other subjects.
LASTING, LASTING_SHARE = 0.01, 0.15
# What lasts gains this too, and a prompt a part of it, as far as a sentence of it is worded like a rule.
WORDING = 0.08
ROWS_READ, CHARACTERS_READ = 24, 1200
# Comes to a score of 0.3.
STRICT_LEAST = 0.29
SPEAKER_NAMED = 0.22
DATE_NAMED = 0.55
ENDS_ASKING = -0.14
# A turn in a conversation leans on its neighbours, so its own vector says less and its words say more.
WORDS_IN_CONVERSATION = 0.25
QUESTION_BEFORE = 0.25
NEARBY = 0.11
SESSION = 0.35
OPENING = 0.1
BRIEF_TURN, FULL_TURN_TERMS = -0.12, 40


def rank(
    query: str, subset: Subset, meaning: Meaning | None, limit: int, *, strict: bool = False
) -> list[tuple[int, float]]:
    """The best related rows, each with a score between 0 and 1."""
    corpus = subset.corpus
    words = score_words(query, subset)
    hints = SPEAKER_NAMED * words.named + DATE_NAMED * date_closeness(query, corpus.column("time"))
    hints += LASTING * subset.lasting

    count = max(SEEDS, 2 * limit)
    seeds = [best(np.where(words.coverage > 0, words.strength + hints, 0), count)]
    if meaning:
        seeds.append(meaning.nearest(count))
    rows = _with_neighbours(np.concatenate(seeds), subset)
    if not len(rows):
        return []

    cosines, distinctive = meaning.cosines(rows) if meaning else np.full((2, len(rows)), np.nan, np.float32)
    strength = words.strength[rows]
    closeness = np.where(np.isnan(cosines), WORDS_AS_MEANING * strength, distinctive)
    scores = closeness + WORDS * np.minimum(strength, 1) ** 2 + hints[rows]
    scores += ENDS_ASKING * corpus.column("ends_asking")[rows]
    scores += LASTING_SHARE * closeness * subset.lasting[rows]
    scores += _conversation(rows, strength, closeness, subset)

    kept = related(query, subset.size, words.coverage[rows], words.familiarity, cosines, strict=strict)
    if not strict:
        # An answer is about whatever its question was about.
        kept |= among(corpus.adjacent[0][rows], rows[kept & corpus.column("asks")[rows]])
    rows, scores = rows[kept], scores[kept]
    scores += WORDING * _wording(rows, scores, subset)
    order = np.lexsort((rows, -corpus.column("time")[rows], -scores))[:limit]
    if strict:
        order = order[scores[order] >= STRICT_LEAST]
    return list(zip(rows[order].tolist(), (1 / (1 + np.exp(2 - 4 * scores[order]))).tolist(), strict=True))


def _wording(rows: Rows, scores: Floats, subset: Subset) -> Floats:
    """1 for what is known to last, and up to that for a prompt. Only the best rows are read, for speed."""
    shares = subset.lasting[rows].astype(np.float32)
    for position in np.argsort(-scores, kind="stable")[:ROWS_READ]:
        segment, row = subset.corpus.locate(rows[position])
        if not shares[position] and segment.is_a_prompt(row):
            shares[position] = max(rule_likeness(segment.read(row, "text")[:CHARACTERS_READ]).values(), default=0)
    return shares


def _median(values: Floats) -> Floats:
    """numpy's own imports its masked arrays, which takes longer than a search does."""
    middle: Floats = np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].mean()
    return middle


def _with_neighbours(seeds: Rows, subset: Subset) -> Rows:
    before, after = subset.corpus.adjacent
    chosen = np.zeros(subset.corpus.size + 1, bool)
    for rows in (seeds, before[seeds], after[seeds], after[after[seeds]]):
        chosen[rows] = True
    return np.flatnonzero(chosen[:-1] & subset.allowed)


def _conversation(rows: Rows, strength: Floats, closeness: Floats, subset: Subset) -> Floats:
    """What the other turns of its session add to each row. Nothing, for a memory or a turn that stands alone."""
    corpus = subset.corpus
    before, after = corpus.adjacent
    lent = np.zeros(corpus.size + 1, np.float32)
    lent[rows] = strength + np.maximum(closeness - _median(closeness), 0)
    asks = np.append(corpus.column("asks"), False)
    previous, following = before[rows], after[rows]
    nearby = lent[following] + lent[before[previous]] + lent[after[following]] / 2

    sessions = np.unique(corpus.column("session")[rows], return_inverse=True)[1]
    strongest = np.zeros(len(rows), np.float32)
    np.maximum.at(strongest, sessions, strength)
    brevity = np.log(FULL_TURN_TERMS / np.clip(corpus.column("length")[rows], 4, FULL_TURN_TERMS))
    added: Floats = (
        WORDS_IN_CONVERSATION * strength
        + QUESTION_BEFORE * lent[previous] * asks[previous]
        + NEARBY * nearby
        + SESSION * strongest[sessions]
        + OPENING * (previous == corpus.size)
        + BRIEF_TURN * brevity
    )
    return added * ((previous < corpus.size) | (following < corpus.size))
