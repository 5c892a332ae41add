"""A project with one of everything that the viewer shows."""

from datetime import UTC, datetime, timedelta

from carpeos import ClaimRequest, Turn
from carpeos.app.context.guard.tally import TALLY, with_call
from carpeos.domain.tool_record import Command, Plan, Step
from carpeos.domain.turn import TOOL_RECORD
from tests.core.test_reader import SWIPE, Model
from tests.support import open_zone

ASKED = "Add partial refunds to the billing API."
WORK = (
    ("human", ASKED),
    ("tool", Plan((Step("Add the endpoint", "done"), Step("Write the webhook")))),
    ("tool", Command("pytest tests/billing", True, "ModuleNotFoundError: No module named 'stripe'")),
    ("tool", Command("uv add stripe")),
    ("tool", Command("pytest tests/billing")),
    ("human", f"Also {SWIPE[0]}"),
    ("assistant", "The endpoint is in. Remaining: the webhook and the docs."),
)
BILLING = (
    ("human", "Scaffold the invoices table. We decided to use PostgreSQL for billing because we need transactions."),
    ("assistant", "I added migrations/0001_invoices.sql."),
    ("human", "Always use npm in this repo. Install the pg driver."),
    ("assistant", "Installed pg with npm."),
)
LOCKFILE = (
    ("human", "The lockfile broke CI again. From now on use pnpm instead of npm."),
    ("assistant", "Switched to pnpm and regenerated the lockfile."),
    ("human", "leave the styling alone today, the checkout test is red"),
    ("assistant", "The checkout test passes."),
    ("human", "Never log customer email addresses. Remove that line from checkout.ts."),
    ("assistant", "Removed it."),
)


def work(steps, started_at, name="refunds"):
    """A session with its tool records."""
    return [
        Turn(
            text=getattr(step, "text", step),
            speaker=speaker,
            name=TOOL_RECORD if speaker == "tool" else None,
            provider="claude",
            session_id=name,
            origin_id=f"{name}-{number}",
            said_at=started_at + timedelta(minutes=number),
        )
        for number, (speaker, step) in enumerate(steps)
    ]


def stop_a_call(zone, rule):
    zone.cache.save(TALLY, with_call(zone.cache.load(TALLY), [rule.id], 1_774_000_000, is_stopped=True))


def tell(machine):
    (machine.cwd / "CLAUDE.md").write_text("# Rules\n\n- Always use npm in this repo.\n")
    zone = open_zone(machine.home, project=str(machine.cwd))
    memory = zone.memory
    memory.ingest(work(WORK, datetime(2026, 3, 19, 9, tzinfo=UTC)))
    memory.read_sessions(Model().notes(*SWIPE))
    memory.ingest(work(BILLING, datetime(2026, 3, 2, 9, tzinfo=UTC), "billing"))
    memory.ingest(work(LOCKFILE, datetime(2026, 3, 17, 10, tzinfo=UTC), "lockfile"))
    memory.catch_up(index=False)
    memory.remember("No deploys during the audit.", until=datetime(2099, 4, 3, 12, tzinfo=UTC), pin=True)
    memory.remember("Components are named in PascalCase.", path="apps/web")
    memory.decide_claim(memory.remember("Answer me in British English.", scope="personal").id)
    memory.propose_claim(ClaimRequest(statement="Styling is out of scope.", quote="leave the styling alone today"))
    stop_a_call(zone, next(each for each in memory.list() if "pnpm" in each.statement))
