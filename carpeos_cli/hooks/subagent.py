"""At a subagent's start: the rules, since it inherits nothing of what its parent was told."""

from carpeos_adapters.home.briefs.briefer import Briefer
from carpeos_cli.hooks.occasion import Occasion


def respond(occasion: Occasion) -> None:
    if zone := occasion.zone():
        occasion.answer(Briefer(*zone, occasion.cwd, occasion.listener, occasion.host).for_subagent())
