"""After a compaction that no start follows. It has dropped what the agent was told."""

from carpeos_adapters.home.briefs.sessions import session_in
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    if zone := occasion.zone():
        session_in(zone[0], occasion.listener).compacted()
