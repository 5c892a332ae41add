"""Finds "off the record" in a history itself.

The hooks' notes miss some: a fork copies those turns under a new session's id, and some hosts run no hooks.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from carpeos.domain.turn import Turn
from carpeos_adapters.home.session_switch import begins_the_silence, ends_the_silence
from carpeos_adapters.hosts.registry import ALL_HOSTS


class Silences:
    """Of one file. They go by time, since a reader may give the prompts that were rewound last."""

    def __init__(self) -> None:
        self._stretches: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def cover(self, turn: Turn) -> bool:
        """To be asked of each turn, in the file's order."""
        if turn.said_at is None or turn.provider not in ALL_HOSTS.classes:
            return False
        stretches, time = self._stretches[turn.session_id], turn.said_at.timestamp()
        if turn.speaker == "human" and (turn.message or turn.mark not in ("host", "file")):
            prompt, is_off = turn.message or turn.text, bool(stretches) and stretches[-1][1] == inf
            if begins_the_silence(prompt):
                stretches += [] if is_off else [(time, inf)]
            elif is_off and ends_the_silence(prompt):
                stretches[-1] = (stretches[-1][0], time)
        return any(start <= time < end for start, end in stretches)


def on_the_record(turns: Iterable[Turn]) -> Iterator[Turn]:
    silences = Silences()
    return (turn for turn in turns if not silences.cover(turn))
