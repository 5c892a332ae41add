"""Recognises an assistant's or a tool's turn that repeats something the person wants forgotten."""

import re
from collections.abc import Collection, Iterable

from carpeos.domain.evidence import Evidence
from carpeos.domain.turn import Place

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2}|[^\W_]{3,}")
_ORDINARY = frozenset(
    """
    all always and any are but can decided does don for from going has have into its let must never not now only our
    please should that the their them then there these they this use using was were will with you your
    """.split()
)
_STEM = 6
_MOSTLY = 0.7
_UNUSUAL_LENGTH = 11


class EchoFinder:
    """Errs towards finding one: the person sees the list first, and a missed echo keeps the words alive."""

    def __init__(self, wordings: Iterable[str], places: Collection[Place] | None, answers: Collection[str]) -> None:
        """`places` is where to look, or None for everywhere. `answers` are the turns that replied to the words."""
        words = [[word for word in _WORD.findall(text.casefold()) if word not in _ORDINARY] for text in wordings]
        self._stems = [{word[:_STEM] for word in each} for each in words if each]
        self._unusual = {word for each in words for word in each if len(word) >= _UNUSUAL_LENGTH}
        self._places = places
        self._answers = answers

    def is_echo(self, turn: Evidence, *, is_cited: bool) -> bool:
        """A turn that another memory cites would take that memory along, so it has to repeat most of the words."""
        if turn.speaker == "human" or not self._reaches(turn.place):
            return False
        if self.repeats(turn.text, turn.place):
            return True
        text = turn.text.casefold()
        telling = self._unusual.union(*self._stems) if turn.evidence_id in self._answers else self._unusual
        return not is_cited and any(word in text for word in telling)

    def repeats(self, text: str, place: Place | None) -> bool:
        folded = text.casefold()
        mostly = (sum(stem in folded for stem in stems) >= _MOSTLY * len(stems) for stems in self._stems)
        return self._reaches(place) and any(mostly)

    def _reaches(self, place: Place | None) -> bool:
        return self._places is None or place in self._places
