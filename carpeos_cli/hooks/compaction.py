"""A compaction drops what the agent was told. Where no start follows it, the brief is owed at the next chance."""

from carpeos_adapters.home.briefs.sessions import session_in
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    if zone := occasion.zone():
        session = session_in(zone[0], occasion.listener)
        session.source = "compact"
        session.begin_afresh()
        session.record([], owed_brief=True)
