"""A real `Memory` against the model, through any sequence of speech, corrections, crashes and moves."""

from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos.conformance import story
from carpeos.conformance.device import Device, Parts, scrambled
from carpeos.conformance.properties import expect_equal, requirement
from carpeos.conformance.story import Step, Story


@attrs.frozen
class Kill:
    with_projections: bool

    def play(self, story: Story) -> None:
        (story.device.lose_projections if self.with_projections else story.device.restart)()


@attrs.frozen
class Move:
    """The new device is read while the log is half there, so it forms and links memories of its own."""

    seed: int

    def play(self, story: Story) -> None:
        old = story.device
        story.device = Device(old.parts, old.folder, f"{old.name}+", now=old.now)
        for batch in scrambled(old.entries(), self.seed):
            story.device.receive(batch)
            story.device.records()


_mishaps = st.builds(Kill, st.booleans()) | st.builds(Move, story.seeds)
_steps = st.builds(list.__add__, story.histories, st.lists(story.steps | _mishaps, min_size=4, max_size=12))


@requirement("STATUS-1", ([*story.EVENTFUL, Kill(False), Move(0), Kill(True)],), steps=_steps)
def a_memory_agrees_with_the_model_whatever_happens_to_it(parts: Parts, folder: Path, steps: list[Step]) -> None:
    told = story.told_on(parts, folder, [])
    for step in steps:
        told.play([step]).expect_agreement()
        expect_equal(told.device.memory.verify().problems, (), "The problems that `verify` finds")
