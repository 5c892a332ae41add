from pathlib import Path

from tests.promises.surface import surface


def test_all_that_was_released_is_still_there_and_nothing_new_is_required(machine):
    released = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
    current = surface(machine)
    # What was required may become optional, and never the other way round.
    assert sorted(line for line in released - current if not line.endswith(" required")) == []
    assert sorted(current - released) == [], "Add these to surface.txt, if they break no caller and are meant to last."
