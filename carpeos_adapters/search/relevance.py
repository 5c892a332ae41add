"""Decides which candidates have anything to do with the query, so that an unrelated one gets nothing.

Some document is always the nearest, so there are two bars. Unless one candidate clears the high bar, the store
holds nothing on the subject. If one does, the others need only clear the low one.
"""

import math

import numpy as np

from carpeos_adapters.arrays import Flags, Floats
from carpeos_adapters.search.language import LANGUAGE_LIKENESS, language_of

# The best cosine that chance gives grows with the number of documents. So does the bar, though far less for a
# query whose words the store knows.
BAR, GROWTH_IF_STRANGE, GROWTH_IF_FAMILIAR, GROWS_UNTIL = 0.19, 0.029, 0.005, 5000
LOW_BAR, SHARE_OF_BEST = 0.12, 0.35
# In a strict search each candidate has to clear the high bar, by this much, and be nearly as close as the best.
STRICT_MARGIN, STRICT_SHARE_OF_BEST = 0.05, 0.7
COVERAGE_AS_COSINE = 0.15
# Having this much of the query is enough, whatever the model makes of it.
SURE_COVERAGE = 0.75
# Without a vector: the coverage that is enough, and the less that will do when the store knows the query's words.
ENOUGH_COVERAGE, SOME_COVERAGE, FAMILIAR = 0.4, 0.12, 0.6


def related(
    query: str, documents: int, coverage: Floats, familiarity: float, cosines: Floats, *, strict: bool = False
) -> Flags:
    """`cosines` is NaN for a candidate without a vector, and `documents` counts the whole scope."""
    embedded = ~np.isnan(cosines)
    by_words = coverage >= np.where(embedded, SURE_COVERAGE, ENOUGH_COVERAGE)
    if familiarity >= FAMILIAR and not strict:
        by_words |= ~embedded & (coverage >= max(SOME_COVERAGE, SHARE_OF_BEST * float(coverage.max())))
    support = np.where(embedded, cosines + COVERAGE_AS_COSINE * coverage, -1) - LANGUAGE_LIKENESS[language_of(query)]
    growth = familiarity * GROWTH_IF_FAMILIAR + (1 - familiarity) * GROWTH_IF_STRANGE
    bar = BAR + growth * math.log(min(documents, GROWS_UNTIL))
    if strict:
        sure: Flags = by_words | (support >= max(bar + STRICT_MARGIN, STRICT_SHARE_OF_BEST * float(support.max())))
        return sure
    if not by_words.any() and support.max() < bar:
        return by_words
    kept: Flags = by_words | (support >= max(LOW_BAR, SHARE_OF_BEST * float(support.max())))
    return kept
