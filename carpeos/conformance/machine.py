"""A real `Memory` against the model, through any sequence of speech, corrections, crashes and moves."""

from contextlib import ExitStack
from itertools import count

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from carpeos.conformance import story
from carpeos.conformance.device import Device, Parts
from carpeos.conformance.properties import citing, expect_equal, scratch_folder
from carpeos.conformance.replay import scrambled

REQUIREMENTS = ("STATUS-1", "STATUS-5", "STATUS-7", "STATUS-9", "POLICY-5", "ERASE-3")


class MemoryMachine(RuleBasedStateMachine):
    def __init__(self, parts: Parts) -> None:
        super().__init__()
        self._cleanup = ExitStack()
        root = self._cleanup.enter_context(scratch_folder())
        self._devices = (Device(parts, root, f"device{number}") for number in count())
        self._story = story.Story(next(self._devices))

    def teardown(self) -> None:
        self._cleanup.close()

    @initialize(steps=st.lists(story.sayings, max_size=3))
    def begin(self, steps: list[story.Step]) -> None:
        self._story.play(steps)

    @rule(step=story.sayings)
    def a_person_speaks(self, step: story.Step) -> None:
        self._play(step, "STATUS-7")

    @rule(step=story.corrections)
    def a_person_corrects(self, step: story.Correct) -> None:
        self._play(step, "ERASE-3" if step.act == "erase" else "STATUS-5")

    @rule(step=story.verdicts)
    def a_person_decides(self, step: story.Step) -> None:
        self._play(step, "STATUS-9")

    @rule(step=story.automatic_steps)
    def something_automatic_happens(self, step: story.Step) -> None:
        self._play(step, "POLICY-5")

    @rule(with_projections=st.booleans())
    def the_process_is_killed(self, with_projections: bool) -> None:
        device = self._story.device
        (device.restart if with_projections else device.lose_projections)()

    @rule(seed=story.seeds)
    def the_log_moves_to_a_new_device(self, seed: int) -> None:
        """The new device is read while the log is half there, so it forms and links memories of its own."""
        old, new = self._story.device, next(self._devices)
        new.now, self._story.device = old.now, new
        for batch in scrambled(old.entries(), seed):
            new.receive(batch)
            new.records()

    @invariant()
    def it_agrees_with_the_model(self) -> None:
        with citing("STATUS-1"):
            self._story.expect_agreement()
            expect_equal(self._story.device.memory.verify().problems, (), "The problems that `verify` finds")

    def _play(self, step: story.Step, requirement: str) -> None:
        with citing(requirement):
            self._story.play([step]).expect_agreement()
