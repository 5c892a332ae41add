"""Finds "off the record" in a history itself.

The hooks' notes miss what was said where no hook ran.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from carpeos.domain.turn import Turn
from carpeos_adapters.home.session_switch import begins_the_silence, ends_the_silence
from carpeos_adapters.hosts.registry import ALL_HOSTS


class Silences:
    """Of one file. They go by time, since a reader may give the prompts that were rewound last."""

    def __init__(self, *, is_one_conversation: bool = True) -> None:
        """In one conversation, a fork's own turns follow the copies from its parent, and share their silence."""
        self._is_one_conversation = is_one_conversation
        self._stretches: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def cover(self, turn: Turn) -> bool:
        """To be asked of each turn, in the file's order."""
        if turn.said_at is None or turn.provider not in ALL_HOSTS.classes:
            return False
        stretches = self._stretches["" if self._is_one_conversation else turn.session_id]
        time = turn.said_at.timestamp()
        if turn.speaker == "human" and (turn.message or turn.mark not in ("host", "file")):
            prompt, is_off = turn.message or turn.text, bool(stretches) and stretches[-1][1] == inf
            if begins_the_silence(prompt):
                stretches += [] if is_off else [(time, inf)]
            elif is_off and ends_the_silence(prompt):
                stretches[-1] = (stretches[-1][0], time)
        return any(start <= time < end for start, end in stretches)


def on_the_record(turns: Iterable[Turn], *, is_one_conversation: bool = True) -> Iterator[Turn]:
    silences = Silences(is_one_conversation=is_one_conversation)
    return (turn for turn in turns if not silences.cover(turn))
