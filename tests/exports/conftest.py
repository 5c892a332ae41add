from datetime import UTC, datetime

import pytest

from carpeos import ClaimRequest
from carpeos_adapters.exports.registry import Export
from carpeos_adapters.wiring import open_exporter
from tests.exports.samples import AWKWARD
from tests.support import open_zone


class Desk:
    """A zone, and a folder to export it to."""

    def __init__(self, root, layout, zone=None):
        self.opened = open_zone(root / "home", project="shop", trust_zone=zone)
        self.memory = self.opened.memory
        self.layout = layout
        self.out = root / "out"

    def export(self, **options):
        export = Export(**{"layout": self.layout, "out": str(self.out), "zones": (self.memory.zone,), **options})
        return open_exporter(self.memory, self.opened.folder).write(export)

    def forget(self, record):
        self.memory.erase(self.memory.plan_erasure(record.id))

    def snapshot(self):
        return {str(path.relative_to(self.out)): path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    def note_of(self, record):
        (note,) = [path for path in self.out.rglob("*.md") if f'carpeos_id: "{record.id}"' in path.read_text("utf-8")]
        return note

    def fill(self):
        """One of everything: a reversal, a retraction, a draft, other scripts and text that looks like markup."""
        for day, text in enumerate(["Always use npm in this repo.", "From now on use pnpm instead of npm."], 1):
            self.memory.capture(text, provider="claude", said_at=datetime(2026, 3, day, tzinfo=UTC))
        for text in AWKWARD:
            self.memory.remember(text)
        self.memory.retract(self.memory.remember("Deploys happen on Fridays.").id, reason="No longer.")
        self.memory.propose_claim(ClaimRequest(statement="The queue is Kafka.", quote="not found anywhere"))


@pytest.fixture
def desk(request, tmp_path):
    return Desk(tmp_path.resolve(), getattr(request, "param", "okf"))
