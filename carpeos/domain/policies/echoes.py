"""Finds the assistants' and tools' turns that repeat something the person wants forgotten.

A missed echo keeps the words alive, and a false one destroys history. So a turn is an echo when it has the wording
itself, or most of its words close together, or a name or rare word that came with it. In the direct reply any word
will do.
"""

import math
import re
from collections.abc import Collection, Iterable
from datetime import datetime

from carpeos.domain.evidence import Evidence
from carpeos.domain.ids import normalise
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Place

_UNSPACED = "\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af"
_HIRAGANA = "\u3040-\u309f"
_WORD = lazy_regex(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}{_HIRAGANA}]{{3,}})")
_ORDINARY = frozenset(
    """
    all always and any are but can decided does don for from going has have into its let must never not now only our
    please should that the their them then there these they this use using was were will with you your
    """.split()
)
_RARE = lazy_regex(r"\w{11,}|(?=.*\d)\w{6,}")
_COMMON_ENDING = lazy_regex(r"(?:ion|ment|ing|ity|ies|ly|ed|er|[ae]nce|ble|ure|al|ive|[ae]nt|ize|ise|ous|ory|ary)s?$")
_NAME = lazy_regex(rf"(?:(?<=[a-z,] )|(?<=[{_UNSPACED}{_HIRAGANA}]))[A-Z][A-Za-z]{{4,}}(?![A-Za-z0-9])")
_CALENDAR = lazy_regex(r".*days?|january|february|march|april|august|september|october|november|december")
_STEM = 6
_MOSTLY = 0.7
_SPREAD = 200
_FEWEST_WORDS, _FEWEST_WORDS_IF_CITED = 2, 3


class Phrase:
    def __init__(self, text: str) -> None:
        self.folded = _folded(text).rstrip(".!。")
        self.words = {pair or word for pair, word in _WORD.findall(self.folded)} - _ORDINARY
        self.stems = {word[:_STEM] for word in self.words}
        choices = "|".join(sorted(map(_starting_a_word, self.stems), key=len, reverse=True)) or "(?!)"
        names = {name.casefold() for name in _NAME.findall(normalise(text))} - _ORDINARY
        long_words = filter(_RARE.fullmatch, self.words)
        self.rare = {name for name in names if not _CALENDAR.fullmatch(name)}
        self.rare |= {word for word in long_words if not _COMMON_ENDING.search(word)}
        self._stem = re.compile(f"(?=({choices}))")

    def is_touched_in(self, text: str) -> bool:
        return self._stem.search(text) is not None

    def is_repeated_in(self, text: str, fewest: int) -> bool:
        if len(self.folded) > _STEM and self.folded in text:
            return True
        needed, reach = max(fewest, math.ceil(_MOSTLY * len(self.stems))), _SPREAD + 2 * len(self.folded)
        if sum(stem in text for stem in self.stems) < needed:
            return False
        last_seen: dict[str, int] = {}
        for found in self._stem.finditer(text):
            last_seen[found[1]] = found.start()
            if sum(found.start() - at <= reach for at in last_seen.values()) >= needed:
                return True
        return False


class EchoFinder:
    """Show it every turn that is not erased anyway, then ask for the echoes."""

    def __init__(
        self, wordings: Iterable[str], said_at: datetime, places: Collection[Place] | None, answers: Collection[str]
    ) -> None:
        """`places` is where to look, or None for everywhere. `answers` are the turns that replied to the words."""
        self._wordings = [Phrase(text) for text in set(wordings)]
        self._rare = {word for each in self._wordings for word in each.rare}
        self._said_at, self._places, self._answers = said_at, places, answers
        self._repeating: list[Evidence] = []
        self._mentioning: list[tuple[Evidence, set[str]]] = []
        self._in_other_use: set[str] = set()
        self.said_by_the_person: list[Evidence] = []
        """Their own turns that repeat the wording or have a rare word of it. Those are no echoes."""

    def consider(self, turn: Evidence, *, is_cited: bool) -> None:
        """A turn that another memory cites would take that memory along, so it has to repeat more."""
        if not self._reaches(turn.place):
            return
        text = _folded(turn.text)
        rare = self._rare_in(text)
        if turn.speaker == "human" and (rare or self._repeats(text, is_answer=False, is_cited=False)):
            self.said_by_the_person.append(turn)
        if turn.speaker != "human" and self._repeats(text, turn.evidence_id in self._answers, is_cited):
            self._repeating.append(turn)
        elif turn.speaker == "human" or turn.said_at < self._said_at:
            self._in_other_use |= rare
        elif rare and not is_cited:
            self._mentioning.append((turn, rare))

    def echoes(self) -> list[Evidence]:
        return [*self._repeating, *(turn for turn, rare in self._mentioning if rare - self._in_other_use)]

    def is_restated_by(self, statement: str, place: Place | None) -> bool:
        return self._reaches(place) and self._repeats(_folded(statement), is_answer=False, is_cited=True)

    def is_named_by(self, statement: str, place: Place | None) -> bool:
        """Whether it has a rare word that came with the wording. Ask once every turn has been considered."""
        return self._reaches(place) and bool(self._rare_in(_folded(statement)) - self._in_other_use)

    def _rare_in(self, text: str) -> set[str]:
        return {word for word in self._rare if word in text and re.search(f"{_starting_a_word(word)}s?(?![a-z])", text)}

    def _repeats(self, text: str, is_answer: bool, is_cited: bool) -> bool:
        fewest = _FEWEST_WORDS_IF_CITED if is_cited else _FEWEST_WORDS
        return any(
            each.is_repeated_in(text, fewest) or (is_answer and not is_cited and each.is_touched_in(text))
            for each in self._wordings
        )

    def _reaches(self, place: Place | None) -> bool:
        return self._places is None or place in self._places


def _folded(text: str) -> str:
    return normalise(text).casefold()


def _starting_a_word(stem: str) -> str:
    return f"(?<![a-z0-9]){stem}" if stem.isascii() else stem
